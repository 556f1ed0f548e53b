package board

import (
	"cmp"
	"slices"
	"time"

	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// promptPatience is how long a hand waits at a prompt before it needs its owner.
const promptPatience = 2 * time.Minute

// ShapeActor gives an actor with its current hands.
func (tx *Tx) ShapeActor(a *store.Actor) wire.Actor {
	return tx.ShapeActors([]*store.Actor{a}, tx.ListHands(a.ID))[0]
}

// ShapeActors gives actors with those of these hands that are theirs and current.
func (tx *Tx) ShapeActors(actors []*store.Actor, hands []*store.Hand) []wire.Actor {
	if own := tx.unsavedHand; own != nil {
		hands = append(slices.DeleteFunc(hands, func(h *store.Hand) bool { return h.ID == own.ID }), own)
	}
	current := map[string][]wire.Hand{}
	for _, h := range hands {
		if tx.isCurrent(h) {
			current[h.Actor] = append(current[h.Actor], tx.shapeHand(h))
		}
	}
	ids := make([]string, len(actors))
	for i, a := range actors {
		ids[i] = a.ID
	}
	seen := tx.LastSeen(ids...)
	shapes := make([]wire.Actor, len(actors))
	for i, a := range actors {
		shape := wire.Actor{
			ID:         a.ID,
			Handle:     a.Handle,
			Kind:       "agent",
			Role:       a.Role,
			Project:    a.Project,
			Lead:       a.Lead,
			Invited:    a.Pending,
			RetiredAt:  db.TimeOrNil(a.RetiredAt),
			LastSeenAt: db.TimeOrNil(seen[a.ID]),
			Hands:      []wire.Hand{},
		}
		if a.Human() {
			shape.Kind = "person"
		} else if a.Sponsor != "" {
			shape.Owner = tx.Actor(a.Sponsor).Handle
		}
		if a.Active() {
			shape.Live, shape.OnCall = tx.Online().Live(a.ID), tx.Online().OnCall(a.ID, "")
			shape.Hands = append(shape.Hands, current[a.ID]...)
			slices.SortFunc(shape.Hands, func(x, y wire.Hand) int { return cmp.Compare(x.Name, y.Name) })
		}
		shapes[i] = shape
	}
	return shapes
}

func (tx *Tx) shapeHand(h *store.Hand) wire.Hand {
	shape := wire.Hand{
		Name: h.Name, Live: tx.Online().HandLive(h), OnCall: tx.Online().OnCall(h.Actor, h.ID),
		Status: tx.shapeStatus(h), Where: h.Where, LastSeenAt: tx.LastCall(h), Activity: h.Activity,
	}
	if h.Activity != "" {
		shape.ActivitySince = db.Time(h.ActivityAt).Truncate(time.Second)
	}
	// A request for approval is a flag, and so needs its owner already.
	flagged := func(f store.Flag) bool { return f.Hand == h.ID && tx.Message(f.Seq).AsksApproval() }
	if h.Activity == wire.ActivityWaiting && len(tx.ListFlags(flagged)) == 0 {
		shape.NeedsAt = db.Time(h.ActivityAt).Add(promptPatience)
	}
	return shape
}

// LastCall is when a hand that came from a list last called, to the second.
func (tx *Tx) LastCall(h *store.Hand) time.Time {
	at := tx.HandLastSeen(h)
	if h.ID == tx.callerHand {
		at = tx.Now
	}
	return db.Time(at).Truncate(time.Second)
}

// shapeStatus gives nil if the hand has no status now.
func (tx *Tx) shapeStatus(h *store.Hand) *wire.Status {
	if !h.Working(tx.Now) {
		return nil
	}
	return &wire.Status{
		Text: h.Status, Holds: append([]string{}, h.Holds...), Tasks: h.PublicTasks(), ExpiresAt: db.Time(h.ExpiresAt),
	}
}
