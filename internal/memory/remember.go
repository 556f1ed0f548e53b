package memory

import (
	"cmp"
	"context"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// Remember saves a fact unless it is known, and gives those that it may replace. It saves a page over the one that
// has its title.
func (s *Service) Remember(ctx context.Context, c board.Caller, r wire.Remember) (*wire.Remembered, error) {
	if err := board.Posters(c); err != nil {
		return nil, err
	}
	draft, err := newDraft(r.Title, r.Text)
	if err != nil {
		return nil, err
	}
	var alike []wire.Memory
	if draft.Kind == wire.KindFact {
		// The search is done first, so that it does not hold up the writer.
		if alike, err = s.Similar(ctx, c, draft.Text); err != nil {
			return nil, err
		}
	}
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, answer *wire.Remembered) error {
		place, err := placeFor(op, r)
		if err != nil {
			return err
		}
		m := draft.by(op, place)
		if m.Kind == wire.KindFact && r.IfVersion != nil {
			return fault.New(fault.Invalid,
				"ifVersion is for a page, or for rewriting a fact by its id. A new fact has none.")
		}
		old := known(op.Tx, m, r.IfVersion != nil && *r.IfVersion > 0)
		if err := checkVersion(old, r.IfVersion); err != nil {
			return err
		}
		switch {
		case old == nil:
			s.insert(op.Tx, m)
			answer.Created = true
		case m.Kind == wire.KindPage:
			if err := mayRevise(op, old, m.Title); err != nil {
				return err
			}
			s.rewrite(op, old, m)
		}
		answer.Memory, answer.Similar = shape(op, cmp.Or(old, m)), alike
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
	m.Place, m.Author, m.Project, m.Via = boardPlace(tx), author, tx.Actor(author).Project, via
	s.insert(tx, m)
	return m
}

// Revise rewrites a memory where it is. It stays in its author's project.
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
		draft.Place, draft.Project, draft.source = m.Place, m.Project, m.source
		if other := known(op.Tx, draft, false); other != nil && other.ID != m.ID {
			return fault.New(fault.Conflict,
				"That place already has such a %s: %s. To keep only that one, forget %s.", m.Kind, other.ID, m.ID)
		}
		s.rewrite(op, m, draft)
		answer.Memory = shape(op, m)
		return nil
	})
}

// Forget takes a memory out of recall and the map, and records who did. Its author or an admin erases its text too.
func (s *Service) Forget(ctx context.Context, c board.Caller, id string) (*wire.OneMemory, error) {
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, answer *wire.OneMemory) error {
		m, err := find(op, id)
		if err != nil {
			return err
		}
		if err := mayForget(op, m); err != nil {
			return err
		}
		forget(op, m, mayErase(op, m))
		answer.Memory = shape(op, m)
		return nil
	})
}

// forget either erases a memory's versions, or keeps its text as the last of them.
func forget(op *board.Op, m *Memory, erase bool) {
	erased := erase && eraseVersions(op.Tx, m)
	if m.forgotten() && !erased {
		return
	}
	if !m.forgotten() {
		if !erase {
			keepVersion(op.Tx, m)
		}
		markForgotten(op, m)
	}
	if m.Author != op.Caller.ActorID {
		op.Audit("memory.forgotten", m.ID)
	}
	op.Edited()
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
