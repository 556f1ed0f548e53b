package board

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// How long a hand lasts without calling, and how many an actor can have.
const (
	currentFor  = time.Hour
	waitingFor  = 24 * time.Hour // It makes no call while it waits at a prompt.
	forgetAfter = 7 * 24 * time.Hour
	maxHands    = 256
)

// findHand looks up the caller's hand. One that is new, closed or has moved is left for saveHand.
func (op *Op) findHand() {
	c := op.Caller
	h := op.Hand(c.HandID)
	if h == nil || op.forgotten(h) {
		ids := op.HandNames(c.ActorID)
		name := handle.Hand(c.HandID, func(name string) bool { return ids[name] != "" && ids[name] != c.HandID })
		h = &store.Hand{ID: c.HandID, Actor: c.ActorID, Name: name, SeenAt: op.Now, New: true}
	}
	moved := c.where != wire.Where{} && c.where != h.Where
	if h.New || (h.Closed || moved) && !c.waiting {
		h.Closed, h.Where = false, cmp.Or(c.where, h.Where)
		op.unsavedHand = h
	}
	op.callerHand, op.HandName = h.ID, h.Name
}

// HandUnsaved reports whether the caller's hand is new or has changes that are yet to be stored.
func (op *Op) HandUnsaved() bool { return op.unsavedHand != nil }

func (op *Op) handIsNew() bool { return op.unsavedHand != nil && op.unsavedHand.New }

// MyHand returns a copy of the caller's hand.
func (op *Op) MyHand() *store.Hand {
	if op.handIsNew() {
		return new(*op.unsavedHand)
	}
	h := op.Hand(op.Caller.HandID)
	if op.unsavedHand != nil {
		h.Closed, h.Where = false, op.unsavedHand.Where
	}
	return h
}

// saveHand stores the caller's hand if it is new or has moved, and reopens it if it is closed.
func (op *Op) saveHand() {
	if op.handIsNew() {
		op.evictHand()
		op.CreateHand(op.unsavedHand, op.readSeq)
		op.inbox = nil
	} else if op.unsavedHand != nil {
		op.SaveStatus(op.MyHand())
	}
	op.unsavedHand = nil
}

// evictHand makes room for a new hand if the actor has too many. It deletes a closed one, or else the longest idle.
func (op *Op) evictHand() {
	if op.CountHands(op.Caller.ActorID) < maxHands {
		return
	}
	isCaller := func(h *store.Hand) bool { return h.ID == op.Caller.HandID }
	siblings := slices.DeleteFunc(op.ListHands(op.Caller.ActorID), isCaller)
	if len(siblings) < maxHands {
		return
	}
	rank := func(h *store.Hand) int64 {
		if h.Working(op.Now) || op.Online().HandLive(h) {
			return op.Now + 1
		}
		if h.Closed {
			return op.HandLastSeen(h) - op.Now
		}
		return op.HandLastSeen(h)
	}
	evicted := slices.MinFunc(siblings, func(a, b *store.Hand) int { return cmp.Compare(rank(a), rank(b)) })
	op.endHand(evicted.ID)
	op.DeleteHand(evicted.ID)
}

// Inbox returns the hand's words, for reading.
func (op *Op) Inbox() *store.Inbox {
	if op.inbox == nil {
		op.inbox = op.Tx.Inbox(op.MyHand(), op.Viewer.Threads, op.Caller.Call)
	}
	return op.inbox
}

// OpenInbox returns the hand's words, for changing. It writes.
func (op *Op) OpenInbox() store.OpenInbox {
	op.saveHand()
	return op.Inbox().Open()
}

func (tx *Tx) forgotten(h *store.Hand) bool {
	idle := func(since int64) bool { return tx.Now-since >= forgetAfter.Microseconds() }
	return idle(tx.HandLastSeen(h)) && idle(tx.LastSeen(h.ID)[h.ID]) && !tx.Online().HandLive(h)
}

// isCurrent reports whether a hand, which may be nil, can be expected to hear a word that is aimed at it.
func (tx *Tx) isCurrent(h *store.Hand) bool {
	if h == nil || h.Closed {
		return false
	}
	return h.ID == tx.callerHand || h.Working(tx.Now) ||
		h.Activity == wire.ActivityWaiting && tx.Now-h.ActivityAt < waitingFor.Microseconds() ||
		tx.Now-tx.HandLastSeen(h) < currentFor.Microseconds() || tx.Online().HandLive(h)
}

// FindHand returns the hand of an actor that a caller named, or nil.
func (tx *Tx) FindHand(a *store.Actor, name string) *store.Hand {
	name = strings.TrimPrefix(strings.TrimPrefix(handle.FoldActor(name), a.Handle+":"), ":")
	if !handle.Valid(name) {
		return nil
	}
	if h := tx.HandNamed(a.ID, name); h != nil && !tx.forgotten(h) {
		return h
	}
	return nil
}

// endHand passes on the work of a hand whose session is over.
func (tx *Tx) endHand(id string) {
	tx.abandon(id)
	for _, f := range tx.Core.Features {
		if f.OnClose != nil {
			f.OnClose(tx, id)
		}
	}
}

// ForceClose closes a hand that did not ask for it. If it calls again, it is told which keys it lost.
func (tx *Tx) ForceClose(id string) {
	tx.endHand(id)
	h := tx.Hand(id)
	h.Lose(h.ClearStatus())
	h.Closed = true
	tx.SaveStatus(h)
}

// CloseHand closes the caller's hand, and moves no cursor. A later call opens it again.
// People know a hand by its name, so a key that no hand has is tried as one.
func (core *Core) CloseHand(ctx context.Context, c Caller) (*wire.Done, error) {
	return Write(ctx, core, c.Quiet(), Anyone, func(op *Op, _ *wire.Done) error {
		if !op.handIsNew() {
			op.saveHand()
			op.endHand(c.HandID)
			h := op.MyHand()
			h.ClearStatus()
			h.Closed = true
			op.SaveStatus(h)
			return nil
		}
		op.SkipNewHand()
		if h := op.FindHand(op.Me(), c.handKey); h != nil {
			op.ForceClose(h.ID)
		} else {
			op.Warn(wire.WarnUnknownHand,
				"You have no hand of that name, so nothing was closed. The directory lists your hands.")
		}
		return nil
	})
}

// SetActivity records what the session of the caller's hand is doing. That is no step, and moves no cursor.
func (core *Core) SetActivity(ctx context.Context, c Caller, set wire.SetActivity) (*wire.Done, error) {
	return Write(ctx, core, c.Quiet(), Posters, func(op *Op, _ *wire.Done) error {
		known := []string{wire.ActivityWorking, wire.ActivityIdle, wire.ActivityWaiting}
		if !slices.Contains(known, set.Activity) {
			return fault.New(fault.Invalid, "activity is one of %s.", strings.Join(known, ", "))
		}
		// A job's last turn ends as its hand closes, and the report of that can come second.
		if stored := op.Hand(c.HandID); stored != nil && stored.Closed && set.Activity == wire.ActivityIdle {
			op.unsavedHand = nil
			return nil
		}
		op.saveHand()
		if h := op.MyHand(); h.Activity != set.Activity {
			h.Activity, h.ActivityAt = set.Activity, op.Now
			op.SaveStatus(h)
		}
		return nil
	})
}

// sweepHands deletes some forgotten hands, and the text of some expired statuses.
func (tx *Tx) sweepHands() {
	const slice = 50
	tx.endOverdue()
	for _, h := range tx.ListIdleHands(tx.Now-forgetAfter.Microseconds(), slice) {
		if tx.forgotten(h) {
			tx.DeleteHand(h.ID)
		}
	}
	for _, h := range tx.ListExpiredHands(slice) {
		tx.SaveStatus(tx.Hand(h.ID))
	}
}
