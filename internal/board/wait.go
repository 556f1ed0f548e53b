package board

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"aboard/internal/fault"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// reservedFor is how long a word that is aimed at one hand ends no other hand's wait.
	reservedFor = 5 * time.Minute
	// maxPoll bounds a sleep until an expiry, since the clock can be set meanwhile.
	maxPoll      = 10 * time.Second
	maxListeners = 64 // open streams and waits, for each actor
)

var errKeepWaiting = errors.New("nothing ends the wait yet")

// waitCall is an inbox call that waits.
type waitCall struct {
	inboxCall
	ending string // if set, why it ends at the next check, whatever that finds

	// What the last check found.
	poll      time.Duration // time alone may end the wait after this long
	stale     bool          // the hand has something to save first
	elsewhere int           // the actor's listeners on other nodes
}

func (core *Core) wait(ctx context.Context, c Caller, q inboxCall) (*wire.Inbox, error) {
	newWord := pubsub.Signal{Kind: pubsub.InboxChanged, Board: c.BoardID, Actor: c.ActorID}
	toGroup := pubsub.Signal{Kind: pubsub.InboxChanged, Board: c.BoardID}
	sub := core.Store.Bus.Subscribe(append(c.Revocations(), newWord, toGroup)...)
	defer sub.Close()
	w, deadline := &waitCall{inboxCall: q}, time.Now().Add(time.Duration(q.Wait*float64(time.Second)))
	for {
		answer, err := Read(ctx, core, c, Readers, w.read)
		if !errors.Is(err, errKeepWaiting) {
			return answer, err
		}
		if w.stale {
			if err := core.Update(ctx, c, Readers, w.save); err != nil {
				return nil, err
			}
			sub.Wake()
		}
		if !c.waiting {
			leave, err := core.Listen(ctx, c, store.Listener{}, w.elsewhere)
			if err != nil {
				return nil, err
			}
			defer leave()
			c.waiting = true
		}
		if !core.Draining() && !sub.Wait(ctx, min(w.poll, time.Until(deadline))) {
			return nil, ctx.Err()
		}
		if core.Draining() {
			w.ending = wire.EndedRestart
		} else if !time.Now().Before(deadline) {
			w.ending = wire.EndedTimeout
		}
	}
}

func (w *waitCall) read(op *Op, answer *wire.Inbox) error {
	w.stale = false
	if err := w.check(op, answer); err != nil {
		w.stale = op.unsavedHand != nil || op.Me().Pending || op.Inbox().Stale() || w.holdNews(op).changed
		w.elsewhere = op.Online().OnOtherNodes(op.Caller.ActorID)
		return err
	}
	// Another call of the hand may take the word before this one enters the writer.
	op.Deliver(false, func(op *Op) error {
		w.stale = true // If the wait goes on, this write is rolled back.
		return w.check(op, answer)
	})
	return w.inboxCall.read(op, answer)
}

func (w *waitCall) save(op *Op) error {
	op.OpenInbox()
	if w.holdNews(op).changed {
		op.saveHoldNews()
	}
	return nil
}

// carriesSteps reports whether the answer can have steps. A person's cannot.
func (w *waitCall) carriesSteps(op *Op) bool {
	return w.wantsSteps(op) || !op.Caller.quiet && !op.Caller.Human()
}

func (w *waitCall) holdNews(op *Op) holdNews {
	if w.carriesSteps(op) {
		return op.holdNews()
	}
	return holdNews{}
}

// check sets why the wait ends now, or else returns errKeepWaiting.
func (w *waitCall) check(op *Op, answer *wire.Inbox) error {
	after := w.after(op)
	ready, reserved := op.readyWord(after)
	news := w.holdNews(op)
	steps := news.steps
	if w.wantsSteps(op) {
		steps = op.InboxSteps(after)
	} else if w.carriesSteps(op) {
		steps = append(steps, op.wakingSteps(0)...)
	}
	answer.Ended, w.poll = "", pubsub.NoTimeout
	switch {
	// A task's word waits again when the task is ready, and the step is then the news.
	case ready != 0 && !slices.ContainsFunc(steps, func(s wire.Step) bool { return s.Task == ready }):
		answer.Ended = wire.EndedWord
	case len(steps) > 0:
		answer.Ended = wire.EndedStep
	case reserved:
		w.poll = time.Second // A word aimed at another hand is pending; poll until reservedFor passes.
	case news.nextExpiry != 0:
		w.poll = min(time.Duration(news.nextExpiry-op.Now)*time.Microsecond, maxPoll)
	}
	answer.Ended = cmp.Or(answer.Ended, w.ending)
	if answer.Ended == "" {
		return errKeepWaiting
	}
	return nil
}

// readyWord returns the seq of the first word that waits for this hand, or else whether one is reserved for a sibling.
func (op *Op) readyWord(after int64) (seq int64, reserved bool) {
	for {
		words := op.Inbox().ListWaiting(after, defaultInbox)
		for _, w := range words {
			if !op.LeftToSibling(w) {
				return w.Seq, false
			}
			after, reserved = w.Seq, true
		}
		if len(words) < defaultInbox {
			return 0, reserved
		}
	}
}

// isReserved reports whether a word that names a hand is new enough to be left to that hand.
func (tx *Tx) isReserved(m *store.Message) bool {
	return (time.Duration(tx.Now-m.CreatedAt) * time.Microsecond).Abs() < reservedFor-time.Millisecond
}

// Listen makes the caller live, as this listener, until leave is called.
// elsewhere is how many listeners its actor has on other nodes.
func (core *Core) Listen(ctx context.Context, c Caller, l store.Listener, elsewhere int) (leave func(), err error) {
	l.Actor, l.Hand = c.ActorID, c.HandID
	entered, err := core.Presence.Enter(ctx, c.BoardID, &l, maxListeners-elsewhere)
	if !entered {
		problem := fault.New(fault.RateLimited,
			"An actor can have %d streams and waits open at once. Close one first.", maxListeners)
		problem.RetryAfter = time.Second
		return nil, problem
	}
	leave = func() {
		core.Store.Touch(c.HandID) // A hand that listened until now is not idle.
		core.Presence.Leave(c.BoardID, &l)
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}
