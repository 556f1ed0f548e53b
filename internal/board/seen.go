package board

import (
	"context"
	"slices"

	"aboard/internal/board/channel"
	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// Seen records that a person has had these messages before their eyes.
func (core *Core) Seen(ctx context.Context, c Caller, seen wire.Seen) (*wire.Done, error) {
	return perform(ctx, core, core.store.Try, c, people, func(o *op, _ *wire.Done) error {
		if len(seen.Seqs) == 0 || len(seen.Seqs) > maxPage {
			return fault.New(fault.Invalid, "seqs must list 1 to %d messages.", maxPage)
		}
		if seen.UpTo != 0 && !slices.Contains(seen.Seqs, seen.UpTo) {
			return fault.New(fault.Invalid, "upTo must be one of seqs.")
		}
		// A message that is not there, or not theirs to read, is passed over: a restore can take one from under a page.
		messages := slices.DeleteFunc(message.Among(o.board, slices.Clone(seen.Seqs)), func(m *message.Message) bool {
			return !o.viewer.Sees(o.channel(m.Channel)) || o.viewer.Watches(o.channel(m.Channel))
		})
		var seqs []int64
		for _, m := range messages {
			if seqs = append(seqs, m.Seq); m.Seq == seen.UpTo {
				o.markRead(m)
			}
		}
		words := o.box().Among(seqs)
		for _, w := range words {
			if w.Waits() {
				o.markMoved(w.Channel) // Its count changes, even if its read mark does not.
			}
		}
		o.box().Handle(words)
		o.markSeen(messages)
		return nil
	})
}

// markSeen moves the caller's read marks over these messages, and stops at the first unread one that is not among them.
func (o *op) markSeen(messages []*message.Message) {
	seen := map[int64]bool{}
	var channels []string
	for _, m := range messages {
		if seen[m.Seq] = true; !slices.Contains(channels, m.Channel) {
			channels = append(channels, m.Channel)
		}
	}
	for id, standing := range channel.Standings(o.tx, o.me.ID, channels) {
		var last *message.Message
		for _, m := range message.After(o.tx, id, standing.ReadSeq, len(messages)+usualInbox) {
			if !seen[m.Seq] && !m.Deleted() && (m.Author != o.me.ID || m.Via != "") {
				break
			}
			last = m
		}
		if last != nil {
			o.markRead(last)
		}
	}
}
