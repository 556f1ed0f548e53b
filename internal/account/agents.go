package account

import (
	"context"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/pubsub"
	"aboard/internal/retry"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// BoardAgent puts an agent of the caller's on the board, or re-keys one.
func (s *Service) BoardAgent(ctx context.Context, c board.Caller, n wire.NewAgent, key string) (*wire.Boarded, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, answer *wire.Boarded) error {
		scopes, err := checkScopes(n.Scopes)
		if err != nil {
			return err
		}
		attempt, err := retry.Begin(op, key, n)
		if err != nil {
			return err
		}
		if made := op.Actor(attempt.Made); made != nil && made.Active() && made.Sponsor == c.ActorID {
			op.RevokeCredentials(made.ID, store.Token)
			op.Audit("token.issued", made.Handle)
			answer.Joined = *connectAgent(op.Tx, made, c.ActorID)
			return nil
		}
		arriving, err := s.planArrival(op.Tx, op.Me(), nil, wire.Join{
			Handle: n.Handle, Project: n.Project, Rejoin: n.Rejoin, Origin: n.Origin, Host: n.Host, Adapt: n.Adapt,
		})
		if err != nil {
			return err
		}
		if !arriving.rejoins {
			arriving.agent.Scopes = scopes
		}
		answer.Joined = *arriving.admit(op.Tx)
		attempt.Record(answer.Actor.ID)
		return nil
	})
}

// SetLead makes an agent a lead, or ends that.
func (s *Service) SetLead(ctx context.Context, c board.Caller, ref string, lead bool) (*wire.OneActor, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.OneActor) error {
		a, err := findAgent(op, ref)
		if err != nil {
			return err
		}
		if a.Lead != lead {
			a.Lead = lead
			op.SaveActor(a)
			op.Audit(map[bool]string{true: "lead.named", false: "lead.removed"}[lead], a.Handle)
			op.Publish(pubsub.StatusChanged, a.ID, "")
		}
		answer.Actor = op.ShapeActor(a)
		return nil
	})
}

// CloseOtherHand closes a hand of the caller's agent, or for an admin any hand. That frees what it holds.
func (s *Service) CloseOtherHand(ctx context.Context, c board.Caller, actorRef, name string) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, _ *wire.Done) error {
		a, err := op.FindActor(actorRef)
		if err != nil {
			return err
		}
		if err := checkOwnerOrAdmin(op, a); err != nil {
			return err
		}
		h := op.FindHand(a, name)
		if h == nil {
			return fault.New(fault.NotFound, "@%s has no hand of that name. The directory lists its hands.", a.Handle)
		}
		op.ForceClose(h.ID)
		op.Audit("hand.closed", a.Handle+":"+h.Name)
		return nil
	})
}

// closeHands closes every open hand of an actor.
func closeHands(tx *board.Tx, a *store.Actor) {
	for _, h := range tx.ListHands(a.ID) {
		if !h.Closed {
			tx.ForceClose(h.ID)
		}
	}
}

// issueToken gives an agent a token with its present scopes. The token ends if its issuer, who may be "", is removed.
func issueToken(tx *board.Tx, a *store.Actor, issuer string) (id, token string) {
	credential := &store.Credential{Kind: store.Token, Board: tx.BoardID, Actor: a.ID, Scopes: a.Scopes, Issuer: issuer}
	token = tx.IssueCredential(credential)
	return credential.ID, token
}

// IssueToken gives an agent another token. That opens its private threads, so only its own human may.
func (s *Service) IssueToken(
	ctx context.Context, c board.Caller, ref string, n wire.NewToken, key string,
) (*wire.Issued, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, issued *wire.Issued) error {
		a, err := findAgent(op, ref)
		if err != nil {
			return err
		}
		if err := checkOwner(op.Tx, a, c.ActorID, "issues tokens for"); err != nil {
			return err
		}
		a.Scopes, err = checkScopes(n.Scopes)
		if err != nil {
			return err
		}
		attempt, err := retry.Begin(op, key, []any{a.ID, n})
		if err != nil {
			return err
		}
		if attempt.Made != "" {
			op.RevokeCredential(attempt.Made)
		} else if err := checkRoomForToken(op.Tx, a); err != nil {
			return err
		}
		op.SaveActor(a)
		issued.ID, issued.Token = issueToken(op.Tx, a, c.ActorID)
		issued.Scopes = a.Scopes.List()
		attempt.Record(issued.ID)
		op.Audit("token.issued", a.Handle)
		return nil
	})
}

// Tokens describes an agent's tokens.
func (s *Service) Tokens(ctx context.Context, c board.Caller, ref string) (*wire.Tokens, error) {
	return board.Read(ctx, s.core, c, board.People, func(op *board.Op, list *wire.Tokens) error {
		a, err := findManagedAgent(op, ref)
		if err != nil {
			return err
		}
		list.Tokens, list.Human = []wire.Token{}, op.Actor(a.Sponsor).Handle
		for _, token := range op.ListTokens(a.ID) {
			shape := wire.Token{ID: token.ID, Scopes: token.Scopes.List(), CreatedAt: db.Time(token.CreatedAt)}
			if token.Issuer != "" {
				shape.By = op.Actor(token.Issuer).Handle
			}
			list.Tokens = append(list.Tokens, shape)
		}
		return nil
	})
}

// RevokeToken ends one token, and the streams and waits that use it.
func (s *Service) RevokeToken(ctx context.Context, c board.Caller, id string) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, _ *wire.Done) error {
		token := op.Credential(input.ID(id))
		if token == nil || token.Kind != store.Token || token.Board != op.BoardID {
			return fault.New(fault.NotFound, "No working token has that id. List an agent's tokens to find it.")
		}
		if err := checkOwnerOrAdmin(op, op.Actor(token.Actor)); err != nil {
			return err
		}
		op.RevokeCredential(token.ID)
		op.Audit("token.revoked", op.Actor(token.Actor).Handle)
		return nil
	})
}
