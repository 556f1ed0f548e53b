package window

import (
	"context"
	"slices"

	"aboard/internal/board"
	"aboard/internal/wire"
)

// frame is what surrounds every view.
type frame struct {
	*reader
	Email  string
	Board  wire.Board
	Boards []wire.Board
	Paused *wire.Paused
	// Warnings are for an admin, about webhooks that keep failing.
	Warnings []wire.Warning

	Channels, Threads, CrewThreads []place
	// Needs counts waiting words and open flags, each message once.
	Needs int
	// Flags counts the open flags by the id of their channel.
	Flags map[string]int
}

// reader is a person, and the crew as they see it.
type reader struct {
	Me    wire.Actor
	Admin bool
	// These are the active actors, by handle.
	Actors, Agents, People []wire.Actor

	named map[string]*wire.Actor
}

func newReader(handle string, admin bool, actors []wire.Actor) *reader {
	r := &reader{Admin: admin, Actors: actors, named: map[string]*wire.Actor{}}
	for i, a := range actors {
		if r.named[a.Handle] = &actors[i]; a.Kind == "agent" {
			r.Agents = append(r.Agents, a)
		} else {
			r.People = append(r.People, a)
		}
	}
	if me := r.named[handle]; me != nil {
		r.Me = *me
	}
	return r
}

func loadReader(ctx context.Context, core *board.Core, c board.Caller) (*reader, error) {
	crew, err := core.Actors(ctx, c)
	if err != nil {
		return nil, err
	}
	return newReader(c.Handle, c.Admin(), crew.Actors), nil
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
	needs, err := core.Needs(ctx, c)
	if err != nil {
		return nil, err
	}
	paused, err := core.Paused(ctx, c)
	if err != nil {
		return nil, err
	}
	f := &frame{
		reader: reader, Email: me.Email, Board: me.Board, Boards: boards.Boards, Paused: paused, Warnings: me.Warnings,
		Needs: needs.Count, Flags: needs.Flags,
	}
	f.Channels = f.places(channels.Channels, current)
	f.Threads = f.places(channels.Threads, current)
	f.CrewThreads = f.places(channels.CrewThreads, current)
	slices.SortStableFunc(f.Channels, func(a, b place) int { return rank(a.Channel) - rank(b.Channel) })
	return f, nil
}

// PausedByAgent reports whether the board's pause is one that any agent can end.
func (f *frame) PausedByAgent() bool {
	if f.Paused == nil {
		return false
	}
	by := f.named[f.Paused.By]
	return by == nil || by.Kind == "agent"
}

// AtWork lists those who have a status line, and then the agents that are live without one.
func (r *reader) AtWork() []wire.Actor {
	var busy, listening []wire.Actor
	for _, a := range slices.Concat(r.Agents, r.People) {
		if slices.ContainsFunc(a.Hands, func(h wire.Hand) bool { return h.Status != nil }) {
			busy = append(busy, a)
		} else if a.Live && a.Kind == "agent" {
			listening = append(listening, a)
		}
	}
	return append(busy, listening...)
}
