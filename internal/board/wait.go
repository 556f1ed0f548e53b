package board

import (
	"cmp"
	"context"
	"slices"
	"time"

	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/presence"
	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

const (
	usualInbox = 20
	maxWait    = 300 // seconds
	// siblingsTurn is how long a word that is aimed at one hand ends no other hand's wait.
	siblingsTurn = 5 * time.Minute
	// slowPoll stands behind other nodes' signals.
	slowPoll = 10 * time.Second
)

func checkInbox(q wire.InboxQuery) (limit int, err error) {
	switch {
	case !(q.Wait >= 0 && q.Wait <= maxWait):
		return 0, fault.New(fault.Invalid, "wait must be from 0 to %d seconds.", maxWait)
	case q.After < 0:
		return 0, fault.New(fault.Invalid, "after must be a message's seq.")
	case q.Handled && q.Wait > 0:
		return 0, fault.New(fault.Invalid, "handled lists what is past, so it takes no wait.")
	}
	return pageSize(q.Limit, usualInbox)
}

// Inbox lists the words that the hand has not handled, waiting for one if
// asked to. If ctx ends first it returns ctx's error, and has moved no cursor.
func (core *Core) Inbox(ctx context.Context, c Caller, q wire.InboxQuery) (*wire.Inbox, error) {
	limit, err := checkInbox(q)
	if err != nil {
		return nil, err
	}
	list := func(o *op, answer *wire.Inbox) error { return o.listInbox(q, limit, answer) }
	if q.Wait == 0 && q.Ack {
		return perform(ctx, core, core.store.Try, c, readers, list)
	}
	if q.Wait == 0 {
		return look(ctx, core, c, readers, list)
	}
	topic := signal{kind: wordsChanged, board: c.BoardID, actor: c.ActorID}.String()
	w := &wait{core: core, bell: core.hub.Listen(append(c.access(), topic)...), deadline: time.Now().Add(time.Duration(q.Wait * float64(time.Second)))}
	defer w.bell.Close()
	for run := core.store.Try; ; run, c.lingering = w.next, true {
		var elsewhere int
		answer, err := perform(ctx, core, run, c, readers, func(o *op, answer *wire.Inbox) error {
			answer.Ended, w.poll = o.endsWait(q)
			answer.Ended = cmp.Or(answer.Ended, w.ending)
			if answer.Ended != "" {
				return list(o, answer)
			}
			o.unanswered, elsewhere = true, o.crowd().Elsewhere(c.ActorID)
			return nil
		})
		if err != nil || answer.Ended != "" {
			return answer, err
		}
		if !c.lingering {
			leave, err := core.listen(ctx, c, &presence.Listener{}, elsewhere)
			if err != nil {
				return nil, err
			}
			defer leave()
		}
	}
}

// wait is an inbox call between its looks.
type wait struct {
	core     *Core
	bell     *pubsub.Bell
	deadline time.Time
	poll     time.Duration // if not 0, time alone may end it after this long
	ending   string        // if set, why it ends with the next look, whatever that finds
}

// next runs a look when there is reason for one.
func (w *wait) next(ctx context.Context, board string, look func(*db.Tx) error) error {
	store := w.core.store
	var poll <-chan time.Time
	if w.poll > 0 {
		poll = time.After(min(w.poll, slowPoll))
	} else if store.Shared() {
		poll = time.After(slowPoll)
	}
	rung, ending := false, ""
	select {
	case <-w.bell.C:
		rung = true
	case <-poll:
	case <-time.After(time.Until(w.deadline)):
		ending = wire.EndedTimeout
	case <-w.core.draining:
		ending = wire.EndedRestart
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if w.ending = ending; rung {
		return store.Write(ctx, board, look) // There is nearly always a word to collect, so a read would be wasted.
	}
	return store.Try(ctx, board, look)
}

// endsWait says why this hand's wait ends now, or else how soon time alone may end it.
func (o *op) endsWait(q wire.InboxQuery) (ended string, poll time.Duration) {
	after := o.position(q.After)
	ready, aimed := o.wordWaits(after)
	if ready {
		return wire.EndedWord, 0
	}
	var news holdNews
	switch {
	case o.caller.quiet && q.Steps:
		news = o.peekHolds(after)
	case !o.caller.quiet && !o.me.Human(): // A person's answer has no steps.
		news = o.holdNews()
	}
	switch {
	case news.steps != nil:
		return wire.EndedStep, 0
	case aimed:
		return "", time.Second
	case news.next != 0:
		return "", time.Duration(news.next-o.now) * time.Microsecond
	}
	return "", 0
}

// wordWaits reports whether a word is due for this hand, or else whether one is still left to the sibling that it names.
func (o *op) wordWaits(after int64) (ready, aimed bool) {
	for {
		words := o.box().Counting(after, usualInbox)
		for _, w := range words {
			if !o.forSibling(w) || !o.recent(message.Get(o.board, w.Seq)) {
				return true, false
			}
			after, aimed = w.Seq, true
		}
		if len(words) < usualInbox {
			return false, aimed
		}
	}
}

// recent reports whether a word that names a hand is still left to that hand.
func (s *scene) recent(m *message.Message) bool {
	return (time.Duration(s.now-m.CreatedAt) * time.Microsecond).Abs() < siblingsTurn-time.Millisecond
}

// position gives the seq that an inbox call goes on from. Words wait until they are handled, so 0 is safe.
func (o *op) position(after int64) int64 {
	if o.warnIfPastEnd(after) {
		return 0
	}
	return after
}

func (o *op) listInbox(q wire.InboxQuery, limit int, list *wire.Inbox) error {
	q.After = o.position(q.After)
	if q.Steps && o.caller.quiet {
		list.Steps = o.peekHolds(q.After).steps
		o.warnOfExpiry()
	}
	var words []*inbox.Word
	if q.Handled {
		words = o.box().Handled(q.After, limit+1)
	} else {
		words = o.box().Pending(q.After, limit+1)
	}
	words, list.More = words[:min(len(words), limit)], len(words) > limit
	if q.Handled {
		slices.Reverse(words)
	}
	ack := q.Ack && !q.Handled
	if ack {
		o.box().Handle(words)
	} else if o.heeded() {
		o.box().Show(words)
	}
	list.Items = make([]wire.Word, len(words))
	messages, newest := o.messagesOf(words), map[string]*message.Message{}
	for i, m := range messages {
		list.Items[i], newest[m.Channel] = o.shapeWord(words[i], m), m
		if q.Notice {
			list.Items[i].Notice = o.notice(m, o.me.ID)
		}
	}
	if !ack {
		return nil
	}
	for id, m := range newest {
		if o.me.Human() {
			o.markMoved(id)
		} else {
			o.markRead(m)
		}
	}
	if o.me.Human() {
		o.markSeen(messages) // An agent is told in passing what lies between its words, and a person is not.
	}
	return nil
}
