package board

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	defaultInbox = 20
	maxWait      = 300 // seconds
	noticeLength = 800
)

// inboxCall is a checked query.
type inboxCall struct {
	wire.InboxQuery
	limit int
}

// Inbox lists the words that the hand has not handled, waiting for one if
// asked to. If ctx ends first it returns ctx's error, and has moved no cursor.
func (core *Core) Inbox(ctx context.Context, c Caller, q wire.InboxQuery) (*wire.Inbox, error) {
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
		if err := core.renew(ctx, c); err != nil {
			return nil, err
		}
	}
	if q.Wait > 0 {
		return core.wait(ctx, c, call)
	}
	return Read(ctx, core, c, Readers, call.read)
}

// after gives the seq that the call goes on from. Words wait until they are handled, so 0 is always safe.
func (q inboxCall) after(op *Op) int64 {
	if op.warnIfPastEnd(q.After) {
		return 0
	}
	return q.After
}

func (q inboxCall) acks() bool { return q.Ack && !q.Handled }

func (q inboxCall) wantsSteps(op *Op) bool { return q.Steps && op.Caller.quiet }

// read answers from the snapshot unless that would show or handle a word. Then the
// list is made in the writer, so that two calls of one hand cannot both take a word.
func (q inboxCall) read(op *Op, answer *wire.Inbox) error {
	words, more := q.words(op)
	due := q.acks() && len(words) > 0 ||
		op.marksAsShown() && slices.ContainsFunc(words, (*store.Word).Unshown) ||
		q.wantsSteps(op) && op.holdNews().needsSaving()
	op.Deliver(due, func(op *Op) error {
		q.deliver(op, answer)
		return nil
	})
	if !due {
		q.fill(op, answer, words, more)
	}
	return nil
}

func (q inboxCall) words(op *Op) (words []*store.Word, more bool) {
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

func (q inboxCall) fill(op *Op, answer *wire.Inbox, words []*store.Word, more bool) []*store.Message {
	if q.wantsSteps(op) {
		answer.Steps = op.InboxSteps(q.after(op))
		op.warnOfExpiry()
	}
	messages := op.MessagesOf(words)
	answer.Items, answer.More = make([]wire.Word, len(words)), more
	for i, m := range messages {
		answer.Items[i] = op.shapeWord(words[i], m)
		if q.Notice {
			answer.Items[i].Notice = op.Notice(m, op.Caller.ActorID)
		}
	}
	return messages
}

func (q inboxCall) deliver(op *Op, answer *wire.Inbox) {
	if q.wantsSteps(op) {
		op.saveHoldNews()
	}
	words, more := q.words(op)
	if q.acks() {
		op.OpenInbox().Handle(words)
	} else if op.marksAsShown() {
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
			op.markRead(m)
		}
	}
	if op.Caller.Human() {
		op.markSeen(messages)
	}
}

// quoteLines covers all the ways in which a body could start a line of its own in a notice.
var quoteLines = strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ", "\v", "\n> ", "\f", "\n> ",
	"\u0085", "\n> ", "\u2028", "\n> ", "\u2029", "\n> ")

// Notice gives a word as a text that stands alone: where it came from, who really
// wrote it, and how to reply. The body is quoted, so it cannot pass for the rest.
func (tx *Tx) Notice(m *store.Message, to string) string {
	c := tx.Channel(m.Channel)
	who, where := "an agent", "#"+c.Name
	if tx.byPerson(m) {
		who = "a person"
	}
	if m.Via != "" {
		who += ", via " + m.Via
	}
	if c.Direct() {
		where = "your direct thread"
	}
	reply := fmt.Sprintf(`/v1/channels/%s/messages with {"body": "…", "replyTo": %d}`, tx.Named(c).NameFor(to), m.Seq)
	if c.Name == store.General {
		reply = fmt.Sprintf(`/api/v1/agent/boards/%s/memory with {"content": "…", "tags": ["chat"]}`, tx.BoardID)
	}
	return fmt.Sprintf("Board: %s\nFrom: @%s (%s), in %s\n\n> %s\n\nTo reply, POST %s%s", tx.BoardName(),
		tx.Actor(m.Author).Handle, who, where, quoteLines.Replace(shorten(m.Body, noticeLength)), tx.Core.URL, reply)
}

// shorten cuts a text to at most so many characters, and shows where it did.
func shorten(text string, length int) string {
	if characters := []rune(text); len(characters) > length {
		return string(characters[:length-1]) + "…"
	}
	return text
}
