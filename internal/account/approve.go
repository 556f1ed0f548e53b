package account

import (
	"cmp"
	"context"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/wire"
)

// maxWrongCodes ends a pairing. It is counted in the store, so it holds across nodes and with rate limits off.
const maxWrongCodes = 5

func errNoPairing() error {
	return fault.New(fault.NotFound, "That request has expired, been withdrawn or been answered by someone else, "+
		"so run aboard setup again.")
}

// findPairing returns a pairing that waits for an answer, or one that the caller answered.
func findPairing(op *board.Op, id string) (*pairing, error) {
	p := pairingWithID(op.GlobalTx, id)
	if p == nil || p.state != wire.PairingWaiting && p.actor != op.Caller.ActorID {
		return nil, errNoPairing()
	}
	return p, nil
}

// answerPairing records the caller's answer. Giving the same one again changes nothing.
func answerPairing(op *board.Op, p *pairing, state string) error {
	switch {
	case p.state == state || p.state == wire.PairingCollected && state == wire.PairingApproved:
		return nil
	case p.state != wire.PairingWaiting:
		return fault.New(fault.Conflict, "That request has been %s already.", p.state)
	}
	p.board, p.actor = op.BoardID, op.Caller.ActorID
	if !p.advance(op.GlobalTx, state) {
		return errNoPairing()
	}
	return nil
}

// shapePairing describes a pairing, with what approving it would do on the caller's board.
func (s *Service) shapePairing(op *board.Op, id string, p *pairing) wire.Pairing {
	asked := p.asked(op.GlobalTx)
	shape := wire.Pairing{
		ID: id, State: p.state, Host: asked.Host, Repository: asked.Repository, Asked: asked.Handle,
		Address: p.address, ExpiresAt: db.Time(p.expiresAt),
	}
	switch p.state {
	case wire.PairingCollected:
		shape.Handle = op.Actor(p.agent).Handle
	case wire.PairingWaiting, wire.PairingApproved:
		if arriving, err := s.planArrival(op.Tx, op.Me(), nil, asked.Join); err != nil {
			shape.Problem = err.Error()
		} else {
			shape.Handle, shape.Rejoin = arriving.agent.Handle, arriving.rejoins
		}
	}
	return shape
}

// Pairing shows a person what they are asked to approve.
func (s *Service) Pairing(ctx context.Context, c board.Caller, ref string) (*wire.OnePairing, error) {
	id := input.ID(ref)
	return board.Read(ctx, s.core, c, board.People, func(op *board.Op, answer *wire.OnePairing) error {
		p, err := findPairing(op, id)
		if err == nil {
			answer.Pairing = s.shapePairing(op, id, p)
		}
		return err
	})
}

// ApprovePairing lets the requester collect the token of an agent that belongs to the caller.
func (s *Service) ApprovePairing(ctx context.Context, c board.Caller, ref, code string) (*wire.OnePairing, error) {
	if err := cmp.Or(board.People(c), s.codes.Take(c.PersonID, s.core.Now())); err != nil {
		return nil, err
	}
	id := input.ID(ref)
	var wrongCode error // The count of wrong codes has to be committed, so this is no error of the write.
	answer, err := board.Write(ctx, s.core, c.Quiet(), board.People, func(op *board.Op, answer *wire.OnePairing) error {
		wrongCode = nil
		p, err := findPairing(op, id)
		if err != nil {
			return err
		}
		if p.state == wire.PairingWaiting {
			if _, err := s.planArrival(op.Tx, op.Me(), nil, p.asked(op.GlobalTx).Join); err != nil {
				return err
			}
			if hashCode(id, code) != p.codeHash {
				wrongCode = refuseCode(op, p)
				return nil
			}
		}
		if err := answerPairing(op, p, wire.PairingApproved); err != nil {
			return err
		}
		answer.Pairing = s.shapePairing(op, id, p)
		return nil
	})
	if err := cmp.Or(err, wrongCode); err != nil {
		return nil, err
	}
	return answer, nil
}

// refuseCode counts a wrong code, and declines the pairing at the last.
func refuseCode(op *board.Op, p *pairing) error {
	if left := maxWrongCodes - p.countWrongCode(op.GlobalTx); left > 0 {
		return fault.New(fault.Invalid,
			"That is not the code that the terminal shows. Tries left: %d.", left).WithField("code")
	}
	return cmp.Or(answerPairing(op, p, wire.PairingDeclined), error(fault.New(fault.Forbidden,
		"The code was wrong %d times, so the request has ended. Run aboard setup again.", maxWrongCodes)))
}

// DeclinePairing refuses a pairing. It needs no code, since whoever did not ask for it has none.
func (s *Service) DeclinePairing(ctx context.Context, c board.Caller, ref string) (*wire.OnePairing, error) {
	id := input.ID(ref)
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, answer *wire.OnePairing) error {
		p, err := findPairing(op, id)
		if err != nil {
			return err
		}
		if err := answerPairing(op, p, wire.PairingDeclined); err != nil {
			return err
		}
		answer.Pairing = s.shapePairing(op, id, p)
		return nil
	})
}
