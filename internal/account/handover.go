package account

import (
	"context"
	"fmt"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// An agent changes hands only if both people agree. The giver opens its private threads to another, so no admin can
// do that for them. The recipient takes on its questions, and answers for what it does.

const handoverLife = 7 * 24 * time.Hour

type handover struct {
	agent, giver, recipient string
	expiresAt               int64
}

const selectHandovers = `SELECT agent, giver, recipient, expires_at FROM handovers `

// Fields lists the columns' destinations.
func (h *handover) Fields() []any { return []any{&h.agent, &h.giver, &h.recipient, &h.expiresAt} }

// open reports whether the offer can still be accepted.
func (h *handover) open(tx *board.Tx) bool {
	a := tx.Actor(h.agent)
	return h.expiresAt > tx.Now && a.Active() && a.Sponsor == h.giver && tx.Actor(h.recipient).Active()
}

func (h *handover) shape(tx *board.Tx) wire.Handover {
	return wire.Handover{
		Agent: tx.Actor(h.agent).Handle, From: tx.Actor(h.giver).Handle, To: tx.Actor(h.recipient).Handle,
		ExpiresAt: db.Time(h.expiresAt),
	}
}

func (h *handover) delete(tx *board.Tx) {
	tx.DB.Exec(`DELETE FROM handovers WHERE board = $1 AND agent = $2`, tx.BoardID, h.agent)
}

func openHandover(tx *board.Tx, agent string) *handover {
	h := db.One[handover](tx.DB, selectHandovers+`WHERE board = $1 AND agent = $2`, tx.BoardID, agent)
	if h == nil || !h.open(tx) {
		return nil
	}
	return h
}

// findHandover returns the open offer of an agent, if the caller is one of its two people.
func findHandover(op *board.Op, ref string) (*handover, error) {
	a, err := findAgent(op, ref)
	if err != nil {
		return nil, err
	}
	h := openHandover(op.Tx, a.ID)
	if h == nil || h.giver != op.Caller.ActorID && h.recipient != op.Caller.ActorID {
		return nil, fault.New(fault.NotFound, "You have no open offer of @%s. An offer lasts 7 days.", a.Handle)
	}
	return h, nil
}

func deleteExpiredHandovers(g *store.GlobalTx) {
	g.DB.DeleteSome("handovers", "board, agent", `expires_at <= $1`, g.Now)
}

// OfferAgent offers the caller's agent to another person, in place of any earlier offer of it.
func (s *Service) OfferAgent(ctx context.Context, c board.Caller, ref, to string) (*wire.OneHandover, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, answer *wire.OneHandover) error {
		a, err := findAgent(op, ref)
		if err != nil {
			return err
		}
		if err := checkOwner(op.Tx, a, c.ActorID, "hands over"); err != nil {
			return err
		}
		recipient, err := findPerson(op, to)
		if err != nil {
			return err
		}
		if recipient.ID == c.ActorID {
			return fault.New(fault.Invalid, "to must be another person. @%s is yours already.", a.Handle)
		}
		h := openHandover(op.Tx, a.ID)
		if h == nil || h.recipient != recipient.ID {
			h = &handover{a.ID, c.ActorID, recipient.ID, op.Now + handoverLife.Microseconds()}
			op.DB.Exec(`INSERT INTO handovers (board, agent, giver, recipient, expires_at) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (board, agent) DO UPDATE SET giver = $3, recipient = $4, expires_at = $5`,
				op.BoardID, h.agent, h.giver, h.recipient, h.expiresAt)
			op.Audit("agent.offered", a.Handle)
			tell(op.Tx, c.ActorID, recipient.ID, fmt.Sprintf("I offer you my agent `%s`. "+
				"Accept or decline within 7 days, under [Your agents](%s/agents?board=%s).",
				a.Handle, s.core.URL, op.BoardID))
		}
		answer.Handover = h.shape(op.Tx)
		return nil
	})
}

// Handovers lists the open offers from and to the caller.
func (s *Service) Handovers(ctx context.Context, c board.Caller) (*wire.Handovers, error) {
	return board.Read(ctx, s.core, c, board.People, func(op *board.Op, list *wire.Handovers) error {
		all := db.All[handover](op.DB, selectHandovers+`WHERE board = $1 AND (giver = $2 OR recipient = $2)
			ORDER BY expires_at, agent`, op.BoardID, c.ActorID)
		list.Handovers = []wire.Handover{}
		for _, h := range slices.DeleteFunc(all, func(h *handover) bool { return !h.open(op.Tx) }) {
			list.Handovers = append(list.Handovers, h.shape(op.Tx))
		}
		return nil
	})
}

// EndHandover withdraws an offer, or declines it.
func (s *Service) EndHandover(ctx context.Context, c board.Caller, ref string) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, _ *wire.Done) error {
		h, err := findHandover(op, ref)
		if err != nil {
			return err
		}
		h.delete(op.Tx)
		name := op.Actor(h.agent).Handle
		op.Audit("agent.offer-ended", name)
		if c.ActorID == h.recipient {
			tell(op.Tx, h.recipient, h.giver, fmt.Sprintf("I have declined `%s`. It is still yours.", name))
		}
		return nil
	})
}

// AcceptAgent makes an offered agent the caller's. Whatever would let another act as it ends:
// its tokens, which the giver has, and the boarding key's power to re-key it.
func (s *Service) AcceptAgent(ctx context.Context, c board.Caller, ref string) (*wire.OneActor, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, answer *wire.OneActor) error {
		h, err := findHandover(op, ref)
		if err != nil {
			return err
		}
		if h.recipient != c.ActorID {
			return fault.New(fault.Forbidden, "Only @%s can accept your offer.", op.Actor(h.recipient).Handle)
		}
		if err := checkRoomForAgent(op.Tx, op.Me()); err != nil {
			return err
		}
		h.delete(op.Tx)
		a := op.Actor(h.agent)
		a.Sponsor, a.ByKey, a.Lead = c.ActorID, false, false
		op.SaveActor(a)
		op.RevokeCredentials(a.ID, store.Token)
		closeHands(op.Tx, a)
		op.Audit("agent.accepted", a.Handle)
		op.Publish(pubsub.StatusChanged, a.ID, "")
		tell(op.Tx, c.ActorID, h.giver, fmt.Sprintf("I have accepted `%s`. Its tokens no longer work.", a.Handle))
		sendNewOwner(op.Tx, a)
		answer.Actor = op.ShapeActor(a)
		return nil
	})
}
