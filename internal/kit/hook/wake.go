package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/wire"
)

const (
	// The wait is under the idle timeout of common proxies.
	longPoll = 50 * time.Second
	// checkInterval is how often a waiter looks whether it is still wanted.
	checkInterval = 500 * time.Millisecond
	// retryInterval spaces out the polls that a word ends at once, while it cannot have its turn.
	retryInterval = 2 * time.Second
)

var errSessionOver = errors.New("the session is over")

// waiter waits until there is news for an idle session. It goes on waiting
// through the session's turns, since a turn may end with no hook to start another.
type waiter struct {
	*invocation
	id     string
	target adapter.Target
	// skippedSeq is the last of the words at the front of the inbox that need no turn.
	skippedSeq int64
	// midTurnSeq is the newest seq that came during this turn. The hooks of the turn see to that.
	midTurnSeq int64
	// inUseAt is when the session was last known not to have been left.
	inUseAt time.Time
}

// wake starts a turn when one is due. It gives way to a newer waiter, and ends with the session.
func (r *invocation) wake(ctx context.Context) (int, error) {
	s := r.session
	if r.Client.Waker == nil || s.Headless() || s.Subagent || !s.Process.Alive() || s.Ended() {
		return 0, nil
	}
	w := &waiter{invocation: r, id: rand.Text()}
	w.target = adapter.Target{Process: s.Process, Chat: s.Chat, Dir: s.Dir, Stdout: r.Stdout, Stderr: r.Stderr}
	if err := r.updateState(func(st *handState) { st.WaiterID = w.id }); err != nil {
		return 0, err
	}
	waiting, cancel := s.Process.WhileAlive(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for r.loadState().WaiterID == w.id && client.Sleep(waiting, checkInterval) {
			continue
		}
	}()
	for {
		text, undo, err := w.await(waiting)
		if !s.Process.Alive() || errors.Is(err, errSessionOver) {
			return 0, r.end(ctx)
		}
		if text == "" {
			return 0, err
		}
		status, err := r.Client.Waker.Send(ctx, w.target, text)
		if err != nil {
			return 0, errors.Join(err, r.updateState(undo))
		}
		// A hook that the client started wakes it by ending.
		if !r.Detached {
			return status, nil
		}
	}
}

// await marks a turn once one is due, and gives its text and a way to take the mark back.
// It gives no text if the wait is called off.
func (w *waiter) await(ctx context.Context) (text string, undo func(*handState), err error) {
	var backoff client.Backoff
	for ctx.Err() == nil && w.loadState().WaiterID == w.id {
		inbox, err := w.poll(ctx)
		if err != nil && !client.Passing(err) {
			return "", nil, err
		}
		if err != nil {
			backoff.Wait(ctx, err)
			continue
		}
		backoff = client.Backoff{}
		due, err := w.decide(ctx, inbox)
		if err != nil {
			return "", nil, err
		}
		var before handState
		err = w.updateState(func(st *handState) {
			before = *st
			if st.WaiterID != w.id {
				due = news{}
			}
			due = st.startTurn(due, time.Now())
		})
		if err != nil || due.newest != 0 {
			undo = func(st *handState) { st.TurnSeq, st.NoticeSeq, st.InTurn = before.TurnSeq, before.NoticeSeq, false }
			return due.text(inbox.Tail), undo, err
		}
	}
	return "", nil, nil
}

func (w *waiter) poll(ctx context.Context) (*wire.Inbox, error) {
	st := w.loadState()
	if !st.InTurn {
		w.midTurnSeq = 0
	}
	limited, cancel := context.WithTimeout(ctx, longPoll+10*time.Second)
	defer cancel()
	inbox, err := w.inbox(limited, max(st.TurnSeq, w.skippedSeq, w.midTurnSeq), longPoll)
	switch {
	case err != nil:
	case client.Warns(inbox.Tail, wire.WarnPastEnd):
		w.skippedSeq, w.midTurnSeq = 0, 0
	case inbox.Ended == wire.EndedTimeout && w.unloaded(ctx):
		err = errSessionOver
	}
	return inbox, err
}

// decide gives the news that is to start a turn now, if any. If there is none, the next poll can follow at once.
func (w *waiter) decide(ctx context.Context, inbox *wire.Inbox) (news, error) {
	st, now := w.loadState(), time.Now()
	// If the board ended the wait for a word that is aimed at a sibling, that sibling has gone.
	explains := func(word wire.Word) bool { return word.Answered == "" && !reservedForSibling(word, now) }
	if inbox.Ended == wire.EndedWord && !slices.ContainsFunc(inbox.Items, explains) {
		now = now.Add(siblingGrace)
	}
	due := st.newsForTurn(inbox, now)
	switch {
	case due.newest == 0 && w.skip(&st, inbox):
	case !st.mayStartTurn(due, time.Now()):
		client.Sleep(ctx, retryInterval)
	case w.busy(ctx):
		w.midTurnSeq = due.newest
	case w.Client.Waker.InUse == nil || time.Since(w.inUseAt) < retryInterval:
		return due, nil
	case w.Client.Waker.InUse(ctx, w.target):
		// That may have taken a while, so look at the inbox again.
		w.inUseAt = time.Now()
	case ctx.Err() == nil:
		return news{}, errSessionOver
	}
	return news{}, nil
}

// skip passes over the words at the front of an inbox that need no turn, and reports whether that was all of it.
func (w *waiter) skip(st *handState, inbox *wire.Inbox) bool {
	for _, word := range inbox.Items {
		// Whether a /resume needs one is not settled until the turn has ended.
		if !st.needsNoTurn(word) || (st.InTurn && isCommand(word, "/resume")) {
			return false
		}
		w.skippedSeq = word.Seq
	}
	return inbox.Ended != wire.EndedRestart
}

// busy reports whether the session is in a turn. It looks twice, in case that turn is just ending.
func (w *waiter) busy(ctx context.Context) bool {
	inTurn := func() bool {
		idle := w.Client.Waker.Idle
		return w.loadState().InTurn && (idle == nil || !idle(ctx, w.target))
	}
	return inTurn() && (!client.Sleep(ctx, time.Second) || inTurn())
}
