package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const (
	// longPoll is shorter than the idle timeout of common proxies.
	longPoll = 50 * time.Second
	// checkInterval is how often a waiter checks whether it has been replaced or stopped.
	checkInterval = 500 * time.Millisecond
	// retryInterval is how soon a waiter looks again at news that cannot start a turn yet.
	retryInterval = 2 * time.Second
)

var errSessionOver = errors.New("the session is over")

// waiter long-polls the inbox until there is news for an idle session. It keeps polling during turns, since a turn can
// end without running a hook that would start a new waiter.
type waiter struct {
	*invocation
	id string
	// seenSeq is the newest seq that it has seen. Only a later one ends a poll.
	seenSeq int64
	// midTurn has the seqs that arrived during the current turn. That turn's own hooks report them.
	midTurn []int64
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
	if err := r.updateState(func(st *handState) { st.WaiterID = w.id }); err != nil {
		return 0, err
	}
	waiting, cancel := s.Process.WhileAlive(ctx)
	defer cancel()
	screen := r.follow()
	go func() {
		defer cancel()
		for r.loadState().WaiterID == w.id && client.Sleep(waiting, checkInterval) {
			if screen.look() {
				r.reportBriefly(waiting)
			}
		}
	}()
	for {
		turn, err := w.await(waiting)
		if !s.Process.Alive() || errors.Is(err, errSessionOver) {
			return 0, r.end(ctx)
		}
		if len(turn.news) == 0 {
			return 0, err
		}
		r.reportBriefly(ctx)
		status, err := r.Client.Waker.Send(ctx, w.target(), turn.text)
		if err != nil {
			err = errors.Join(err, r.endTurn(ctx, turn.undo))
			r.reportBriefly(ctx)
			return 0, err
		}
		// A waiter that the client started wakes the client by exiting. A detached one keeps waiting.
		if !r.Detached {
			return status, nil
		}
	}
}

// turn is one that a waiter has recorded, and is about to start.
type turn struct {
	news news
	text string
	// noticeSeq is the state's NoticeSeq before the turn.
	noticeSeq int64
}

func (t turn) undo(st *handState) {
	st.Known = slices.DeleteFunc(st.Known, func(seq int64) bool { return slices.Contains(t.news.seqs(), seq) })
	st.NoticeSeq = t.noticeSeq
}

// await blocks until a turn is due, and records it. The turn has no news if the waiter was cancelled or replaced.
func (w *waiter) await(ctx context.Context) (turn, error) {
	var backoff client.Backoff
	for ctx.Err() == nil && w.loadState().WaiterID == w.id {
		next, err := w.round(ctx)
		switch {
		case client.IsTransient(err):
			backoff.Wait(ctx, err)
		case err != nil || len(next.news) > 0:
			return next, err
		default:
			backoff = client.Backoff{}
		}
	}
	return turn{}, nil
}

// round looks at all that waits for the hand. It returns a turn, or else waits until it is time to look again.
func (w *waiter) round(ctx context.Context) (turn, error) {
	limited, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()
	inbox, err := w.pending(limited, len(w.loadState().Prompts) == 0 && w.working(ctx))
	if err != nil {
		return turn{}, err
	}
	w.seenSeq = slices.Max(append(seqsIn(inbox), w.seenSeq))
	st := w.loadState()
	if !st.InTurn {
		w.midTurn = nil
	}
	due := st.newsForTurn(inbox).except(w.midTurn)
	allowed := st.withinLimit(due, time.Now())
	switch {
	case len(due) == 0:
		return turn{}, w.poll(ctx, longPoll)
	case len(allowed) == 0:
		return turn{}, w.poll(ctx, retryInterval)
	case w.busy(ctx):
		w.midTurn = append(w.midTurn, due.seqs()...)
		return turn{}, nil
	case w.Client.Waker.InUse != nil && time.Since(w.inUseAt) >= retryInterval:
		// This may block for a while, so the next round starts the turn.
		return turn{}, w.checkInUse(ctx)
	}
	granted, later, err := w.ask(limited, allowed)
	switch {
	case err != nil:
		return turn{}, err
	case len(granted) > 0:
		// The client may still look idle in the next round, which would take the other tasks from its siblings.
		w.midTurn = append(w.midTurn, due.seqs()...)
		return w.record(granted, inbox.Tail)
	case later || len(allowed) < len(due):
		return turn{}, w.poll(ctx, retryInterval)
	}
	return turn{}, w.poll(ctx, longPoll)
}

func (w *waiter) record(granted news, tail wire.Tail) (turn, error) {
	var t turn
	err := w.updateState(func(st *handState) {
		if st.WaiterID == w.id {
			t.noticeSeq = st.NoticeSeq
			t.news = st.startTurn(granted, time.Now())
		}
	})
	t.text = t.news.text(tail)
	return t, err
}

// poll waits for something new, for at most the given time.
func (w *waiter) poll(ctx context.Context, wait time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, wait+10*time.Second)
	defer cancel()
	inbox, err := w.inbox(limited, wire.InboxQuery{After: w.seenSeq, Wait: wait.Seconds()})
	switch {
	case err != nil:
	case client.HasWarning(inbox.Tail, wire.WarnPastEnd):
		w.seenSeq, w.midTurn = 0, nil
	case inbox.Ended == wire.EndedRestart:
		client.Sleep(ctx, checkInterval)
	case inbox.Ended == wire.EndedTimeout && wait == longPoll && w.unloaded(ctx):
		err = errSessionOver
	}
	return err
}

func (w *waiter) checkInUse(ctx context.Context) error {
	if !w.Client.Waker.InUse(ctx, w.target()) && ctx.Err() == nil {
		return errSessionOver
	}
	w.inUseAt = time.Now()
	return nil
}

// working reports whether the session is in a turn. Its hooks may not have seen that turn end.
func (w *waiter) working(ctx context.Context) bool {
	idle := w.Client.Waker.Idle
	return w.loadState().InTurn && (idle == nil || !idle(ctx, w.target()))
}

// busy is working, checked again after a second in case the turn is just ending.
func (w *waiter) busy(ctx context.Context) bool {
	return w.working(ctx) && (!client.Sleep(ctx, time.Second) || w.working(ctx))
}
