package board

import (
	"context"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/board/channel"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/memory"
	"aboard/internal/wire"
)

// Remember saves a fact unless its place knows it, or saves a page over any with its title.
func (core *Core) Remember(ctx context.Context, c Caller, r wire.Remember) (*wire.Remembered, error) {
	if err := posters(c); err != nil {
		return nil, err
	}
	draft, err := memory.Draft(r.Title, r.Text)
	if err != nil {
		return nil, err
	}
	return act(ctx, core, c, posters, func(o *op, answer *wire.Remembered) (err error) {
		m := new(*draft)
		if m.Place, err = o.keepingPlace(r); err != nil {
			return err
		}
		known := memory.Like(o.tx, m)
		if m.Kind == wire.KindFact && r.IfVersion != nil {
			return fault.New(fault.Invalid, "ifVersion is for a page, or for rewriting a fact by its id. A new fact has none.")
		}
		if err := checkVersion(known, r.IfVersion); err != nil {
			return err
		}
		switch {
		case known == nil:
			m.Author, known, answer.Created = o.me.ID, m, true
			o.addMemory(m)
		case m.Kind == wire.KindPage:
			o.rewrite(known, m)
		}
		answer.Memory = o.shapeMemory(known)
		return nil
	})
}

// Revise rewrites a memory where it is: a page for anyone who can see it, and a fact for whoever could forget it.
func (core *Core) Revise(ctx context.Context, c Caller, id string, r wire.Revise) (*wire.OneMemory, error) {
	return act(ctx, core, c, posters, func(o *op, answer *wire.OneMemory) error {
		m, err := o.findMemory(id)
		if err != nil {
			return err
		}
		if err := o.mayRevise(m, r); err != nil {
			return err
		}
		title := r.Title
		if title == "" {
			title = m.Title
		}
		to, err := memory.Draft(title, r.Text)
		if err != nil {
			return err
		}
		to.Place = m.Place
		if other := memory.Like(o.tx, to); other != nil && other.ID != m.ID {
			return fault.New(fault.Conflict, "That place already has such a %s: %s. Forget one of the two.", m.Kind, other.ID)
		}
		o.rewrite(m, to)
		answer.Memory = o.shapeMemory(m)
		return nil
	})
}

func (o *op) mayRevise(m *memory.Memory, r wire.Revise) error {
	switch {
	case m.Forgotten():
		return fault.New(fault.Conflict, "That memory has been forgotten. Save it as a new one.")
	case m.Kind == wire.KindNote:
		return fault.New(fault.Invalid, "A note is a log entry, and cannot be rewritten. Forget it, and add another.")
	case m.Kind == wire.KindFact && r.Title != "":
		return fault.New(fault.Invalid, "A fact has no title. Save a new page instead.")
	case m.Kind == wire.KindFact && m.Author != o.me.ID && !o.caller.admin:
		return fault.New(fault.Forbidden, "Only its author or an admin can rewrite a fact. Save your own beside it.")
	case m.Place.Scope == wire.ScopeChannel && o.channel(m.Place.ID).Archived():
		return errArchived(o.channel(m.Place.ID))
	}
	return checkVersion(m, r.IfVersion)
}

// Forget takes a memory's text and versions away, and records who did.
func (core *Core) Forget(ctx context.Context, c Caller, id string) (*wire.OneMemory, error) {
	return act(ctx, core, c, posters, func(o *op, answer *wire.OneMemory) error {
		m, err := o.findMemory(id)
		if err != nil {
			return err
		}
		if m.Author != o.me.ID && !c.admin {
			return fault.New(fault.Forbidden, "Only its author, @%s, or an admin can forget a memory. Ask them.", o.actor(m.Author).Handle)
		}
		if !m.Forgotten() {
			memory.Forget(o.board, m, o.me.ID, o.now)
			o.edited()
			if m.Author != o.me.ID {
				o.audit("memory.forgotten", m.ID)
			}
		}
		answer.Memory = o.shapeMemory(m)
		return nil
	})
}

func (s *scene) addMemory(m *memory.Memory) {
	memory.Add(s.board, m, s.now)
	s.written(memory.Corpus(s.board.ID))
	s.edited()
}

// addNote adds a board-wide note in an actor's name. via is "" if the actor wrote it itself.
func (s *scene) addNote(author, via, text string, source *string, tags []string) (*memory.Memory, error) {
	m, err := memory.DraftNote(text, source, tags)
	if err != nil {
		return nil, err
	}
	m.Place, m.Author, m.Via = s.boardPlace(), author, via
	s.addMemory(m)
	return m, nil
}

// rewrite makes a new version, unless nothing would change.
func (o *op) rewrite(m, to *memory.Memory) {
	if m.Title != to.Title || m.Text != to.Text {
		memory.Rewrite(o.board, m, to, o.me.ID, o.now)
		o.written(memory.Corpus(o.board.ID))
		o.edited()
	}
}

func checkVersion(m *memory.Memory, expected *int) error {
	switch {
	case expected == nil:
		return nil
	case *expected < 0:
		return fault.New(fault.Invalid, "ifVersion is the version that you read, or 0 for a new page.")
	case m == nil && *expected != 0:
		return fault.New(fault.StaleVersion, "No page there has that title now. To make one, leave ifVersion out.")
	case m != nil && m.Version != *expected:
		return fault.New(fault.StaleVersion, "The %s is at version %d, not %d. Recall it, merge your change, and save with ifVersion %[2]d.",
			m.Kind, m.Version, *expected)
	}
	return nil
}

func (s *scene) boardPlace() memory.Place {
	return memory.Place{Scope: wire.ScopeBoard, ID: s.board.ID}
}

// keepingPlace returns where a new memory goes.
func (o *op) keepingPlace(r wire.Remember) (memory.Place, error) {
	switch {
	case r.Channel != "" && (r.Shelf || r.Owner != ""):
		return memory.Place{}, errTwoPlaces()
	case r.Owner != "":
		return o.shelfPlace(r.Owner)
	case r.Shelf:
		return o.shelfPlace(o.me.ID)
	case r.Channel == "":
		return o.boardPlace(), nil
	}
	place, err := o.channelPlace(r.Channel)
	if err == nil && o.channel(place.ID).Archived() {
		err = errArchived(o.channel(place.ID))
	}
	return place, err
}

func errTwoPlaces() error {
	return fault.New(fault.Invalid, "A memory is in one place. Name a channel or a shelf, not both.")
}

func (o *op) channelPlace(ref string) (place memory.Place, err error) {
	c, err := o.findChannel(ref)
	if err != nil {
		return place, err
	}
	if c.Kind != channel.Regular {
		return place, fault.New(fault.Invalid, "Direct threads and all-hands hold no memory. Use a regular channel, your shelf, or no place for the whole board.")
	}
	return memory.Place{Scope: wire.ScopeChannel, ID: c.ID}, nil
}

func (o *op) shelfPlace(ref string) (place memory.Place, err error) {
	owner, err := actor.Find(o.board, ref)
	if err != nil {
		return place, err
	}
	place = memory.Place{Scope: wire.ScopeShelf, ID: owner.ID}
	switch {
	case owner.Human():
		return place, fault.New(fault.Invalid, "Only agents have shelves. Name an agent's, or use the board or a channel.")
	case !o.knowsPlace(place):
		return place, fault.New(fault.NotFound, "An agent knows no shelf but its own.")
	}
	return place, nil
}

// knowsPlace is the one rule of who sees which memory: all of it, but that a shelf is for its agent and for people.
func (s *scene) knowsPlace(place memory.Place) bool {
	return place.Scope != wire.ScopeShelf || s.viewer.Human || place.ID == s.viewer.Actor
}

func (s *scene) findMemory(id string) (*memory.Memory, error) {
	if id = strings.ToLower(strings.TrimSpace(id)); handle.IsID(id) {
		if m := memory.Get(s.board, id); m != nil && s.knowsPlace(m.Place) {
			return m, nil
		}
	}
	return nil, fault.New(fault.NotFound, "There is no such memory. Name one by the id that recall gives.")
}
