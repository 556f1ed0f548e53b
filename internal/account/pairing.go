package account

import (
	"context"
	"time"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// A pairing boards an agent with no key. This file is the requester's side, and approve.go is the person's.
// The agent is made only when its token is collected, so a requester that gives up leaves nothing on the board.

const pairingLife = 10 * time.Minute

// pairingsLock is the writer's lock for making a pairing, which belongs to no board.
const pairingsLock = "pairings"

// StartPairing asks for a person to approve a join. It looks at no board, so its answer tells of none.
func (s *Service) StartPairing(ctx context.Context, addr string, n wire.NewPairing) (*wire.PairingStarted, error) {
	var err error
	if n.Join, err = checkJoin(n.Join); err != nil {
		return nil, err
	}
	if n.Repository, err = checkShown("repository", n.Repository); err != nil {
		return nil, err
	}
	if err := s.pairings.Take(addr, s.core.Now()); err != nil {
		return nil, err
	}
	id := uuid.NewString()
	started := &wire.PairingStarted{
		ID: id, Link: s.core.URL + "/pair/" + id, Code: secret.NewShortCode(), Secret: secret.New(secret.Pairing),
	}
	err = s.core.Store.WriteGlobal(ctx, pairingsLock, func(g *store.GlobalTx) error {
		if err := checkRoomForPairing(g); err != nil {
			return err
		}
		started.ExpiresAt = db.Time(g.Now + pairingLife.Microseconds())
		insertPairing(g, started, n, addr)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return started, nil
}

func errPairingOver() error {
	return fault.New(fault.Unauthorized,
		"That request to board an agent is unknown, used, or more than 10 minutes old.")
}

// findOwnPairing returns the pairing that has this secret, if its token has not been collected.
func (s *Service) findOwnPairing(ctx context.Context, addr, text string) (p *pairing, err error) {
	err = s.failures.Attempt(addr, s.core.Now(), func() error {
		return s.core.Store.ReadGlobal(ctx, func(g *store.GlobalTx) error {
			if p = pairingWithSecret(g, text); p == nil || p.state == wire.PairingCollected {
				return errPairingOver()
			}
			return nil
		})
	})
	return p, err
}

// CollectPairing boards the agent of an approved pairing, and gives its token once. Until then it writes nothing.
func (s *Service) CollectPairing(ctx context.Context, addr, text string) (*wire.Collected, error) {
	found, err := s.findOwnPairing(ctx, addr, text)
	switch {
	case err != nil:
		return nil, err
	case found.state == wire.PairingWaiting:
		return &wire.Collected{}, nil
	case found.state == wire.PairingDeclined:
		return nil, fault.New(fault.Forbidden, "The request was declined, or too many wrong codes were typed for it.")
	}
	answer := &wire.Collected{}
	err = s.core.WriteBoard(ctx, found.board, func(tx *board.Tx) error {
		p, by := pairingWithSecret(tx.GlobalTx, text), tx.Actor(found.actor)
		if p == nil || p.state != wire.PairingApproved || !by.Active() {
			return errPairingOver()
		}
		arriving, err := s.planArrival(tx, by, nil, p.asked(tx.GlobalTx).Join)
		if err != nil {
			return err
		}
		p.agent = arriving.agent.ID
		if !p.advance(tx.GlobalTx, wire.PairingCollected) {
			return errPairingOver()
		}
		answer.Joined = arriving.admit(tx)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// CancelPairing withdraws a pairing, so that nobody approves what no terminal waits for.
func (s *Service) CancelPairing(ctx context.Context, addr, text string) error {
	p, err := s.findOwnPairing(ctx, addr, text)
	if err != nil {
		return err
	}
	return s.core.Store.WriteGlobal(ctx, pairingsLock, func(g *store.GlobalTx) error {
		p.delete(g)
		return nil
	})
}
