// Package inbox has the operations by which a hand reads: its inbox, at once or by waiting, a page of a channel, and
// one message. What they show or handle, they record.
package inbox

import (
	"context"
	"slices"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	defaultInbox = 20
	maxWait      = 300 // seconds
)

// Service has the package's operations.
type Service struct{ core *board.Core }

// New returns the service.
func New(core *board.Core) *Service { return &Service{core} }

// inboxCall is a checked query.
type inboxCall struct {
	wire.InboxQuery
	limit int
}

// List lists the words that the hand has not handled, waiting for one if
// asked to. If ctx ends first it returns ctx's error, and has moved no cursor.
func (s *Service) List(ctx context.Context, c board.Caller, q wire.InboxQuery) (*wire.Inbox, error) {
	limit, err := input.PageSize(q.Limit, defaultInbox)
	call := inboxCall{q, limit}
	switch {
	case !(q.Wait >= 0 && q.Wait <= maxWait):
		return nil, fault.New(fault.Invalid, "wait must be from 0 to %d seconds.", maxWait)
	case q.After < 0:
		return nil, fault.New(fault.Invalid, "after must be a message's seq.")
	case q.Handled && q.Wait > 0:
		return nil, fault.New(fault.Invalid, "handled lists what is past, so it takes no wait.")
	case err != nil:
		return nil, err
	case q.Renew:
		if err := s.core.Renew(ctx, c); err != nil {
			return nil, err
		}
	}
	if q.Wait > 0 {
		return s.wait(ctx, c, call)
	}
	return board.Read(ctx, s.core, c, board.Readers, call.read)
}

// after gives the seq that the call goes on from. Words wait until they are handled, so 0 is always safe.
func (q inboxCall) after(op *board.Op) int64 {
	if warnIfPastEnd(op, q.After) {
		return 0
	}
	return q.After
}

func (q inboxCall) acks() bool { return q.Ack && !q.Handled }

func (q inboxCall) wantsSteps(op *board.Op) bool { return q.Steps && op.Caller.IsQuiet() }

// read answers from the snapshot unless that would show or handle a word. Then the
// list is made in the writer, so that two calls of one hand cannot both take a word.
func (q inboxCall) read(op *board.Op, answer *wire.Inbox) error {
	words, more := q.words(op)
	due := q.acks() && len(words) > 0 ||
		op.MarksAsShown() && slices.ContainsFunc(words, (*store.Word).Unshown) ||
		q.wantsSteps(op) && op.HoldNews().NeedsSaving()
	op.Deliver(due, func(op *board.Op) error {
		q.deliver(op, answer)
		return nil
	})
	if !due {
		q.fill(op, answer, words, more)
	}
	return nil
}

func (q inboxCall) words(op *board.Op) (words []*store.Word, more bool) {
	if q.Handled {
		words = op.Inbox().ListHandled(q.after(op), q.limit+1)
	} else {
		words = op.Inbox().ListPending(q.after(op), q.limit+1)
	}
	words, more = words[:min(len(words), q.limit)], len(words) > q.limit
	if q.Handled {
		slices.Reverse(words)
	}
	return words, more
}

func (q inboxCall) fill(op *board.Op, answer *wire.Inbox, words []*store.Word, more bool) []*store.Message {
	if q.wantsSteps(op) {
		answer.Steps = op.InboxSteps(q.after(op))
		op.WarnOfExpiry()
	}
	messages := op.MessagesOf(words)
	answer.Items, answer.More = make([]wire.Word, len(words)), more
	for i, m := range messages {
		answer.Items[i] = op.ShapeWord(words[i], m)
		if q.Notice {
			answer.Items[i].Notice = Notice(op.Tx, m, op.Caller.ActorID)
		}
	}
	return messages
}

func (q inboxCall) deliver(op *board.Op, answer *wire.Inbox) {
	if q.wantsSteps(op) {
		op.SaveHoldNews()
	}
	if q.acks() || op.MarksAsShown() {
		op.OpenInbox().CollectPage(q.limit)
	}
	words, more := q.words(op)
	if q.acks() {
		op.OpenInbox().Handle(words)
	} else if op.MarksAsShown() {
		op.OpenInbox().Show(words)
	}
	messages := q.fill(op, answer, words, more)
	if !q.acks() {
		return
	}
	newest := map[string]*store.Message{}
	for _, m := range messages {
		newest[m.Channel] = m
	}
	// An agent gets previews of what lies between its words, so its read mark can skip that. A person's cannot.
	for id, m := range newest {
		if op.Caller.Human() {
			op.ReadStateChanged(id)
		} else {
			markRead(op, m)
		}
	}
	if op.Caller.Human() {
		markSeen(op, messages)
	}
}
