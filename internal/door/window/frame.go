package window

import (
	"context"
	"slices"

	"aboard/internal/board"
	"aboard/internal/directory"
	"aboard/internal/door"
	"aboard/internal/wire"
)

// frame is the data of the layout around every view.
type frame struct {
	*reader
	Email  string
	Board  wire.Board
	Boards []wire.Board
	Paused *wire.Paused
	// Warnings are for an admin, about webhooks that keep failing.
	Warnings []wire.Warning

	Channels, Threads, CrewThreads []channelItem
	// Needs counts waiting words and open flags, each message once.
	Needs int
	// Flags counts the open flags by the id of their channel.
	Flags map[string]int
	// Blocked is whether an open flag waits for this person first, and OthersFlags counts the rest.
	Blocked     bool
	OthersFlags int
	// Prompts are the hands that wait for the person in a terminal.
	Prompts directory.Prompts
}

// reader is the signed-in person and the actors that they see.
type reader struct {
	Me    wire.Actor
	Admin bool
	// These are the active actors, by handle.
	Actors, Agents, People []wire.Actor

	named   map[string]*wire.Actor
	boardID string
}

func newReader(handle string, admin bool, actors []wire.Actor) *reader {
	r := &reader{Admin: admin, Actors: actors, named: map[string]*wire.Actor{}}
	for i, a := range actors {
		r.named[a.Handle] = &actors[i]
		if a.Kind == "agent" {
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

func loadReader(ctx context.Context, services *door.Services, c board.Caller) (*reader, error) {
	crew, err := services.Directory.Actors(ctx, c)
	if err != nil {
		return nil, err
	}
	r := newReader(c.Handle, c.Admin(), crew.Actors)
	r.boardID = c.BoardID
	return r, nil
}

func loadFrame(ctx context.Context, services *door.Services, c board.Caller, current string) (*frame, error) {
	o, err := services.Directory.Overview(ctx, c)
	if err != nil {
		return nil, err
	}
	channels := o.Channels
	f := &frame{
		reader: newReader(c.Handle, c.Admin(), o.Actors), Email: o.Email, Board: o.Board, Boards: o.Boards,
		Paused: o.Pause, Warnings: o.Warnings, Needs: o.Needs, Flags: o.Flags,
		Blocked: o.Blocked, OthersFlags: o.OthersFlags,
	}
	f.boardID, f.Prompts = c.BoardID, o.Prompts
	f.Channels = f.channelItems(channels.Channels, current)
	f.Threads = f.channelItems(channels.Threads, current)
	f.CrewThreads = f.channelItems(channels.CrewThreads, current)
	slices.SortStableFunc(f.Channels, func(a, b channelItem) int { return rank(a.Channel) - rank(b.Channel) })
	return f, nil
}

// PausedByAgent reports whether the board's pause is one that any agent can end.
func (f *frame) PausedByAgent() bool { return f.Paused != nil && !f.Paused.ByPerson }

// AtWork lists those who have a status line, and then the agents without one that are live, active or on call.
func (r *reader) AtWork() []wire.Actor {
	var busy, listening []wire.Actor
	for _, a := range slices.Concat(r.Agents, r.People) {
		if slices.ContainsFunc(a.Hands, func(h wire.Hand) bool { return h.Status != nil }) {
			busy = append(busy, a)
		} else if a.Kind == "agent" && (a.Live || doing(a) != "") {
			listening = append(listening, a)
		}
	}
	return append(busy, listening...)
}
