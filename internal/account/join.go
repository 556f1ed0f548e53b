package account

import (
	"context"
	"fmt"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

func errBadKey() error {
	return fault.New(fault.Unauthorized, "The boarding key is missing, unknown or replaced. The server printed it "+
		"at its first start, and an admin can mint another. Over HTTP it goes in Authorization: Bearer.")
}

// Join puts an agent on the board that a boarding key belongs to, or re-keys one that is there.
func (s *Service) Join(ctx context.Context, addr, text string, j wire.Join) (joined *wire.Joined, err error) {
	err = s.failures.Attempt(addr, s.core.Now(), func() error {
		key, err := s.findCredential(ctx, text, store.Key, errBadKey())
		if err != nil {
			return err
		}
		return s.core.WriteBoard(ctx, key.Board, func(tx *board.Tx) error {
			if tx.Credential(key.ID) == nil {
				return errBadKey()
			}
			arriving, err := s.planArrival(tx, tx.Actor(key.Actor), key, j)
			if err == nil {
				joined = arriving.admit(tx)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return joined, nil
}

// admit stores or re-keys the agent, and gives it a token.
func (r *arrival) admit(tx *board.Tx) *wire.Joined {
	a := r.agent
	switch {
	case r.key != nil && r.rejoins:
		return rejoinByKey(tx, a, r.key)
	case r.key != nil:
		tx.AddAuditEntry(a.ID, "agent.joined", a.Handle)
		return addAgent(tx, a, "")
	case r.rejoins:
		tx.AddAuditEntry(r.by.ID, "agent.rejoined", a.Handle)
		tx.Edited()
		rekey(tx, a)
		return connectAgent(tx, a, r.by.ID)
	}
	tx.AddAuditEntry(r.by.ID, "agent.boarded", a.Handle)
	tx.Edited()
	return addAgent(tx, a, r.by.ID)
}

// addActor stores a new person or agent.
func addActor(tx *board.Tx, a *store.Actor) {
	tx.SaveActor(a)
	if !a.Pending {
		tx.AddEvent(store.Event{Kind: wire.EventActorJoined, Actor: a.ID})
	}
	tx.AutoFollow(a.ID, tx.ChannelNamed(store.AllHands).ID, tx.Seq())
}

func addAgent(tx *board.Tx, a *store.Actor, issuer string) *wire.Joined {
	addActor(tx, a)
	joined := connectAgent(tx, a, issuer)
	sendWelcome(tx, a, joined.Subject.Channel)
	return joined
}

// rekey ends an agent's tokens and hands. Its next token gets no scope that those lacked.
func rekey(tx *board.Tx, a *store.Actor) {
	had := a.Scopes
	if tokens := tx.ListTokens(a.ID); len(tokens) > 0 {
		had = ""
		for _, token := range tokens {
			had += " " + token.Scopes
		}
	}
	a.Scopes = store.DefaultScopes.Within(had)
	tx.SaveActor(a)
	tx.RevokeCredentials(a.ID, store.Token)
	closeHands(tx, a)
	tx.Publish(pubsub.StatusChanged, a.ID, "")
}

// rejoinByKey trusts the key's holder less than the agent's human, whom it tells.
func rejoinByKey(tx *board.Tx, a *store.Actor, key *store.Credential) *wire.Joined {
	a.Lead = false
	rekey(tx, a)
	tx.AddAuditEntry(a.ID, "agent.rejoined", a.Handle)
	tx.Send(&store.Message{
		Channel: tx.ChannelNamed(store.AllHands).ID, Author: a.ID, Via: store.ViaSystem,
		Body: fmt.Sprintf("%s rejoined with the boarding key. Its earlier tokens no longer work. "+
			"@%s, if you did not expect this, "+
			"revoke its token and mint a new key.", a.Handle, tx.Actor(a.Sponsor).Handle),
	}, &board.Addressee{Actor: tx.Actor(a.Sponsor)})
	if key.Actor != a.Sponsor {
		return connectAgent(tx, a, key.Actor) // What another admin's key opened ends with that admin.
	}
	return connectAgent(tx, a, "")
}

// connectAgent gives an agent a token and its project's channel.
func connectAgent(tx *board.Tx, a *store.Actor, issuer string) *wire.Joined {
	_, token := issueToken(tx, a, issuer)
	joined := &wire.Joined{Actor: tx.ShapeActor(a), Token: token}
	home, near := tx.ProjectChannel(a.Project)
	joined.Subject.Near = append([]string{}, near...)
	if home == nil && len(near) == 0 && board.NamesChannel(a.Project) && tx.RoomForChannel() == nil {
		home = store.NewChannel(a.Project, tx.Now)
		tx.CreateChannel(home, a.ID)
		joined.Subject.Created = true
	}
	if home != nil {
		tx.AutoFollow(a.ID, home.ID, tx.Seq())
		joined.Subject.Channel = home.Name
	}
	return joined
}
