// Package hook implements `aboard hook`, which agent clients run at each event of a session.
//
// Fill in a [Call] and call Run. Depending on the event, a hook adds the map to the model's context, adds a notice that
// words are waiting, blocks an edit of a held file once, blocks a stop to give the model another turn, or closes the
// hand. It may also spawn a background process: a waiter, which long-polls the inbox and wakes the idle session, or a
// closer, which closes the hand when the session ends. Hooks also tell the board what the session is doing and which
// files it edits, and can put its permission prompts to the agent's owner.
//
// Hooks fail open: on any error they print no reply and the session continues. Only the owner's answer allows a
// tool call. They never move the hand's cursor or acknowledge a word.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/session"
)

const (
	stateKind = "hooks"
	// defaultTimeout leaves a hook time to start and exit within a second.
	defaultTimeout = 700 * time.Millisecond
	// timeoutCooldown is how long tool-call hooks skip the board after a timeout, so that a hung board
	// does not slow every tool call.
	timeoutCooldown = 30 * time.Second
)

// Call is one run of a hook.
type Call struct {
	Client *adapter.Adapter
	Event  adapter.Event
	// SpawnWaiter starts a waiter once the session is idle. It is for clients that have no background hooks.
	SpawnWaiter bool
	// Approve lets the board's tools through with no prompt.
	Approve bool
	// Detached is set in a process started by Spawn. Its standard input is a handover, not a client's hook input.
	Detached bool
	Stdin    io.Reader
	Stdout   io.Writer
	Stderr   io.Writer
}

// invocation is a Call with its input parsed, and its session and connection resolved.
type invocation struct {
	Call
	in        adapter.Input
	session   session.Session
	conn      *connect.Connection
	stateFile string
}

// Run handles the event, and returns the exit status for the client.
func (c Call) Run(ctx context.Context) int {
	r, err := c.begin(ctx)
	status := 0
	switch {
	case r == nil:
	case c.Event == adapter.Stop && !r.session.Process.Alive():
		// The client has exited without waiting for this hook. A call now would open its hand again.
	case c.Event == adapter.Wake:
		status, err = r.wake(ctx)
	case c.Event == adapter.Permission:
		err = r.permission(ctx)
	case c.Detached:
		err = r.awaitEnd(ctx)
	default:
		err = r.respond(ctx)
	}
	// A repository's hooks also run for teammates who are on no board.
	if err != nil && !errors.Is(err, connect.ErrNotAboard) {
		fmt.Fprintf(c.Stderr, "aboard: %s\n", render.Text(err.Error()))
	}
	return status
}

// begin parses the input and resolves the session. It returns nil if the hook has nothing to do.
func (c Call) begin(ctx context.Context) (*invocation, error) {
	if c.Detached {
		var given handover
		if err := json.NewDecoder(c.Stdin).Decode(&given); err != nil {
			return nil, err
		}
		given.Input.Cwd = given.Dir
		return c.open(given.Input, given.Session)
	}
	in, err := adapter.ReadInput(c.Stdin)
	if err != nil {
		return nil, err
	}
	if other := c.otherCaller(in); other != nil {
		return nil, c.answerOther(other, in)
	}
	current := session.Resolve(session.HookClient(c.Client.Name), session.Observation{
		Client: c.Client.Name, Dir: c.Client.StartDir(in), Chat: in.Chat(), Subagent: in.Subagent != "",
		Hook: true, Event: c.Event, Input: in,
	})
	if current.Replaces != "" {
		former := current
		former.Hand = current.Replaces
		if r, err := c.open(in, former); err == nil && r.conn.Hand == former.Hand {
			_ = r.end(ctx)
		}
	}
	return c.open(in, current)
}

// otherCaller returns the client that ran the hook, if that is another one that reads this client's files.
func (c Call) otherCaller(in adapter.Input) *adapter.Adapter {
	if c.Client.DetectCaller == nil {
		return nil
	}
	caller := adapter.Find(c.Client.DetectCaller(in))
	if caller == nil {
		return nil
	}
	if name := connect.EffectiveClient(caller, in.Dir()); name != c.Client.Name {
		return adapter.Find(name)
	}
	return nil
}

// answerOther writes the one reply that another client may need from this client's hooks.
func (c Call) answerOther(other *adapter.Adapter, in adapter.Input) error {
	if c.Event != adapter.Permission || other.ForeignPermission == nil {
		return nil
	}
	if reply := other.ForeignPermission(in); reply != nil {
		return json.NewEncoder(c.Stdout).Encode(reply)
	}
	return nil
}

func (c Call) open(in adapter.Input, s session.Session) (*invocation, error) {
	conn, err := connect.Open(connect.Options{Dir: in.Dir(), Session: s, NoFallback: true})
	if err != nil {
		return nil, err
	}
	conn.Enroll()
	conn.SinceOff = true
	conn.RetryFor = 0
	conn.Timeout = 0
	stateFile := saved.StateFile(stateKind, saved.Hash(conn.URL, conn.Credential, conn.Hand))
	return &invocation{c, in, s, conn, stateFile}, nil
}

func (r *invocation) loadState() handState { return saved.LoadState[handState](r.stateFile) }

func (r *invocation) updateState(change func(*handState)) error {
	return saved.Update(r.stateFile, change)
}

func (r *invocation) ignored() bool {
	return r.Client.Ignores != nil && r.Client.Ignores(r.Event, r.in, r.session.Process)
}

// Timeout returns how long a hook waits for the board: ABOARD_HOOK_TIMEOUT if it is set, or else fallback.
func Timeout(fallback time.Duration) time.Duration {
	if given, err := time.ParseDuration(connect.Env("ABOARD_HOOK_TIMEOUT")); err == nil {
		return given
	}
	return fallback
}

func (r *invocation) respond(ctx context.Context) error {
	if r.Approve && slices.Contains(adapter.ApprovedTools, r.Client.BoardTool(r.in)) {
		return json.NewEncoder(r.Stdout).Encode(r.Client.ApprovalReply)
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout(defaultTimeout))
	defer cancel()
	text, err := r.dispatch(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.Join(err, r.updateState(func(st *handState) { st.TimedOutAt = time.Now() }))
	}
	if r.Event != adapter.SessionEnd && r.Event != adapter.BeforeTool && !r.coolingDown() {
		r.report(ctx)
	}
	if err != nil || text == "" {
		return err
	}
	return json.NewEncoder(r.Stdout).Encode(r.Client.Reply(r.Event, text))
}

// coolingDown reports whether this is a hook in the middle of a turn, soon after a request timed out.
func (r *invocation) coolingDown() bool {
	return r.Event == adapter.AfterTool && time.Since(r.loadState().TimedOutAt) < timeoutCooldown
}

func (r *invocation) dispatch(ctx context.Context) (string, error) {
	if err := r.closeAnswered(); err != nil {
		return "", err
	}
	switch {
	case r.Event == adapter.BeforeTool:
		return r.beforeEdit(ctx)
	case r.session.Subagent && r.Event == adapter.AfterTool:
		defer r.reportEdits(ctx)
		return "", r.renewTasks(ctx)
	case r.session.Subagent:
		// Text sent to a subagent never reaches its parent session, and a subagent's stop or end is not the parent's.
		return "", nil
	case r.Event == adapter.SessionStart:
		return r.start(ctx)
	case r.Event == adapter.Compact && r.ignored():
		return "", nil
	case r.Event == adapter.Compact:
		return "", r.updateState(func(st *handState) { st.HasMap = false })
	case r.Event == adapter.Interrupt, r.Event == adapter.Stop && r.in.Status == "aborted":
		return "", r.interrupt(ctx)
	case r.Event == adapter.Stop:
		return r.stop(ctx)
	case r.Event == adapter.SessionEnd && (r.in.Reason == "clear" || r.in.Reason == "resume"):
		// The process continues, and its next hook determines which hand it uses.
		return "", nil
	case r.Event == adapter.SessionEnd && r.ignored():
		return "", r.spawnCloser()
	case r.Event == adapter.SessionEnd:
		return "", r.end(ctx)
	}
	text, err := r.notify(ctx)
	if err != nil || r.ignored() {
		return "", err
	}
	r.reportEdits(ctx)
	return render.Lines(text, r.takeOverlaps()), nil
}
