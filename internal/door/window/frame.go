package window

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aboard/internal/board"
	"aboard/internal/wire"
)

// mostRows is the most that one read returns.
const mostRows = 200

// frame is what surrounds every view.
type frame struct {
	reader
	Email  string
	Board  wire.Board
	Boards []wire.Board
	Paused *wire.Paused
	// Warnings are for an admin, about webhooks that keep failing.
	Warnings []wire.Warning

	Channels, Threads, CrewThreads []place
	Flags                          []wire.Message
	// Needs counts waiting words and open flags, each message once.
	Needs int
}

// reader is a person, and the crew as they see it.
type reader struct {
	Me     wire.Actor
	Admin  bool
	Actors []wire.Actor
}

// place is a channel or a thread in the sidebar.
type place struct {
	wire.Channel
	Path             string
	Current, Flagged bool
	// Peer is the other member of a person's own thread, if still active.
	Peer *wire.Actor
}

func loadReader(ctx context.Context, core *board.Core, c board.Caller) (reader, error) {
	crew, err := core.Actors(ctx, c)
	if err != nil {
		return reader{}, err
	}
	r := reader{Admin: c.Admin(), Actors: crew.Actors}
	if me := r.actor(c.Handle); me != nil {
		r.Me = *me
	}
	return r, nil
}

func loadFrame(ctx context.Context, core *board.Core, c board.Caller, current string) (*frame, error) {
	reader, err := loadReader(ctx, core, c)
	if err != nil {
		return nil, err
	}
	me, err := core.Whoami(ctx, c, false)
	if err != nil {
		return nil, err
	}
	boards, err := core.Boards(ctx, c)
	if err != nil {
		return nil, err
	}
	channels, err := core.Channels(ctx, c, false)
	if err != nil {
		return nil, err
	}
	flags, err := core.Flags(ctx, c, wire.FlagQuery{})
	if err != nil {
		return nil, err
	}
	paused, err := core.Paused(ctx, c)
	if err != nil {
		return nil, err
	}
	f := &frame{reader: reader, Email: me.Email, Board: me.Board, Boards: boards.Boards, Paused: paused, Flags: flags.Messages, Warnings: me.Warnings}
	f.Channels = f.places(channels.Channels, current)
	f.Threads = f.places(channels.Threads, current)
	f.CrewThreads = f.places(channels.CrewThreads, current)
	slices.SortStableFunc(f.Channels, func(a, b place) int { return cmp.Compare(rank(a.Channel), rank(b.Channel)) })

	var words []wire.Word
	if me.Waiting > 0 && len(f.Flags) > 0 {
		inbox, err := core.Inbox(ctx, c, wire.InboxQuery{Limit: new(mostRows)})
		if err != nil {
			return nil, err
		}
		words = inbox.Items
	}
	f.Needs = me.Waiting
	for _, flag := range f.Flags {
		if !isCrewThread(flag.Channel) && !slices.ContainsFunc(words, func(w wire.Word) bool { return w.Seq == flag.Seq }) {
			f.Needs++
		}
	}
	return f, nil
}

// rank puts the board's own two channels first, and muted ones last.
func rank(c wire.Channel) int {
	switch {
	case c.Name == general:
		return 0
	case c.Kind == allHands:
		return 1
	case c.Muted:
		return 3
	}
	return 2
}

func (f *frame) places(channels []wire.Channel, current string) []place {
	places := make([]place, len(channels))
	for i, c := range channels {
		places[i] = f.place(c)
		places[i].Current = current == c.ID || strings.EqualFold("/c/"+current, places[i].Path)
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.Name, b.Name) })
	return places
}

func (f *frame) place(c wire.Channel) place {
	p := place{Channel: c, Path: "/c/" + c.Name}
	p.Flagged = slices.ContainsFunc(f.Flags, func(m wire.Message) bool { return m.ChannelID == c.ID })
	if c.Kind == direct && !c.Ended {
		p.Peer = f.actor(c.Name[1:])
	}
	// A name that has been freed may come to mean another channel or thread.
	if c.ArchivedAt != nil || p.Ended {
		p.Path = "/c/" + c.ID
	}
	return p
}

// Listed reports whether the sidebar shows the place. An ended thread leaves it once it has been read.
func (p place) Listed() bool { return !p.Ended || p.Current || p.Flagged || p.Waiting > 0 }

// Ended lists the threads that have lost a member.
func (f *frame) Ended() []place {
	return slices.DeleteFunc(slices.Concat(f.Threads, f.CrewThreads), func(p place) bool { return !p.Ended })
}

func (r *reader) actor(handle string) *wire.Actor {
	for i := range r.Actors {
		if r.Actors[i].Handle == handle {
			return &r.Actors[i]
		}
	}
	return nil
}

// Agents lists the active agents, by handle.
func (r *reader) Agents() []wire.Actor { return r.ofKind("agent") }

// People lists the active people, by handle.
func (r *reader) People() []wire.Actor { return r.ofKind("person") }

func (r *reader) ofKind(kind string) []wire.Actor {
	actors := slices.DeleteFunc(slices.Clone(r.Actors), func(a wire.Actor) bool { return a.Kind != kind })
	slices.SortFunc(actors, func(a, b wire.Actor) int { return cmp.Compare(a.Handle, b.Handle) })
	return actors
}

// AtWork lists those who have a status line, and then the agents that are live without one.
func (r *reader) AtWork() []wire.Actor {
	var busy, listening []wire.Actor
	for _, a := range slices.Concat(r.Agents(), r.People()) {
		if slices.ContainsFunc(a.Hands, func(h wire.Hand) bool { return h.Status != nil }) {
			busy = append(busy, a)
		} else if a.Live && a.Kind == "agent" {
			listening = append(listening, a)
		}
	}
	return append(busy, listening...)
}
