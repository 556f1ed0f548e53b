package board

import (
	"context"
	"slices"

	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/wire"
)

// Needs sums up what waits for a person across the board.
type Needs struct {
	// Count is their words and the open flags outside crew threads, each message once.
	Count int
	// Flags counts the open flags by the id of their channel.
	Flags map[string]int
	wire.Tail
}

// Needs counts what waits for a person.
func (core *Core) Needs(ctx context.Context, c Caller) (*Needs, error) {
	return look(ctx, core, c, people, func(o *op, needs *Needs) error {
		needs.Flags = map[string]int{}
		var theirs []int64
		for _, f := range message.Flags(o.board) {
			if ch := o.channel(f.Channel); o.viewer.Sees(ch) {
				if needs.Flags[ch.ID]++; !o.viewer.Watches(ch) {
					theirs = append(theirs, f.Seq)
				}
			}
		}
		both := slices.DeleteFunc(o.box().Among(theirs), func(w *inbox.Word) bool { return !w.Waits() })
		needs.Count = o.box().Waiting() + len(theirs) - len(both)
		return nil
	})
}

// Words gives the oldest messages that wait for a person, less those with an open flag. It handles none.
func (core *Core) Words(ctx context.Context, c Caller, limit int) (*wire.Messages, error) {
	return look(ctx, core, c, people, func(o *op, list *wire.Messages) error {
		var messages []*message.Message
		for after := int64(0); len(messages) <= limit; {
			words := o.box().Counting(after, limit+1)
			if len(words) == 0 {
				break
			}
			after = words[len(words)-1].Seq
			messages = append(messages, slices.DeleteFunc(o.messagesOf(words), func(m *message.Message) bool {
				return message.FlagOpen(o.board, m)
			})...)
		}
		list.Messages, list.More = o.shapeMessages(messages[:min(len(messages), limit)]), len(messages) > limit
		return nil
	})
}
