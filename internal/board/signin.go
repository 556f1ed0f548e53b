package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// How long the credentials of people last.
const (
	SessionLife = 30 * 24 * time.Hour
	codeLife    = 15 * time.Minute
)

// peopleKey is the lock for what belongs to no one board.
const peopleKey = "people"

// LetterKind says why a link is sent.
type LetterKind int

// The kinds of letter.
const (
	LetterSignIn LetterKind = iota
	LetterInvite
	LetterNewAddress
)

// Letter is a sign-in link on its way to a person.
type Letter struct {
	Kind  LetterKind
	To    string
	Link  string
	Board string // the board's name, if there is a board yet
	From  string // the handle of who invited them

	report func(state, problem string)
}

// Fared is how a courier says what became of a letter: one of wire's letter states, and for a failure, why.
// Admins are shown the reason, so it must not hold the link or a password.
func (l Letter) Fared(state, problem string) {
	if l.report != nil {
		l.report(state, problem)
	}
}

func codeFor(a *actor.Actor) *auth.Credential {
	return &auth.Credential{Board: a.Board, Actor: a.ID, Person: a.Person}
}

// link issues a code. It travels in the fragment, which reaches no log, and
// which a mail scanner's fetch does not use up.
func (core *Core) link(tx *db.Tx, code *auth.Credential) string {
	code.Kind, code.CreatedAt, code.ExpiresAt = auth.Code, core.micros(), core.Now().Add(codeLife).UnixMicro()
	page := "/signin"
	if code.Scopes.Has(auth.NewAddress) {
		page += "?address"
	}
	return cmp.Or(core.URL(), ledger.Setting(tx, urlSetting)) + page + "#code=" + auth.Issue(tx, code)
}

// actorAt returns the actor that an address signs in as: the newest open invitation, or else its own board. It may be nil.
func actorAt(tx *db.Tx, email string) *actor.Actor {
	all := actor.Of(tx, auth.PersonAt(tx, email))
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
func (core *Core) RequestLink(ctx context.Context, addr, email string) error {
	email, err := auth.Email(email)
	if err != nil {
		return err
	}
	for _, key := range []string{addr, email} {
		if err := core.limits.letters.take(key, core.Now()); err != nil {
			return err
		}
	}
	var letter Letter
	err = core.store.Try(ctx, peopleKey, func(tx *db.Tx) error {
		letter = Letter{Kind: LetterSignIn, To: email}
		if a := actorAt(tx, email); a != nil {
			letter.Link, letter.Board = core.link(tx, codeFor(a)), ledger.NameOf(tx, a.Board)
		} else if core.options.OpenSignup {
			letter.Link = core.link(tx, &auth.Credential{Detail: email}) // The board is made when the link is used.
		}
		return nil
	})
	if err == nil && letter.Link != "" {
		core.options.Courier(letter)
	}
	return err
}

// ChangeEmail sends a link to a person's new address, and ends any earlier such link. Using it makes the change.
func (core *Core) ChangeEmail(ctx context.Context, c Caller, email string) (*wire.Done, error) {
	if err := cmp.Or(people(c), core.limits.letters.take(c.ActorID, core.Now())); err != nil {
		return nil, err
	}
	var letter Letter
	done, err := act(ctx, core, c, people, func(o *op, _ *wire.Done) error {
		email, err := auth.Email(email)
		if err != nil {
			return err
		}
		auth.RevokeAddressChanges(o.tx, c.person)
		code := codeFor(o.me)
		code.Scopes, code.Detail = auth.NewAddress, email
		letter = Letter{Kind: LetterNewAddress, To: email, Link: core.link(o.tx, code), Board: o.board.Name, From: o.me.Handle}
		return nil
	})
	if err == nil {
		core.options.Courier(letter)
	}
	return done, err
}

func errBadCode() error {
	return fault.New(fault.Unauthorized, "That sign-in link is wrong, used, or more than 15 minutes old. Ask for a new one.")
}

// Verify trades a sign-in code for a session, and ends the session that this replaces, if one is given.
// The code that confirms a new address signs nobody in: it may have gone to a stranger.
func (core *Core) Verify(ctx context.Context, addr, text, replaces string) (signedIn *wire.SignedIn, err error) {
	err = core.limits.failures.attempt(addr, core.Now(), func() error {
		code, err := core.credential(ctx, text, auth.Code)
		if err != nil {
			return err
		}
		if code == nil {
			return errBadCode()
		}
		return core.store.Write(ctx, cmp.Or(code.Board, peopleKey), func(tx *db.Tx) error {
			if signedIn, err = core.signIn(tx, *code); err != nil || signedIn.Session == "" {
				return err
			}
			if old := auth.Find(tx, replaces, core.micros()); old != nil && old.Kind == auth.Session {
				endSession(tx, old.ID)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return signedIn, nil
}

func (core *Core) signIn(tx *db.Tx, code auth.Credential) (*wire.SignedIn, error) {
	if !auth.Spend(tx, code.ID) {
		return nil, errBadCode()
	}
	underLock := code.Board != ""
	if code.Scopes.Has(auth.NewAddress) {
		if err := auth.SetEmail(tx, code.Person, code.Detail); err != nil {
			return nil, err
		}
	}
	if code.Person == "" {
		a, err := core.signUp(tx, code.Detail, "")
		if err != nil {
			return nil, err
		}
		code = *codeFor(a)
	}
	signedIn := &wire.SignedIn{}
	return signedIn, core.stage(tx, code.Board, func(s *scene) error {
		a := *s.actor(code.Actor)
		if !a.Active() {
			return errBadCode()
		}
		if code.Scopes.Has(auth.NewAddress) {
			signedIn.Actor, signedIn.Email = s.shapeActor(&a), code.Detail
			return nil
		}
		if a.Pending && underLock {
			s.arrive(&a)
		}
		signedIn.Actor = s.shapeActor(&a)
		signedIn.Session = auth.Issue(tx, &auth.Credential{
			Kind: auth.Session, Board: a.Board, Actor: a.ID, Person: a.Person, Scopes: auth.Usual,
			CreatedAt: s.now, ExpiresAt: s.now + SessionLife.Microseconds(),
		})
		return nil
	})
}

// Logout ends a person's session, and the streams and waits that use it.
func (core *Core) Logout(ctx context.Context, c Caller) error {
	if err := people(c); err != nil {
		return err
	}
	return core.store.Write(ctx, c.BoardID, func(tx *db.Tx) error {
		endSession(tx, c.CredentialID)
		return nil
	})
}

func endSession(tx *db.Tx, id string) {
	auth.Revoke(tx, id)
	tx.Signal(revocation(id))
}
