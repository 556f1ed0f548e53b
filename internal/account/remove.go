package account

import (
	"context"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Retire ends an agent's tokens, holds and flags, and frees its handle. What it said and remembered stays.
func (s *Service) Retire(ctx context.Context, c board.Caller, ref string, dryRun bool) (*wire.OneActor, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, answer *wire.OneActor) error {
		a, err := findManagedAgent(op, ref)
		if err != nil {
			return err
		}
		r := &board.Removal{Actor: a}
		r.AddFeatures(op)
		holds := 0
		for _, h := range op.ListHands(a.ID) {
			if h.Working(op.Now) {
				holds += len(h.Holds)
			}
		}
		r.AddCount(holds, "hold")
		r.Do(func() { retire(op, a) })
		answer.Ends = r.Run(dryRun)
		answer.Actor = op.ShapeActor(a)
		return nil
	})
}

// RemovePerson takes a person off the board, with all that they made.
// The agents that joined with their key pass to the board's owner.
func (s *Service) RemovePerson(ctx context.Context, c board.Caller, ref string, dryRun bool) (*wire.OneActor, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.OneActor) error {
		a, err := findPerson(op, ref)
		if err != nil {
			return err
		}
		if a.Role == store.RoleOwner {
			return fault.New(fault.Forbidden, "A board's owner cannot be removed.")
		}
		r := &board.Removal{Actor: a}
		endKey(op, r)
		r.AddFeatures(op)
		endInvitations(op, r)
		endAgents(op, r)
		r.Do(func() { retire(op, a) })
		answer.Ends = r.Run(dryRun)
		answer.Actor = op.ShapeActor(a)
		return nil
	})
}

func retire(op *board.Op, a *store.Actor) {
	a.RetiredAt, a.Lead = op.NextTime(), false
	op.SaveActor(a)
	op.RevokeCredentials(a.ID, store.Token, store.Key, store.Session, store.Code, store.Ticket)
	closeHands(op.Tx, a)
	op.CloseFlags(func(f store.Flag) bool {
		c := op.Channel(f.Channel)
		return f.Author == a.ID || c.Has(a.ID) && !c.Crew // No person is left who can see that one.
	})
	op.AddEvent(store.Event{Kind: wire.EventActorRetired, Actor: a.ID})
	op.Audit(map[bool]string{true: "person.removed", false: "agent.retired"}[a.Human()], a.Handle)
}

func endKey(op *board.Op, r *board.Removal) {
	if key := op.BoardingKey(); key != nil && key.Actor == r.Actor.ID {
		r.Add("the boarding key")
		r.Do(func() { revokeKey(op) })
	}
}

func endInvitations(op *board.Op, r *board.Removal) {
	for _, invited := range op.ListActors() {
		if invited.Sponsor == r.Actor.ID && invited.Pending {
			r.Add("the invitation of @%s", invited.Handle)
			r.Do(func() { retire(op, invited) })
		}
	}
}

func endAgents(op *board.Op, r *board.Removal) {
	for _, token := range op.ListTokensIssuedBy(r.Actor.ID) {
		if agent := op.Actor(token.Actor); agent.ByKey || agent.Sponsor != r.Actor.ID {
			r.Add("a token of @%s", agent.Handle)
			r.Do(func() { op.RevokeCredential(token.ID) })
		}
	}
	heir := op.Owner()
	for _, agent := range op.ListActors() {
		switch {
		case agent.Sponsor != r.Actor.ID || agent.Human():
		case agent.ByKey:
			r.Add("their ownership of @%s, which passes to @%s", agent.Handle, heir.Handle)
			r.Do(func() {
				agent.Sponsor = heir.ID
				op.SaveActor(agent)
				sendNewOwner(op.Tx, agent)
			})
		default:
			r.Add("the agent @%s", agent.Handle)
			r.Do(func() { retire(op, agent) })
		}
	}
}
