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
	// longPoll is shorter than the idle timeout of common proxies.
	longPoll = 50 * time.Second
	// checkInterval is how often a waiter checks whether it has been replaced or stopped.
	checkInterval = 500 * time.Millisecond
	// retryInterval is the delay between polls while a waiting word, which ends each poll at once, cannot start a turn.
	retryInterval = 2 * time.Second
)

var errSessionOver = errors.New("the session is over")

// waiter long-polls the inbox until there is news for an idle session. It keeps polling during turns, since a turn can
// end without running a hook that would start a new waiter.
type waiter struct {
	*invocation
	id     string
	target adapter.Target
	// skippedSeq is the last of the leading inbox words that need no turn.
	skippedSeq int64
	// midTurnSeq is the newest seq that arrived during the current turn. That turn's own hooks report it.
	midTurnSeq int64
	// inUseAt is when Waker.InUse last confirmed that the user has the session open.
	inUseAt time.Time
}

// wake runs a waiter, which starts a turn when one is due. It exits when a newer waiter starts or the session ends.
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
		// A waiter that the client started wakes the client by exiting. A detached one keeps waiting.
		if !r.Detached {
			return status, nil
		}
	}
}

// await blocks until a turn is due and records it. It returns the turn's text and a function that undoes the record.
// The text is empty if the waiter was cancelled or replaced.
func (w *waiter) await(ctx context.Context) (text string, undo func(*handState), err error) {
	var backoff client.Backoff
	for ctx.Err() == nil && w.loadState().WaiterID == w.id {
		inbox, err := w.poll(ctx)
		if err != nil && !client.IsTransient(err) {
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
			undo = func(st *handState) {
				st.TurnSeq = before.TurnSeq
				st.NoticeSeq = before.NoticeSeq
				st.InTurn = false
			}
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
	case client.HasWarning(inbox.Tail, wire.WarnPastEnd):
		w.skippedSeq = 0
		w.midTurnSeq = 0
	case inbox.Ended == wire.EndedTimeout && w.unloaded(ctx):
		err = errSessionOver
	}
	return inbox, err
}

// decide returns the news that should start a turn now, if any. It sleeps where needed, so the
// caller can poll again at once.
func (w *waiter) decide(ctx context.Context, inbox *wire.Inbox) (news, error) {
	st := w.loadState()
	now := time.Now()
	// If only a word aimed at a sibling hand can have ended the poll, that hand is gone, so treat its grace as over.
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
		// InUse may have blocked for a while, so poll the inbox again before starting a turn.
		w.inUseAt = time.Now()
	case ctx.Err() == nil:
		return news{}, errSessionOver
	}
	return news{}, nil
}

// skip advances skippedSeq past the leading words that need no turn, and reports whether no other words remain.
func (w *waiter) skip(st *handState, inbox *wire.Inbox) bool {
	for _, word := range inbox.Items {
		// Whether a /resume needs a turn is not known until the current turn ends.
		if !st.needsNoTurn(word) || (st.InTurn && isCommand(word, "/resume")) {
			return false
		}
		w.skippedSeq = word.Seq
	}
	return inbox.Ended != wire.EndedRestart
}

// busy reports whether the session is in a turn. It checks again after a second, in case the turn is just ending.
func (w *waiter) busy(ctx context.Context) bool {
	inTurn := func() bool {
		idle := w.Client.Waker.Idle
		return w.loadState().InTurn && (idle == nil || !idle(ctx, w.target))
	}
	return inTurn() && (!client.Sleep(ctx, time.Second) || inTurn())
}
