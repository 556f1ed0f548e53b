// Package directory lists who and what is on a board, and changes a channel's settings.
// Its Overview is all that the window shows around a page, from one snapshot.
package directory

import (
	"cmp"
	"context"
	"slices"

	"aboard/internal/board"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Service has the package's operations.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// Whoami tells a caller who it is, and gives an agent the map again if asked.
func (s *Service) Whoami(ctx context.Context, c board.Caller, withMap bool) (*wire.Whoami, error) {
	return board.Read(ctx, s.core, c, board.Anyone, func(op *board.Op, who *wire.Whoami) error {
		if withMap {
			op.AddMap()
		}
		who.Board, who.Scopes = wire.Board{ID: op.BoardID, Name: op.BoardName()}, c.Scopes.List()
		if c.Human() {
			who.Email = op.EmailOf(c.PersonID)
		}
		if c.Admin() {
			who.Scopes = append(who.Scopes, store.ScopeAdmin)
			warnAdmin(op)
		}
		describe := func(op *board.Op) error {
			who.Actor = op.ShapeActor(op.Me())
			who.Hand = wire.HandName{Name: op.HandName, Shared: c.SharesHand()}
			return nil
		}
		op.Deliver(false, describe) // A new hand's name is certain only once it is stored.
		return describe(op)
	})
}

func warnAdmin(op *board.Op) {
	for _, f := range op.Core.Features {
		if f.WarnAdmin != nil {
			f.WarnAdmin(op)
		}
	}
}

// Boards lists the boards that a person is on, their own first.
func (s *Service) Boards(ctx context.Context, c board.Caller) (*wire.Boards, error) {
	return board.Read(ctx, s.core, c, board.People, func(op *board.Op, list *wire.Boards) error {
		list.Boards = listBoards(op)
		return nil
	})
}

// BoardsOf lists the boards that any caller is on: an agent's one, or all of a person's. It tells no news.
func (s *Service) BoardsOf(ctx context.Context, c board.Caller) ([]wire.Board, error) {
	boards, err := board.Read(ctx, s.core, c.Quiet(), board.Anyone, func(op *board.Op, boards *[]wire.Board) error {
		*boards = listBoards(op)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return *boards, nil
}

func listBoards(op *board.Op) (boards []wire.Board) {
	if !op.Caller.Human() {
		return []wire.Board{{ID: op.BoardID, Name: op.BoardName()}}
	}
	for _, a := range op.ListActorsOf(op.Caller.PersonID) {
		boards = append(boards, wire.Board{ID: a.Board, Name: op.NameOfBoard(a.Board)})
	}
	return boards
}

// Actors lists the active people and agents, with their current hands.
func (s *Service) Actors(ctx context.Context, c board.Caller) (*wire.Actors, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, list *wire.Actors) error {
		list.Actors = listActors(op)
		carryStatuses(op, list.Actors)
		return nil
	})
}

func listActors(op *board.Op) []wire.Actor {
	return op.ShapeActors(op.ListActors(), op.ListBoardHands())
}

func carryStatuses(op *board.Op, actors []wire.Actor) {
	hands := map[string]bool{}
	for _, a := range actors {
		for _, h := range a.Hands {
			if h.Status != nil {
				hands[a.Handle+":"+h.Name] = true
			}
		}
	}
	op.CarryStatuses(hands)
}

// Retired lists the people and agents who have left, those who left last first.
func (s *Service) Retired(ctx context.Context, c board.Caller) (*wire.Actors, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, list *wire.Actors) error {
		gone := op.ListActorsEver(func(a store.Actor) bool { return !a.Active() && !a.Pending })
		slices.SortFunc(gone, func(a, b *store.Actor) int { return cmp.Compare(b.RetiredAt, a.RetiredAt) })
		list.Actors = op.ShapeActors(gone, nil)
		return nil
	})
}

// Directory gives the channels and the actors in one answer.
func (s *Service) Directory(ctx context.Context, c board.Caller) (*wire.Directory, error) {
	return s.Part(ctx, c, func(*wire.Directory) {})
}

// Part gives what cut leaves of the directory. The statuses that it takes out are still news.
func (s *Service) Part(ctx context.Context, c board.Caller, cut func(*wire.Directory)) (*wire.Directory, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, directory *wire.Directory) error {
		list := listChannels(op, false)
		directory.Channels, directory.Threads, directory.More = list.Channels, list.Threads, list.More
		directory.Actors = listActors(op)
		cut(directory)
		carryStatuses(op, directory.Actors)
		return nil
	})
}
