package board

import (
	"context"
	"math"
	"slices"
	"strings"

	"aboard/internal/board/channel"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

const usualPage = 50

// Position says which page of a channel to read. With no seq it is the newest.
type Position struct {
	Before, After, Around *int64
	Limit                 *int
}

func (p Position) check() (limit int, newest bool, err error) {
	given := 0
	for _, seq := range []*int64{p.Before, p.After, p.Around} {
		if seq == nil {
			continue
		}
		if given++; given > 1 || *seq < 0 {
			return 0, false, fault.New(fault.Invalid, "Give at most one of before, after and around, as a message's seq.")
		}
	}
	limit, err = pageSize(p.Limit, usualPage)
	return limit, given == 0, err
}

// Read gives a page of a channel. Reading the newest page handles the words
// on it and those shown before, and moves the actor's read mark.
func (core *Core) Read(ctx context.Context, c Caller, ref string, at Position) (*wire.Page, error) {
	return look(ctx, core, c, readers, func(o *op, page *wire.Page) error {
		limit, newest, err := at.check()
		if err != nil {
			return err
		}
		ch, err := o.readChannel(ref)
		if err != nil {
			return err
		}
		if at.After != nil {
			o.warnIfPastEnd(*at.After)
		}
		var messages []*message.Message
		messages, page.More = o.page(ch.ID, at, limit)
		o.carry(messages)
		if newest && o.heeded() && len(messages) > 0 && !o.viewer.Watches(ch) {
			o.box().Handle(o.box().ShownIn(ch.ID))
			o.markRead(messages[len(messages)-1])
		}
		page.Messages = o.shapeMessages(messages)
		return nil
	})
}

func (s *scene) page(id string, at Position, limit int) (messages []*message.Message, more bool) {
	before := int64(math.MaxInt64)
	switch {
	case at.After != nil:
		messages = message.After(s.tx, id, *at.After, limit+1)
		return messages[:min(len(messages), limit)], len(messages) > limit
	case at.Before != nil:
		before = *at.Before
	case at.Around != nil:
		// The message is in the middle, unless the channel begins or ends too near it.
		older := message.Before(s.tx, id, *at.Around, limit+1)
		newer := message.After(s.tx, id, *at.Around-1, limit-min(len(older), limit/2))
		messages = slices.Concat(older, newer)
		return messages[max(0, len(messages)-limit):], len(messages) > limit
	}
	messages = message.Before(s.tx, id, before, limit+1)
	return messages[max(0, len(messages)-limit):], len(messages) > limit
}

func (o *op) markRead(m *message.Message) {
	if channel.MarkRead(o.tx, o.me.ID, m.Channel, m.Seq, m.N) {
		o.markMoved(m.Channel)
	}
}

// markMoved tells the actor's own streams, if it has any, that its standing in a channel has changed.
func (o *op) markMoved(id string) {
	if o.crowd().Live(o.me.ID) {
		o.signal(markMoved, o.me.ID, id)
	}
}

// Message gives one message, and how far it got with each actor that it addressed.
func (core *Core) Message(ctx context.Context, c Caller, ref string) (*wire.Receipts, error) {
	return look(ctx, core, c, readers, func(o *op, answer *wire.Receipts) error {
		m, err := o.findMessage(ref)
		if err != nil {
			return err
		}
		if err := o.maySee(o.channel(m.Channel)); err != nil {
			return err
		}
		o.carry([]*message.Message{m})
		answer.Message, answer.Receipts = o.shapeMessage(m), []wire.Receipt{}
		for _, w := range inbox.Of(o.board, m.Seq) {
			answer.Receipts = append(answer.Receipts, wire.Receipt{Handle: o.actor(w.Actor).Handle, State: w.State()})
		}
		slices.SortFunc(answer.Receipts, func(a, b wire.Receipt) int { return strings.Compare(a.Handle, b.Handle) })
		return nil
	})
}
