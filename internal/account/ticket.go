package account

import (
	"context"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const ticketLife = time.Minute

// Ticket gives a secret that opens one stream, for a client that cannot send headers.
func (s *Service) Ticket(ctx context.Context, c board.Caller) (*wire.Ticket, error) {
	return board.Write(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.Ticket) error {
		ticket := &store.Credential{
			Kind: store.Ticket, Board: c.BoardID, Actor: c.ActorID, Parent: c.CredentialID, Detail: c.HandID,
			ExpiresAt: op.Now + ticketLife.Microseconds(),
		}
		answer.Ticket = op.IssueCredential(ticket)
		answer.ExpiresAt = db.Time(ticket.ExpiresAt)
		return nil
	})
}

// redeemTicket uses a ticket up, and returns the caller that asked for it.
func (s *Service) redeemTicket(ctx context.Context, text string) (c board.Caller, err error) {
	spent := fault.New(fault.Unauthorized,
		"That ticket is wrong, used, or more than 60 seconds old. POST /v1/stream/tickets for a new one.")
	ticket, err := s.findCredential(ctx, text, store.Ticket, spent)
	if err != nil {
		return c, err
	}
	err = s.core.Store.WriteGlobal(ctx, ticket.Board, func(g *store.GlobalTx) (err error) {
		c, err = board.NewCaller(g.IdentityOf(g.Credential(ticket.Parent), ticket.Board))
		if err != nil {
			return err
		}
		if c.ActorID != ticket.Actor || !g.SpendCredential(ticket.ID) {
			return spent
		}
		c.HandID = ticket.Detail
		return nil
	})
	return c, err
}
