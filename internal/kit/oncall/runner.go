// Package oncall implements `aboard run`, which starts an agent's client when a word or a task comes for it.
//
// Find the [Agent], fill in a [Runner] and call Run. The board decides what is due and who may start it. The runner
// starts a session with a hand that it has chosen, and afterwards tells the board whatever the session did not.
package oncall

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

const (
	// askSoon is how long to wait while the board leaves something to another session.
	askSoon = 2 * time.Second
	// askAnyway covers whatever becomes due with no event.
	askAnyway = 30 * time.Second
	// askAtMost keeps a busy board's events from using up the agent's requests.
	askAtMost = 250 * time.Millisecond
)

// Runner keeps one agent on call.
type Runner struct {
	Agent *Agent
	// From is who may start it, besides its human and that person's agents.
	From []string
	// Sessions is how many may run at once. If it is more than one, each has a worktree.
	Sessions int
	// MaxStarts is for any one hour, and MaxTime for one run.
	MaxStarts int
	MaxTime   time.Duration
	Log       io.Writer

	// board speaks as the runner's own hand, which has this name.
	board  *client.Client
	name   string
	me     wire.Actor
	ledger *ledger
	logMu  sync.Mutex
	warned []string
}

// Run keeps the agent on call until ctx ends, or the board refuses it for good. Its sessions have ended by then.
func (r *Runner) Run(ctx context.Context) error {
	if r.Sessions > 1 {
		if err := r.Agent.checkWorktrees(ctx); err != nil {
			return err
		}
	}
	r.board = r.Agent.hand("on-call-" + rand.Text())
	r.board.Where = connect.Locate(r.Agent.dir)
	err := r.persist(ctx, func() error {
		who, err := r.board.Whoami(ctx, false)
		if err == nil {
			r.me, r.name = who.Actor, who.Hand.Name
		}
		return err
	})
	if err != nil {
		return unlessStopped(err)
	}
	if r.me.Owner == "" {
		return fmt.Errorf("@%s is a person, and only an agent can be on call; run `aboard join HANDLE`", r.me.Handle)
	}
	defer (&connect.Connection{Client: r.board}).ReleaseHand(ctx) //nolint:errcheck // An open hand lapses.
	if r.ledger, err = openLedger(r.me, r.Agent.checkout); err != nil {
		return err
	}
	defer r.ledger.close()
	r.endLeftovers(ctx)
	return unlessStopped(r.serve(ctx))
}

func unlessStopped(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// serve starts sessions while there is room for them.
func (r *Runner) serve(ctx context.Context) error {
	var work sync.WaitGroup
	defer work.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	hints := make(chan struct{}, 1)
	work.Go(func() { stop(r.watch(ctx, hints)) })

	running := map[int64]*onCallSession{}
	ended := make(chan int64, r.Sessions)
	for wait := askAnyway; ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case seq := <-ended:
			delete(running, seq)
		case <-hints:
			client.Sleep(ctx, askAtMost)
		case <-time.After(wait):
		}
		if wait = askAnyway; len(running) == r.Sessions || ctx.Err() != nil {
			continue
		}
		run, again, err := r.next(ctx, slices.Collect(maps.Keys(running)))
		if err != nil {
			return err
		}
		if wait = again; run == nil {
			continue
		}
		s, err := r.newSession(*run, slices.Collect(maps.Values(running)))
		if err != nil {
			return err
		}
		running[run.Seq] = s
		work.Go(func() {
			s.run(ctx)
			ended <- run.Seq
		})
	}
}

// watch shows the agent as on call, and sends a hint at each event that may make something due.
func (r *Runner) watch(ctx context.Context, hints chan<- struct{}) error {
	hint := func() {
		select {
		case hints <- struct{}{}:
		default:
		}
	}
	opened := func() {
		r.logf("@%s is on call at %s.", r.me.Handle, r.board.URL)
		hint()
	}
	for event, err := range r.board.Stream(ctx, client.StreamQuery{OnCall: true, Opened: opened}) {
		if err != nil {
			return err
		}
		data, _ := event.Decode() // One that cannot be read counts as a hint.
		chatter := event.Name == wire.EventMessageCreated && data.Addressed != nil && !*data.Addressed &&
			data.Message != nil && data.Message.Task == nil
		if event.Seq != 0 && !chatter {
			hint()
		}
	}
	return nil
}

// next returns a run to start, if there is one, and how long to wait before asking again.
func (r *Runner) next(ctx context.Context, running []int64) (*wire.Run, time.Duration, error) {
	if wait := r.ledger.untilNextStart(r.MaxStarts, time.Now()); wait > 0 {
		r.tellOfLimit(ctx, wait)
		return nil, min(wait, askAnyway), nil
	}
	answer, err := r.board.NextRun(ctx, wire.NextRun{From: r.From, Running: running})
	if client.IsTransient(err) {
		return nil, askSoon, nil
	}
	if err != nil {
		return nil, 0, err
	}
	for _, warning := range answer.Warnings {
		if !slices.Contains(r.warned, warning.Detail) {
			r.warned = append(r.warned, warning.Detail)
			r.logf("Warning: %s", warning.Detail)
		}
	}
	switch {
	case answer.Run != nil:
		return answer.Run, 0, nil
	case answer.Later:
		return nil, askSoon, nil
	}
	return nil, askAnyway, nil
}

// tellOfLimit tells the agent's human why it has gone quiet, at most once an hour.
func (r *Runner) tellOfLimit(ctx context.Context, wait time.Duration) {
	if time.Since(r.ledger.read().ToldAt) < time.Hour {
		return
	}
	text := fmt.Sprintf("I have started %s within an hour, which is my limit. The next can start in %s.",
		render.Count(r.MaxStarts, "session"), render.Count(int(wait.Minutes())+1, "minute"))
	if _, err := r.board.DM(ctx, wire.DM{To: r.me.Owner, Post: wire.Post{Body: text}}); !client.IsTransient(err) {
		r.report(r.ledger.update(func(st *state) { st.ToldAt = time.Now() }))
		r.logf("%s", text)
	}
}

// persist repeats a step for as long as the board is down.
func (r *Runner) persist(ctx context.Context, step func() error) error {
	var backoff client.Backoff
	for first := true; ; first = false {
		err := step()
		if !client.IsTransient(err) {
			return err
		}
		if first && ctx.Err() == nil {
			r.logf("Waiting for the board. %v", err)
		}
		if !backoff.Wait(ctx, err) {
			return ctx.Err()
		}
	}
}

func (r *Runner) logf(format string, args ...any) {
	r.logMu.Lock()
	defer r.logMu.Unlock()
	fmt.Fprintln(r.Log, time.Now().Format(time.TimeOnly), render.Text(fmt.Sprintf(format, args...)))
}

// report logs an error that the runner can go on after.
func (r *Runner) report(err error) {
	if err != nil {
		r.logf("Warning: %v", err)
	}
}
