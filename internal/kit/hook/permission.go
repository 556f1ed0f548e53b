package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/saved"
)

const (
	// followInterval is how often a relay looks for an answer at the terminal. A person takes longer to give one.
	followInterval = 200 * time.Millisecond
	// dialogSearch is how long a relay looks for its dialog. A daemon may settle a prompt without showing one.
	dialogSearch = time.Minute
)

// permission handles a prompt. It notes that the session waits and, if approvals are on, asks the agent's owner.
func (r *invocation) permission(ctx context.Context) error {
	prompts, headless, relays := r.Client.Prompts, r.session.Headless(), r.relays()
	canWait := prompts.CanWait != nil && prompts.CanWait(r.in, headless)
	switch {
	case r.Detached:
		return r.relay(ctx, (*relay).besideDialog)
	case canWait && (relays || prompts.EndsHook):
		return r.relay(ctx, (*relay).inHook)
	case headless:
		return nil
	case relays && prompts.FindDialog != nil && r.session.Daemon() != nil:
		return spawn(r.session, adapter.Permission, r.in)
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout(defaultTimeout))
	defer cancel()
	defer r.report(ctx)
	return r.updateState(func(st *handState) {
		st.Prompts = append(st.Prompts, prompt{At: time.Now(), Subagent: r.in.Subagent})
	})
}

// relays reports whether prompts go to the board: as ABOARD_APPROVALS says, or else as setup was told.
func (r *invocation) relays() bool {
	if given := connect.Env("ABOARD_APPROVALS"); given != "" {
		return given == "1"
	}
	agent, _, _ := saved.Credential{Client: r.Client.Name, Repository: saved.AgentCheckout(r.session.Dir).Main}.Load()
	return agent.Approvals
}

// relay is a process that waits for the answer to one prompt, from the board or from the terminal.
type relay struct {
	*invocation
	id string
}

// relay records a prompt and runs wait, whose context ends when the prompt is over. wait reports whether the client's
// dialog is left open.
func (r *invocation) relay(ctx context.Context, wait func(*relay, context.Context) (bool, error)) error {
	self, _ := proc.Find(os.Getpid())
	p := prompt{ID: rand.Text(), At: time.Now(), Subagent: r.in.Subagent, Call: callKey(r.in), Relay: self}
	if err := r.updateState(func(st *handState) { st.Prompts = append(st.Prompts, p) }); err != nil {
		return err
	}
	l := &relay{r, p.ID}
	open, cancel := r.session.Process.WhileAlive(ctx)
	defer cancel()
	screen := r.follow()
	go func() {
		defer cancel()
		l.awaitClose(open, screen)
	}()
	leftOpen, err := wait(l, open)
	over := r.session.Ended() || r.session.Process.PID != 0 && !r.session.Process.Alive()
	reason := atTerminal
	if over || r.session.Headless() {
		reason = sessionEnded
	}
	err = errors.Join(err, r.updateState(func(st *handState) {
		if own := st.prompt(p.ID); own != nil && leftOpen {
			own.Call, own.Relay = "", proc.Process{}
			return
		}
		st.closePrompts(reason, func(other prompt) bool { return other.ID == p.ID })
	}))
	if over {
		// A call of this process may have opened the hand again.
		return errors.Join(err, r.end(ctx))
	}
	r.reportBriefly(ctx)
	return err
}

// awaitClose returns when the client or another hook shows that the prompt is over.
func (l *relay) awaitClose(ctx context.Context, screen *follower) {
	for client.Sleep(ctx, followInterval) {
		screen.look()
		if st := l.loadState(); st.prompt(l.id) == nil {
			return
		}
	}
}

// inHook gives the decision as the hook's output.
func (l *relay) inHook(ctx context.Context) (bool, error) {
	var decision adapter.Decision
	err := errUnanswered
	if l.relays() {
		decision, err = l.decide(ctx, l.in.Request())
	}
	switch {
	case ctx.Err() != nil:
		return false, nil
	case err == nil:
	case l.session.Headless():
		decision = adapter.Decision{Reason: notAllowed(err)}
	case l.Client.Prompts.EndsHook:
		l.reportBriefly(ctx)
		<-ctx.Done()
		return false, nil
	case errors.Is(err, errUnanswered):
		return true, nil
	default:
		return true, err
	}
	return false, json.NewEncoder(l.Stdout).Encode(l.Client.Prompts.Reply(l.in, decision))
}

// besideDialog gives the decision to the daemon that shows the dialog.
func (l *relay) besideDialog(ctx context.Context) (bool, error) {
	l.reportBriefly(ctx)
	shown, cancel := context.WithCancel(ctx)
	defer cancel()
	search := time.AfterFunc(dialogSearch, cancel)
	dialog, err := l.Client.Prompts.FindDialog(shown, l.target(), l.in)
	if search.Stop(); err != nil {
		return ctx.Err() == nil, err
	}
	go func() {
		defer cancel()
		dialog.AwaitClose()
	}()
	decision, err := l.decide(shown, dialog.Request)
	if err == nil {
		err = dialog.Answer(decision)
	}
	if err != nil {
		return shown.Err() == nil, err
	}
	// The daemon may drop an answer whose connection closes first.
	<-shown.Done()
	return false, nil
}
