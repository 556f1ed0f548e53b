package directory

import (
	"context"
	"slices"

	"aboard/internal/board"
	"aboard/internal/flags"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Overview is the board as one person finds it. An admin's has warnings.
type Overview struct {
	Email    string
	Board    wire.Board
	Boards   []wire.Board
	Actors   []wire.Actor
	Channels wire.Channels
	Pause    *wire.Paused
	// Needs counts the person's waiting words, the left tasks, and the open flags outside crew threads that wait for
	// them first, each message once.
	Needs int
	// Flags counts the open flags by the id of their channel.
	Flags map[string]int
	// Blocked is whether an open flag waits for this person first, and OthersFlags counts the rest.
	Blocked     bool
	OthersFlags int
	// Prompts that are due count in Needs too.
	Prompts Prompts
	wire.Tail
}

// Overview gives a person's overview.
func (s *Service) Overview(ctx context.Context, c board.Caller) (*Overview, error) {
	return board.Read(ctx, s.core, c, board.People, func(op *board.Op, o *Overview) error {
		*o = Overview{
			Email:    op.EmailOf(c.PersonID),
			Board:    wire.Board{ID: op.BoardID, Name: op.BoardName()},
			Boards:   listBoards(op),
			Actors:   listActors(op),
			Channels: listChannels(op, false),
			Pause:    op.Paused(),
			Flags:    map[string]int{},
		}
		if c.Admin() {
			warnAdmin(op)
		}
		var theirs []int64
		mine, others := flags.Split(op)
		o.Blocked, o.OthersFlags = len(mine) > 0, len(others)
		for _, f := range slices.Concat(mine, others) {
			o.Flags[f.Channel]++
		}
		for _, f := range mine {
			if !op.Viewer.Watches(op.Channel(f.Channel)) {
				theirs = append(theirs, f.Seq)
			}
		}
		for _, f := range op.Core.Features {
			if f.Needs != nil {
				theirs = append(theirs, f.Needs(op)...)
			}
		}
		theirs = slices.Compact(slices.Sorted(slices.Values(theirs)))
		both := slices.DeleteFunc(op.Inbox().Among(theirs), func(w *store.Word) bool { return !w.Waits() })
		o.Needs = op.Inbox().Waiting() + len(theirs) - len(both)
		o.addPrompts(op)
		return nil
	})
}

// Words gives the oldest messages that wait for a person, less those with an open flag. It handles none.
func (s *Service) Words(ctx context.Context, c board.Caller, limit int) (*wire.Messages, error) {
	return board.Read(ctx, s.core, c, board.People, func(op *board.Op, list *wire.Messages) error {
		var messages []*store.Message
		for after := int64(0); len(messages) <= limit; {
			words := op.Inbox().ListWaiting(after, limit+1)
			if len(words) == 0 {
				break
			}
			after = words[len(words)-1].Seq
			messages = append(messages, slices.DeleteFunc(op.MessagesOf(words), op.FlagOpen)...)
		}
		list.Messages = op.ShapeMessages(messages[:min(len(messages), limit)])
		list.More = len(messages) > limit
		return nil
	})
}

// CountPending counts, up to limit, the words past a seq that the hand's inbox would list. It changes nothing.
func (s *Service) CountPending(ctx context.Context, c board.Caller, after int64, limit int) (count int, err error) {
	err = s.core.View(ctx, c, board.Readers, func(op *board.Op) error {
		if after > op.Seq() {
			after = 0 // As the inbox does.
		}
		count = len(op.Inbox().ListPending(after, limit))
		return nil
	})
	return count, err
}
