package hook

import (
	"context"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/wire"
)

// activity is what the session is doing, as far as its hooks know.
func (st *handState) activity() string {
	switch {
	case len(st.Prompts) > 0:
		return wire.ActivityWaiting
	case st.InTurn && !st.Interrupted:
		return wire.ActivityWorking
	}
	return wire.ActivityIdle
}

// report tells the board of a change of activity, and withdraws the requests that are no longer asked. If there is
// nothing to tell it makes no request. What does not reach the board is left for the next hook.
func (r *invocation) report(ctx context.Context) {
	r.withdraw(ctx)
	// Another hook may change the activity while this one reports it.
	for st := r.loadState(); st.activity() != st.Reported && !r.session.Ended(); st = r.loadState() {
		activity := st.activity()
		if _, err := r.conn.SetActivity(ctx, activity); unanswered(ctx, err) {
			activity = ""
		}
		if r.updateState(func(st *handState) { st.Reported = activity }) != nil || activity == "" {
			return
		}
	}
}

// reportBriefly is report for a process that has no time limit of its own, or has been told to stop.
func (r *invocation) reportBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	r.report(ctx)
}

func (r *invocation) withdraw(ctx context.Context) {
	for _, w := range r.loadState().Withdrawals {
		if _, err := r.conn.WithdrawApproval(ctx, w.Seq, w.Reason); unanswered(ctx, err) {
			return
		}
		_ = r.updateState(func(st *handState) {
			st.Withdrawals = slices.DeleteFunc(st.Withdrawals, func(other withdrawal) bool { return other == w })
		})
	}
}

// unanswered reports whether a request is worth making again. One that the board refused is not.
func unanswered(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || client.IsTransient(err))
}

// follower reads the activity that a client shows, to notice what it runs no hook for: an answer at its own dialog,
// and an interrupt.
type follower struct {
	*invocation
	// shown is what the client showed at the last look, which was at lookedAt.
	shown    string
	lookedAt time.Time
}

func (r *invocation) follow() *follower {
	f := &follower{invocation: r}
	f.look()
	return f
}

// look records what has changed since the last look, and reports whether anything has.
func (f *follower) look() bool {
	if f.Client.Activity == nil {
		return false
	}
	before, beforeAt := f.shown, f.lookedAt
	f.lookedAt = time.Now()
	f.shown = f.Client.Activity(f.session.Process)
	if f.shown == "" {
		f.shown, f.lookedAt = before, beforeAt
	}
	if before == "" || f.shown == before {
		return false
	}
	err := f.updateState(func(st *handState) {
		st.Interrupted = f.shown == wire.ActivityIdle
		if before == wire.ActivityWaiting {
			// A newer prompt may have yet to show its dialog.
			st.closePrompts(atTerminal, func(p prompt) bool { return p.At.Before(beforeAt) })
		}
	})
	return err == nil
}

func (r *invocation) target() adapter.Target {
	s := r.session
	return adapter.Target{Process: s.Process, Chat: s.Chat, Dir: s.Dir, Stdout: r.Stdout, Stderr: r.Stderr}
}
