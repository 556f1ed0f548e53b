package hook

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/adapter"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/session"
)

// handover is the standard input of a detached process.
type handover struct {
	session.Session
	Input adapter.Input
}

// Spawn starts a detached `aboard hook` process for a session: a waiter for Wake, or a closer for SessionEnd.
func Spawn(s session.Session, event adapter.Event) error { return spawn(s, event, adapter.Input{}) }

func spawn(s session.Session, event adapter.Event, in adapter.Input) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	stdin, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	cmd := exec.Command(self, "hook", s.Client, string(event), "--detached") //nolint:noctx // It outlives this process.
	cmd.Stdin = stdin
	proc.Detach(cmd)
	if err := errors.Join(cmd.Start(), stdin.Close()); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return json.NewEncoder(input).Encode(handover{s, in})
}

func (r *invocation) spawnWaiter() {
	if r.SpawnWaiter && !r.session.Headless() {
		_ = Spawn(r.session, adapter.Wake)
	}
}

// spawnCloser starts a closer, at most once per client process. It is for a client that runs no hook on exit, and may
// kill its bridge before the bridge can close the hand.
func (r *invocation) spawnCloser() error {
	pid := r.session.Process.PID
	var spawned bool
	err := r.updateState(func(st *handState) {
		spawned = st.CloserPID == pid
		st.CloserPID = pid
	})
	if err != nil || spawned {
		return err
	}
	return Spawn(r.session, adapter.SessionEnd)
}

// end stops the session's waiter and closes its hand, unless another process has resumed the session.
func (r *invocation) end(ctx context.Context) error {
	if !r.session.End() {
		return nil
	}
	err := r.updateState(func(st *handState) {
		st.WaiterID = ""
		st.CloserPID = 0
		st.InTurn, st.Reported = false, ""
		st.closePrompts(sessionEnded, func(prompt) bool { return true })
	})
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), Timeout(defaultTimeout))
	defer cancel()
	r.withdraw(limited)
	return errors.Join(err, r.conn.ReleaseHand(ctx))
}

// awaitEnd is the closer's loop. It ends the session when the client exits or unloads the
// chat, unless a hook ends it first.
func (r *invocation) awaitEnd(ctx context.Context) error {
	running, cancel := r.session.Process.WhileAlive(ctx)
	defer cancel()
	for !r.session.Ended() {
		if r.unloaded(running) || !client.Sleep(running, time.Second) {
			return r.end(ctx)
		}
	}
	return nil
}

// unloaded reports whether the session's daemon says that it no longer has the chat.
func (r *invocation) unloaded(ctx context.Context) bool {
	daemon := r.session.Daemon()
	if daemon == nil {
		return false
	}
	chats, err := daemon.Chats(ctx, r.session.Dir)
	return err == nil && !slices.ContainsFunc(chats, func(c adapter.Chat) bool { return c.ID == r.session.Chat })
}
