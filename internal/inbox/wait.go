package inbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxPoll bounds a sleep until an expiry, since the clock can be set meanwhile.
const maxPoll = 10 * time.Second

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

func (s *Service) wait(ctx context.Context, c board.Caller, q inboxCall) (*wire.Inbox, error) {
	newWord := pubsub.Signal{Kind: pubsub.InboxChanged, Board: c.BoardID, Actor: c.ActorID}
	toGroup := pubsub.Signal{Kind: pubsub.InboxChanged, Board: c.BoardID}
	sub := s.core.Store.Bus.Subscribe(append(c.Revocations(), newWord, toGroup)...)
	defer sub.Close()
	w, deadline := &waitCall{inboxCall: q}, time.Now().Add(time.Duration(q.Wait*float64(time.Second)))
	for listening := false; ; {
		answer, err := board.Read(ctx, s.core, c, board.Readers, w.read)
		if !errors.Is(err, errKeepWaiting) {
			return answer, err
		}
		if w.stale {
			if err := s.core.Update(ctx, c, board.Readers, w.save); err != nil {
				return nil, err
			}
			sub.Wake()
		}
		if !listening {
			leave, err := s.core.Listen(ctx, c, store.Listener{}, w.elsewhere)
			if err != nil {
				return nil, err
			}
			defer leave()
			c, listening = c.Waiting(), true
		}
		if !s.core.Draining() && !sub.Wait(ctx, min(w.poll, time.Until(deadline))) {
			return nil, ctx.Err()
		}
		if s.core.Draining() {
			w.ending = wire.EndedRestart
		} else if !time.Now().Before(deadline) {
			w.ending = wire.EndedTimeout
		}
	}
}

func (w *waitCall) read(op *board.Op, answer *wire.Inbox) error {
	w.stale = false
	if err := w.check(op, answer); err != nil {
		w.stale = op.HandUnsaved() || op.Me().Pending || op.Inbox().Stale() || w.holdNews(op).Changed
		w.elsewhere = op.Online().OnOtherNodes(op.Caller.ActorID)
		return err
	}
	// Another call of the hand may take the word before this one enters the writer.
	op.Deliver(false, func(op *board.Op) error {
		w.stale = true // If the wait goes on, this write is rolled back.
		return w.check(op, answer)
	})
	return w.inboxCall.read(op, answer)
}

func (w *waitCall) save(op *board.Op) error {
	op.OpenInbox()
	if w.holdNews(op).Changed {
		op.SaveHoldNews()
	}
	return nil
}

// carriesSteps reports whether the answer can have steps. A person's cannot.
func (w *waitCall) carriesSteps(op *board.Op) bool {
	return w.wantsSteps(op) || !op.Caller.IsQuiet() && !op.Caller.Human()
}

func (w *waitCall) holdNews(op *board.Op) board.HoldNews {
	if w.carriesSteps(op) {
		return op.HoldNews()
	}
	return board.HoldNews{}
}

// check sets why the wait ends now, or else returns errKeepWaiting.
func (w *waitCall) check(op *board.Op, answer *wire.Inbox) error {
	after := w.after(op)
	ready, reserved := readyWord(op, after)
	news := w.holdNews(op)
	steps := news.Steps
	if w.wantsSteps(op) {
		steps = op.InboxSteps(after)
	} else if w.carriesSteps(op) {
		steps = append(steps, op.WakingSteps(0)...)
	}
	answer.Ended, w.poll = "", pubsub.NoTimeout
	switch {
	// A task's word waits again when the task is ready, and the step is then the news.
	case ready != 0 && !slices.ContainsFunc(steps, func(s wire.Step) bool { return s.Task == ready }):
		answer.Ended = wire.EndedWord
	case len(steps) > 0:
		answer.Ended = wire.EndedStep
	case reserved:
		w.poll = time.Second // A word aimed at another hand is pending; poll until that hand's time is up.
	case news.NextExpiry != 0:
		w.poll = min(time.Duration(news.NextExpiry-op.Now)*time.Microsecond, maxPoll)
	}
	answer.Ended = cmp.Or(answer.Ended, w.ending)
	if answer.Ended == "" {
		return errKeepWaiting
	}
	return nil
}

// readyWord returns the seq of the first word that waits for this hand, or else whether one is reserved for a sibling.
func readyWord(op *board.Op, after int64) (seq int64, reserved bool) {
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
