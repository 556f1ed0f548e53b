package account

import (
	"cmp"
	"context"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// How long the credentials of people last.
const (
	SessionLife = 30 * 24 * time.Hour
	codeLife    = 15 * time.Minute
)

// peopleLock is the writer's lock for what belongs to no one board.
const peopleLock = "people"

func codeFor(a *store.Actor) store.Credential {
	return store.Credential{Board: a.Board, Actor: a.ID, Person: a.Person}
}

// issueLink issues a code. It travels in the fragment, which reaches no log, and
// which a mail scanner's fetch does not use up.
func (s *Service) issueLink(g *store.GlobalTx, code store.Credential) string {
	code.Kind, code.ExpiresAt = store.Code, g.Now+codeLife.Microseconds()
	page := "/signin"
	if code.Scopes.Has(store.ScopeNewAddress) {
		page += "?address"
	}
	return cmp.Or(s.core.URL, g.Setting(urlSetting)) + page + "#code=" + g.IssueCredential(&code)
}

// actorWithEmail returns the actor that an address signs in as, or nil:
// that of its newest open invitation, or else that on its own board.
func actorWithEmail(g *store.GlobalTx, email string) *store.Actor {
	all := g.ListActorsOf(g.PersonWithEmail(email))
	for _, a := range slices.Backward(all) {
		if a.Pending {
			return a
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all[0]
}

// RequestLink sends a sign-in link. It answers the same whether the address is known or not.
func (s *Service) RequestLink(ctx context.Context, addr, to string) error {
	to, err := checkEmail(to)
	if err != nil {
		return err
	}
	for _, key := range []string{addr, to} {
		if err := s.emails.Take(key, s.core.Now()); err != nil {
			return err
		}
	}
	var email Email
	err = s.core.Store.WriteGlobal(ctx, peopleLock, func(g *store.GlobalTx) error {
		email = Email{Kind: EmailSignIn, To: to}
		if a := actorWithEmail(g, to); a != nil {
			email.Link = s.issueLink(g, codeFor(a))
			email.Board = g.NameOfBoard(a.Board)
		} else if s.options.OpenSignup {
			email.Link = s.issueLink(g, store.Credential{Detail: to}) // The board is made when the link is used.
		}
		return nil
	})
	if err == nil && email.Link != "" {
		s.options.SendEmail(email)
	}
	return err
}

// ChangeEmail sends a link to a person's new address, and ends any earlier such link. Using it makes the change.
func (s *Service) ChangeEmail(ctx context.Context, c board.Caller, address string) (*wire.Done, error) {
	if err := cmp.Or(board.People(c), s.emails.Take(c.ActorID, s.core.Now())); err != nil {
		return nil, err
	}
	var email Email
	done, err := board.Write(ctx, s.core, c, board.People, func(op *board.Op, _ *wire.Done) error {
		to, err := checkEmail(address)
		if err != nil {
			return err
		}
		op.RevokeAddressChanges(c.PersonID)
		code := codeFor(op.Me())
		code.Scopes, code.Detail = store.ScopeNewAddress, to
		email = Email{
			Kind: EmailNewAddress, To: to, Link: s.issueLink(op.GlobalTx, code), Board: op.BoardName(), From: c.Handle,
		}
		return nil
	})
	if err == nil {
		s.options.SendEmail(email)
	}
	return done, err
}

func errBadCode() error {
	return fault.New(fault.Unauthorized,
		"That sign-in link is wrong, used, or more than 15 minutes old. Ask for a new one.")
}

// Verify trades a sign-in code for a session, and ends the session that this replaces, if one is given.
// The code that confirms a new address signs nobody in: it may have gone to a stranger.
func (s *Service) Verify(ctx context.Context, addr, text, replaces string) (signedIn *wire.SignedIn, err error) {
	err = s.failures.Attempt(addr, s.core.Now(), func() error {
		code, err := s.findCredential(ctx, text, store.Code, errBadCode())
		if err != nil {
			return err
		}
		return s.core.Store.WriteGlobal(ctx, cmp.Or(code.Board, peopleLock), func(g *store.GlobalTx) (err error) {
			signedIn, err = s.signIn(g, *code)
			if err != nil || signedIn.Session == "" {
				return err
			}
			if old := g.FindCredential(replaces); old != nil && old.Kind == store.Session {
				g.RevokeSession(old.ID)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return signedIn, nil
}

func (s *Service) signIn(g *store.GlobalTx, code store.Credential) (*wire.SignedIn, error) {
	if !g.SpendCredential(code.ID) {
		return nil, errBadCode()
	}
	boardLocked := code.Board != ""
	if code.Person == "" {
		a, err := s.signUp(g, code.Detail, "")
		if err != nil {
			return nil, err
		}
		code = codeFor(a)
	}
	tx := s.core.With(g.Board(code.Board))
	a := tx.Actor(code.Actor)
	if !a.Active() {
		return nil, errBadCode()
	}
	if code.Scopes.Has(store.ScopeNewAddress) {
		if other := g.PersonWithEmail(code.Detail); other != "" && other != code.Person {
			return nil, fault.New(fault.Conflict,
				"Someone else on this server signs in with that address. Choose another.")
		}
		g.SaveEmail(code.Person, code.Detail)
		return &wire.SignedIn{Actor: tx.ShapeActor(a), Email: code.Detail}, nil
	}
	if a.Pending && boardLocked {
		tx.AcceptInvitation(a)
	}
	session := g.IssueCredential(&store.Credential{
		Kind: store.Session, Board: a.Board, Actor: a.ID, Person: a.Person, Scopes: store.DefaultScopes,
		ExpiresAt: g.Now + SessionLife.Microseconds(),
	})
	return &wire.SignedIn{Actor: tx.ShapeActor(a), Session: session}, nil
}

// Logout ends a person's session, and the streams and waits that use it.
func (s *Service) Logout(ctx context.Context, c board.Caller) error {
	if err := board.People(c); err != nil {
		return err
	}
	return s.core.WriteBoard(ctx, c.BoardID, func(tx *board.Tx) error {
		tx.RevokeSession(c.CredentialID)
		return nil
	})
}

// EndOtherSessions signs a person out everywhere but here, and ends the links
// that they have not used. It is the remedy for a session that has leaked.
func (s *Service) EndOtherSessions(ctx context.Context, c board.Caller) (*wire.OK, error) {
	return &wire.OK{OK: true}, s.core.Update(ctx, c, board.People, func(op *board.Op) error {
		op.RevokeCodes(c.PersonID)
		op.RevokeOtherSessions(c.PersonID, c.CredentialID)
		return nil
	})
}
