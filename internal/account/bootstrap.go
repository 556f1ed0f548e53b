package account

import (
	"context"

	"github.com/google/uuid"

	"aboard/internal/fault"
	"aboard/internal/store"
)

// What an installation remembers about itself, for commands that run beside the server.
const (
	urlSetting   = "url"
	firstSetting = "first_board"
)

// FirstBoard is what the operator is shown, once, when the first board is made.
type FirstBoard struct {
	Link   string
	Key    string
	Handle string
}

// Bootstrap comes at every start. It makes the first board and its owner if
// there is none, and otherwise returns nil. An owner with no address gets this one.
func (s *Service) Bootstrap(ctx context.Context, email, name string) (first *FirstBoard, err error) {
	email, err = checkOptionalEmail(email)
	if err != nil {
		return nil, err
	}
	if err := s.core.Store.ResetRestored(ctx); err != nil {
		return nil, err
	}
	err = s.core.Store.WriteGlobal(ctx, peopleLock, func(g *store.GlobalTx) error {
		if g.Setting(urlSetting) != s.core.URL {
			g.SaveSetting(urlSetting, s.core.URL)
		}
		if owner := firstOwner(g); owner != nil {
			first = nil
			if email != "" && g.EmailOf(owner.Person) == "" && g.PersonWithEmail(email) == "" {
				g.SaveEmail(owner.Person, email)
			}
			return nil
		}
		owner, err := s.signUp(g, email, name)
		if err != nil {
			return err
		}
		key := issueKey(s.core.With(g.Board(owner.Board)), owner.ID, true)
		first = &FirstBoard{Link: s.issueLink(g, codeFor(owner)), Key: key, Handle: owner.Handle}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return first, nil
}

// Link gives the operator a sign-in link for the first board's owner, or for an
// address. An unknown address is signed up with a board of its own.
func (s *Service) Link(ctx context.Context, email, name string) (link string, err error) {
	email, err = checkOptionalEmail(email)
	if err != nil {
		return "", err
	}
	err = s.core.Store.WriteGlobal(ctx, peopleLock, func(g *store.GlobalTx) (err error) {
		a := firstOwner(g)
		if a == nil {
			return fault.New(fault.NotFound,
				"There is no board here yet. Run aboard serve first, with the same --data or --database.")
		}
		if email != "" {
			a, err = s.signUp(g, email, name)
		}
		if err == nil {
			link = s.issueLink(g, codeFor(a))
		}
		return err
	})
	return link, err
}

func firstOwner(g *store.GlobalTx) *store.Actor {
	if tx := g.Board(g.Setting(firstSetting)); tx != nil {
		return tx.Owner()
	}
	return nil
}

// signUp returns the actor that an address signs in as, making a board for it if it is on none.
func (s *Service) signUp(g *store.GlobalTx, email, name string) (*store.Actor, error) {
	if a := actorWithEmail(g, email); a != nil {
		return a, nil
	}
	name, err := personHandle(name, email)
	if err != nil {
		return nil, err
	}
	owner := &store.Actor{
		ID: uuid.NewString(), Board: uuid.NewString(), Handle: name, Person: g.EnsurePerson(email),
		Role: store.RoleOwner, CreatedAt: g.Now,
	}
	tx := s.core.With(g.CreateBoard(owner.Board, name+"'s board"))
	if g.Setting(firstSetting) == "" {
		g.SaveSetting(firstSetting, owner.Board)
	}
	tx.CreateChannel(store.NewChannel(store.General, g.Now), owner.ID)
	tx.CreateChannel(store.NewChannel(store.AllHands, g.Now), owner.ID)
	addActor(tx, owner)
	return owner, nil
}
