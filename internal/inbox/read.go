package inbox

import (
	"context"
	"math"
	"slices"
	"strings"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxReceipts bounds the receipts of one message in an answer.
const maxReceipts = 1000

// Position says which page of a channel to read. With no seq it is the newest.
type Position struct {
	Before, After, Around *int64
	Limit                 *int
}

func (p Position) check() (limit int, newest bool, err error) {
	given := slices.DeleteFunc([]*int64{p.Before, p.After, p.Around}, func(seq *int64) bool { return seq == nil })
	if len(given) > 1 || len(given) == 1 && *given[0] < 0 {
		return 0, false, fault.New(fault.Invalid, "Give at most one of before, after and around, as a message's seq.")
	}
	limit, err = input.PageSize(p.Limit, input.DefaultPage)
	return limit, len(given) == 0, err
}

// ReadChannel gives a page of a channel. Reading the newest page handles the words
// on it and those shown before, and moves the actor's read mark.
func (s *Service) ReadChannel(ctx context.Context, c board.Caller, ref string, at Position) (*wire.Page, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, page *wire.Page) error {
		limit, newest, err := at.check()
		if err != nil {
			return err
		}
		channel, err := op.FindReadable(ref)
		if err != nil {
			return err
		}
		if at.After != nil {
			warnIfPastEnd(op, *at.After)
		}
		messages, more := listPage(op.Tx, channel.ID, at, limit)
		page.Messages, page.More = op.ShapeMessages(messages), more
		op.Carry(messages...)
		if !newest || !op.MarksAsShown() || len(messages) == 0 || op.Viewer.Watches(channel) {
			return nil
		}
		last := messages[len(messages)-1]
		pending := !op.HasRead(c.ActorID, last) || op.Inbox().ListShown(channel.ID, last.Seq) != nil
		op.Deliver(pending, func(op *board.Op) error {
			op.OpenInbox().Handle(op.Inbox().ListShown(channel.ID, last.Seq))
			markRead(op, last)
			return nil
		})
		return nil
	})
}

func listPage(tx *board.Tx, channel string, at Position, limit int) (messages []*store.Message, more bool) {
	switch {
	case at.After != nil:
		messages = tx.ListMessagesAfter(channel, *at.After, limit+1)
		return messages[:min(len(messages), limit)], len(messages) > limit
	case at.Around != nil:
		// The message is in the middle, unless the channel begins or ends too near it.
		older := tx.ListMessagesBefore(channel, *at.Around, limit+1)
		newer := tx.ListMessagesAfter(channel, *at.Around-1, limit-min(len(older), limit/2))
		messages = slices.Concat(older, newer)
	case at.Before != nil:
		messages = tx.ListMessagesBefore(channel, *at.Before, limit+1)
	default:
		messages = tx.ListMessagesBefore(channel, math.MaxInt64, limit+1)
	}
	return messages[max(0, len(messages)-limit):], len(messages) > limit
}

// warnIfPastEnd checks a seq that the caller resumes from. One that the board
// has not given out is from another history of it, and would skip real messages.
func warnIfPastEnd(op *board.Op, after int64) bool {
	if after > op.Seq() {
		op.Warn(wire.WarnPastEnd, "after is %d, but this board has only reached %d. "+
			"It may have lost its latest writes, so forget that position.", after, op.StartSeq)
	}
	return after > op.Seq()
}

// Message gives one message, and how far it got with each actor that it addressed.
func (s *Service) Message(ctx context.Context, c board.Caller, ref string) (*wire.Receipts, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.Receipts) error {
		m, err := op.FindMessage(ref)
		if err != nil {
			return err
		}
		if err := op.MayRead(op.Channel(m.Channel)); err != nil {
			return err
		}
		answer.Message = op.ShapeMessage(m)
		op.Carry(m)
		listReceipts := func(op *board.Op) error {
			answer.Receipts = []wire.Receipt{}
			for _, w := range op.ListWords(m.Seq) {
				answer.Receipts = append(answer.Receipts,
					wire.Receipt{Handle: op.Actor(w.Actor).Handle, State: w.Receipt()})
			}
			slices.SortFunc(answer.Receipts, func(a, b wire.Receipt) int { return strings.Compare(a.Handle, b.Handle) })
			answer.More = nil
			if len(answer.Receipts) > maxReceipts {
				answer.More = map[string]int{}
				for _, left := range answer.Receipts[maxReceipts:] {
					answer.More[left.State]++
				}
				answer.Receipts = answer.Receipts[:maxReceipts]
			}
			return nil
		}
		op.Deliver(false, listReceipts) // Showing the message changes the caller's own receipt.
		return listReceipts(op)
	})
}

func markRead(op *board.Op, m *store.Message) {
	if op.MarkRead(op.Caller.ActorID, m) {
		op.ReadStateChanged(m.Channel)
	}
}

// Seen records that a person has had these messages on screen.
func (s *Service) Seen(ctx context.Context, c board.Caller, seen wire.Seen) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.People, func(op *board.Op, _ *wire.Done) error {
		if len(seen.Seqs) == 0 || len(seen.Seqs) > input.MaxPage {
			return fault.New(fault.Invalid, "seqs must list 1 to %d messages.", input.MaxPage)
		}
		if seen.UpTo != 0 && !slices.Contains(seen.Seqs, seen.UpTo) {
			return fault.New(fault.Invalid, "upTo must be one of seqs.")
		}
		// A message that is not there, or not theirs to read, is skipped: a restore can remove one that a page shows.
		messages := slices.DeleteFunc(op.ListMessages(seen.Seqs), func(m *store.Message) bool {
			return !op.Sees(m.Channel) || op.Viewer.Watches(op.Channel(m.Channel))
		})
		if i := slices.IndexFunc(messages, func(m *store.Message) bool { return m.Seq == seen.UpTo }); i >= 0 {
			markRead(op, messages[i])
		}
		words := op.OpenInbox().Among(store.MessageSeqs(messages))
		for _, w := range words {
			if w.Waits() {
				op.ReadStateChanged(w.Channel) // Its count changes, even if its read mark does not.
			}
		}
		op.OpenInbox().Handle(words)
		markSeen(op, messages)
		return nil
	})
}

// markSeen moves the caller's read marks over these messages, up to the first unread one that is not among them.
func markSeen(op *board.Op, messages []*store.Message) {
	seen, me := store.MessageSeqs(messages), op.Caller.ActorID
	var channels []string
	for _, m := range messages {
		channels = append(channels, m.Channel)
	}
	for id, read := range op.ReadStates(me, channels) {
		var last *store.Message
		for _, m := range op.ListMessagesAfter(id, read.ReadSeq, len(messages)+defaultInbox) {
			if !slices.Contains(seen, m.Seq) && !m.Deleted() && (m.Author != me || m.Via != "" && !m.Quiet) {
				break
			}
			last = m
		}
		if last != nil {
			markRead(op, last)
		}
	}
}
