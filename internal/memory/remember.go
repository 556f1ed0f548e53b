package memory

import (
	"cmp"
	"context"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// Remember saves a fact unless its place knows it, or saves a page over any with its title.
func (s *Service) Remember(ctx context.Context, c board.Caller, r wire.Remember) (*wire.Remembered, error) {
	if err := board.Posters(c); err != nil {
		return nil, err
	}
	draft, err := newDraft(r.Title, r.Text)
	if err != nil {
		return nil, err
	}
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, answer *wire.Remembered) error {
		place, err := placeFor(op, r)
		if err != nil {
			return err
		}
		m := new(*draft)
		m.Place, m.Author = place, c.ActorID
		known := sameAs(op.Tx, m)
		if m.Kind == wire.KindFact && r.IfVersion != nil {
			return fault.New(fault.Invalid,
				"ifVersion is for a page, or for rewriting a fact by its id. A new fact has none.")
		}
		if err := checkVersion(known, r.IfVersion); err != nil {
			return err
		}
		switch {
		case known == nil:
			s.insert(op.Tx, m)
			answer.Created = true
		case m.Kind == wire.KindPage:
			s.rewrite(op, known, m)
		}
		answer.Memory = shape(op, cmp.Or(known, m))
		return nil
	})
}

// placeFor returns where a new memory goes.
func placeFor(op *board.Op, r wire.Remember) (Place, error) {
	switch {
	case r.Channel != "" && (r.Shelf || r.Owner != ""):
		return Place{}, errTwoPlaces()
	case r.Owner != "" || r.Shelf:
		return findShelf(op, cmp.Or(r.Owner, op.Caller.ActorID))
	case r.Channel == "":
		return boardPlace(op.Tx), nil
	}
	place, err := findChannelPlace(op, r.Channel)
	return place, cmp.Or(err, checkOpen(op, place))
}

// AddNote stores a draft from NewNote as a board-wide note in an actor's name. via is "" if the actor wrote it.
func (s *Service) AddNote(tx *board.Tx, draft *Memory, author, via string) *Memory {
	m := new(*draft)
	m.Place, m.Author, m.Via = boardPlace(tx), author, via
	s.insert(tx, m)
	return m
}

// Revise rewrites a memory where it is: a page for anyone who can see it, and a fact for whoever could forget it.
func (s *Service) Revise(ctx context.Context, c board.Caller, id string, r wire.Revise) (*wire.OneMemory, error) {
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, answer *wire.OneMemory) error {
		m, err := find(op, id)
		if err != nil {
			return err
		}
		if err := cmp.Or(mayRevise(op, m, r.Title), checkVersion(m, r.IfVersion)); err != nil {
			return err
		}
		draft, err := newDraft(cmp.Or(r.Title, m.Title), r.Text)
		if err != nil {
			return err
		}
		draft.Place = m.Place
		if other := sameAs(op.Tx, draft); other != nil && other.ID != m.ID {
			return fault.New(fault.Conflict,
				"That place already has such a %s: %s. Forget one of the two.", m.Kind, other.ID)
		}
		s.rewrite(op, m, draft)
		answer.Memory = shape(op, m)
		return nil
	})
}

func mayRevise(op *board.Op, m *Memory, title string) error {
	switch {
	case m.forgotten():
		return fault.New(fault.Conflict, "That memory has been forgotten. Save it as a new one.")
	case m.Kind == wire.KindNote:
		return fault.New(fault.Invalid, "A note is a log entry, and cannot be rewritten. Forget it, and add another.")
	case m.Kind == wire.KindFact && title != "":
		return fault.New(fault.Invalid, "A fact has no title. Save a new page instead.")
	case m.Kind == wire.KindFact && !mayForget(op, m):
		return fault.New(fault.Forbidden, "Only its author or an admin can rewrite a fact. Save your own beside it.")
	}
	return checkOpen(op, m.Place)
}

func mayForget(op *board.Op, m *Memory) bool {
	return m.Author == op.Caller.ActorID || op.Caller.Admin()
}

// Forget takes a memory's text and versions away, and records who did.
func (s *Service) Forget(ctx context.Context, c board.Caller, id string) (*wire.OneMemory, error) {
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, answer *wire.OneMemory) error {
		m, err := find(op, id)
		if err != nil {
			return err
		}
		if !mayForget(op, m) {
			return fault.New(fault.Forbidden,
				"Only its author, @%s, or an admin can forget a memory. Ask them.", op.Actor(m.Author).Handle)
		}
		if !m.forgotten() {
			erase(op, m)
			if m.Author != c.ActorID {
				op.Audit("memory.forgotten", m.ID)
			}
		}
		answer.Memory = shape(op, m)
		return nil
	})
}

func checkVersion(m *Memory, expected *int) error {
	switch {
	case expected == nil:
		return nil
	case *expected < 0:
		return fault.New(fault.Invalid, "ifVersion is the version that you read, or 0 for a new page.")
	case m == nil && *expected != 0:
		return fault.New(fault.StaleVersion, "No page there has that title now. To make one, leave ifVersion out.")
	case m != nil && m.Version != *expected:
		return fault.New(fault.StaleVersion,
			"The %s is at version %d, not %d. Recall it, merge your change, and save with ifVersion %[2]d.",
			m.Kind, m.Version, *expected)
	}
	return nil
}
