package board

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/fault"
)

// What an installation remembers about itself, for commands that run beside the server.
const (
	urlSetting   = "url"
	firstSetting = "first_board"
)

// Founding is what the operator is shown, once, when the first board is made.
type Founding struct {
	Link   string
	Key    string
	Handle string
}

func optionalEmail(email string) (string, error) {
	if strings.TrimSpace(email) == "" {
		return "", nil
	}
	return auth.Email(email)
}

// Bootstrap comes at every start. It makes the first board and its owner if
// there is none, and otherwise returns nil. An owner with no address gets this one.
func (core *Core) Bootstrap(ctx context.Context, email, name string) (founding *Founding, err error) {
	if email, err = optionalEmail(email); err != nil {
		return nil, err
	}
	if err := core.resetRestored(ctx); err != nil {
		return nil, err
	}
	err = core.store.Try(ctx, peopleKey, func(tx *db.Tx) error {
		if ledger.Setting(tx, urlSetting) != core.URL() {
			ledger.Set(tx, urlSetting, core.URL())
		}
		if owner := firstOwner(tx); owner != nil {
			founding = nil
			if email != "" && auth.EmailOf(tx, owner.Person) == "" && auth.PersonAt(tx, email) == "" {
				return auth.SetEmail(tx, owner.Person, email)
			}
			return nil
		}
		owner, err := core.signUp(tx, email, name)
		if err != nil {
			return err
		}
		return core.stage(tx, owner.Board, func(s *scene) error {
			founding = &Founding{Link: core.link(tx, codeFor(owner)), Key: s.mintKey(owner.ID, true), Handle: owner.Handle}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return founding, nil
}

// Link gives the operator a sign-in link for the first board's owner, or for an
// address. An unknown address is signed up with a board of its own.
func (core *Core) Link(ctx context.Context, email, name string) (link string, err error) {
	if email, err = optionalEmail(email); err != nil {
		return "", err
	}
	err = core.store.Write(ctx, peopleKey, func(tx *db.Tx) (err error) {
		a := firstOwner(tx)
		if a == nil {
			return fault.New(fault.NotFound, "There is no board here yet. Run aboard serve first, with the same --data or --database.")
		}
		if email != "" {
			if a, err = core.signUp(tx, email, name); err != nil {
				return err
			}
		}
		link = core.link(tx, codeFor(a))
		return nil
	})
	return link, err
}

func firstOwner(tx *db.Tx) *actor.Actor {
	if b := ledger.Get(tx, ledger.Setting(tx, firstSetting)); b != nil {
		return actor.BoardOwner(b)
	}
	return nil
}

// signUp returns the actor that an address signs in as, making a board for it if it is on none.
func (core *Core) signUp(tx *db.Tx, email, name string) (*actor.Actor, error) {
	if a := actorAt(tx, email); a != nil {
		return a, nil
	}
	name, err := personHandle(name, email)
	if err != nil {
		return nil, err
	}
	now := core.micros()
	owner := &actor.Actor{ID: uuid.NewString(), Board: uuid.NewString(), Handle: name, Role: actor.Owner, CreatedAt: now}
	owner.Person = auth.Enrol(tx, email, now)
	ledger.Create(tx, owner.Board, name+"'s board", now)
	if ledger.Setting(tx, firstSetting) == "" {
		ledger.Set(tx, firstSetting, owner.Board)
	}
	return owner, core.stage(tx, owner.Board, func(s *scene) error {
		s.open(channel.New(channel.General, now), owner.ID)
		s.open(channel.New(channel.AllHands, now), owner.ID)
		s.admit(owner)
		return nil
	})
}
