package board

import (
	"context"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/event"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

// BoardAgent puts an agent on the board by hand.
func (core *Core) BoardAgent(ctx context.Context, c Caller, n wire.NewAgent, key string) (*wire.Boarded, error) {
	return act(ctx, core, c, admins, func(o *op, answer *wire.Boarded) error {
		scopes, err := auth.ParseScopes(n.Scopes)
		if err != nil {
			return err
		}
		a, err := o.newAgent(n.Handle, n.Project, scopes, o.me.ID)
		if err != nil {
			return err
		}
		attempt, err := o.attempt(key, n)
		if err != nil {
			return err
		}
		switch known := actor.Named(o.board, a.Handle); {
		case known == nil:
			o.audit("agent.boarded", a.Handle)
			answer.Joined = *o.embark(a, o.me.ID)
		case known.ID == attempt.made:
			o.revokeAll(known.ID, auth.Token)
			o.audit("token.issued", known.Handle)
			answer.Joined = *o.equip(known, o.me.ID)
		default:
			return actor.Taken(o.board, a.Handle, "")
		}
		attempt.record(answer.Actor.ID)
		return nil
	})
}

// withAgent runs an operation on a copy of an active agent.
func withAgent[T any, A answer[T]](ctx context.Context, core *Core, c Caller, who gate, ref string,
	fn func(*op, *actor.Actor, A) error,
) (*T, error) {
	return perform(ctx, core, core.store.Try, c, who, func(o *op, answer A) error {
		a, err := o.findAgent(ref)
		if err != nil {
			return err
		}
		return fn(o, new(*a), answer)
	})
}

// SetLead makes an agent a lead, or ends that.
func (core *Core) SetLead(ctx context.Context, c Caller, ref string, lead bool) (*wire.OneActor, error) {
	return withAgent(ctx, core, c, admins, ref, func(o *op, a *actor.Actor, answer *wire.OneActor) error {
		if a.Lead != lead {
			a.Lead = lead
			actor.Save(o.board, a)
			o.audit(map[bool]string{true: "lead.named", false: "lead.removed"}[lead], a.Handle)
			o.signal(statusChanged, a.ID, "")
		}
		answer.Actor = o.shapeActor(a)
		return nil
	})
}

// Retire ends an agent's tokens, holds and flags, and frees its handle. What it said and remembered stays.
func (core *Core) Retire(ctx context.Context, c Caller, ref string, dryRun bool) (*wire.OneActor, error) {
	return withAgent(ctx, core, c, admins, ref, func(o *op, a *actor.Actor, answer *wire.OneActor) error {
		if answer.Ends = o.endsOfAgent(a).carryOut(dryRun); !dryRun {
			o.retire(a)
			o.audit("agent.retired", a.Handle)
		}
		answer.Actor = o.shapeActor(a)
		return nil
	})
}

func (o *op) retire(a *actor.Actor) {
	a.RetiredAt, a.Lead = o.board.Tick(o.now), false
	actor.Save(o.board, a)
	o.revokeAll(a.ID, auth.Token, auth.Key, auth.Session, auth.Code, auth.Ticket)
	o.closeHands(a)
	message.Lower(o.board, func(f *message.Flag) bool {
		c := o.channel(f.Channel)
		return f.Author == a.ID || c.Has(a.ID) && !c.Crew // No person is left who can see that one.
	})
	o.emit(event.Event{Kind: wire.EventActorRetired, Actor: a.ID})
}

func (s *scene) revokeAll(actor string, kinds ...auth.Kind) {
	auth.RevokeAll(s.tx, s.board.ID, actor, kinds...)
	s.board.Restamp()
	s.tx.Signal(revocation(actor))
}

func (s *scene) revokeToken(id string) {
	auth.Revoke(s.tx, id)
	s.board.Restamp()
	s.tx.Signal(revocation(id))
}

// issueToken gives an agent a token, which ends when its issuer, if it has one, is removed.
func (s *scene) issueToken(a *actor.Actor, scopes auth.Scopes, issuer string) (id, token string) {
	credential := &auth.Credential{
		Kind: auth.Token, Board: s.board.ID, Actor: a.ID, Scopes: scopes, Issuer: issuer, CreatedAt: s.now,
	}
	token = auth.Issue(s.tx, credential)
	return credential.ID, token
}

// IssueToken gives an agent another token. That opens its private threads, so only its own human may.
func (core *Core) IssueToken(ctx context.Context, c Caller, ref string, n wire.NewToken, key string) (*wire.Issued, error) {
	return withAgent(ctx, core, c, people, ref, func(o *op, a *actor.Actor, issued *wire.Issued) error {
		if a.Sponsor != o.me.ID {
			return fault.New(fault.Forbidden, "Only its own human, @%s, issues tokens for @%s. An admin can revoke them, or retire it.",
				o.actor(a.Sponsor).Handle, a.Handle)
		}
		scopes, err := auth.ParseScopes(n.Scopes)
		if err != nil {
			return err
		}
		attempt, err := o.attempt(key, []any{a.ID, n})
		if err != nil {
			return err
		}
		if attempt.made != "" {
			o.revokeToken(attempt.made)
		}
		a.Scopes = string(scopes)
		actor.Save(o.board, a)
		issued.ID, issued.Token = o.issueToken(a, scopes, o.me.ID)
		attempt.record(issued.ID)
		issued.Scopes = scopes.List()
		o.audit("token.issued", a.Handle)
		return nil
	})
}

// Tokens describes an agent's tokens.
func (core *Core) Tokens(ctx context.Context, c Caller, ref string) (*wire.Tokens, error) {
	return withAgent(ctx, core, c, admins, ref, func(o *op, a *actor.Actor, list *wire.Tokens) error {
		list.Tokens, list.Human = []wire.Token{}, o.actor(a.Sponsor).Handle
		for _, token := range auth.Tokens(o.tx, o.board.ID, a.ID) {
			shape := wire.Token{ID: token.ID, Scopes: token.Scopes.List(), CreatedAt: db.Time(token.CreatedAt)}
			if token.Issuer != "" {
				shape.By = o.actor(token.Issuer).Handle
			}
			list.Tokens = append(list.Tokens, shape)
		}
		return nil
	})
}

// RevokeToken ends one token, and the streams and waits that use it.
func (core *Core) RevokeToken(ctx context.Context, c Caller, id string) (*wire.Done, error) {
	return act(ctx, core, c, admins, func(o *op, _ *wire.Done) error {
		var token *auth.Credential
		if id := strings.ToLower(strings.TrimSpace(id)); handle.IsID(id) {
			token = auth.Get(o.tx, id, o.now)
		}
		if token == nil || token.Kind != auth.Token || token.Board != o.board.ID {
			return fault.New(fault.NotFound, "No working token has that id. List an agent's tokens to find it.")
		}
		o.revokeToken(token.ID)
		o.audit("token.revoked", o.actor(token.Actor).Handle)
		return nil
	})
}
