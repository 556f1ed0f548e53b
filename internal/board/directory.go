package board

import (
	"cmp"
	"context"
	"slices"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/hand"
	"aboard/internal/board/ledger"
	"aboard/internal/wire"
)

// Whoami tells a caller who it is, and gives an agent the map again if asked.
func (core *Core) Whoami(ctx context.Context, c Caller, withMap bool) (*wire.Whoami, error) {
	return look(ctx, core, c, anyone, func(o *op, who *wire.Whoami) error {
		o.wantMap = withMap
		who.Actor, who.Hand = o.shapeActor(o.me), wire.HandName{Name: o.hand.Name, Shared: c.sharesHand()}
		who.Board, who.Scopes = wire.Board{ID: o.board.ID, Name: o.board.Name}, c.scopes.List()
		if c.Human() {
			who.Email = auth.EmailOf(o.tx, c.person)
		}
		if c.admin {
			who.Scopes = append(who.Scopes, auth.Admin)
			o.warnOfWebhooks()
		}
		return nil
	})
}

// Boards lists the boards that a person is on, their own first.
func (core *Core) Boards(ctx context.Context, c Caller) (*wire.Boards, error) {
	return look(ctx, core, c, people, func(o *op, list *wire.Boards) error {
		for _, a := range actor.Of(o.tx, c.person) {
			list.Boards = append(list.Boards, wire.Board{ID: a.Board, Name: ledger.NameOf(o.tx, a.Board)})
		}
		return nil
	})
}

// Actors lists the active people and agents, with their current hands.
func (core *Core) Actors(ctx context.Context, c Caller) (*wire.Actors, error) {
	return look(ctx, core, c, readers, func(o *op, list *wire.Actors) error {
		list.Actors = o.listActors()
		return nil
	})
}

// Retired lists the people and agents who have left, those who left last first.
func (core *Core) Retired(ctx context.Context, c Caller) (*wire.Actors, error) {
	return look(ctx, core, c, readers, func(o *op, list *wire.Actors) error {
		gone := slices.DeleteFunc(actor.Ever(o.board), func(a *actor.Actor) bool { return a.Active() || a.Pending })
		slices.SortFunc(gone, func(a, b *actor.Actor) int { return cmp.Compare(b.RetiredAt, a.RetiredAt) })
		list.Actors = o.shapeActors(gone, nil)
		return nil
	})
}

func (o *op) listActors() []wire.Actor {
	o.listed = true
	return o.shapeActors(actor.All(o.board), hand.All(o.board))
}

// Channels lists the channels and threads that the caller can read.
func (core *Core) Channels(ctx context.Context, c Caller, archived bool) (*wire.Channels, error) {
	return look(ctx, core, c, readers, func(o *op, list *wire.Channels) error {
		*list = o.listChannels(archived)
		return nil
	})
}

func (o *op) listChannels(archived bool) wire.Channels {
	list := wire.Channels{Channels: []wire.Channel{}, Threads: []wire.Channel{}}
	if o.viewer.Human {
		list.CrewThreads = []wire.Channel{}
	}
	waiting := o.box().WaitingIn()
	var ids []string
	for _, c := range channel.All(o.board) {
		if o.viewer.Sees(c) && (archived || !c.Archived()) {
			ids = append(ids, c.ID)
		}
	}
	standings := channel.Standings(o.tx, o.me.ID, ids)
	for _, id := range ids {
		c := o.channel(id)
		shape := o.place(c).shape(o.viewer, standings[id])
		shape.Waiting = waiting[id]
		switch {
		case o.viewer.Watches(c):
			list.CrewThreads = append(list.CrewThreads, shape)
		case c.Direct():
			list.Threads = append(list.Threads, shape)
		default:
			list.Channels = append(list.Channels, shape)
		}
	}
	return list
}

// Directory gives the channels and the actors in one answer.
func (core *Core) Directory(ctx context.Context, c Caller) (*wire.Directory, error) {
	return look(ctx, core, c, readers, func(o *op, directory *wire.Directory) error {
		list := o.listChannels(false)
		directory.Channels, directory.Threads, directory.Actors = list.Channels, list.Threads, o.listActors()
		return nil
	})
}
