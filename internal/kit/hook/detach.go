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

// Detach leaves a process behind for a session: for Wake its waiter,
// and for SessionEnd one that closes its hand when it is over.
func Detach(s session.Session, event adapter.Event) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	stdin, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	cmd := exec.Command(self, "hook", s.Client, string(event), "--detached") //nolint:noctx // It outlives this process.
	cmd.Stdin = stdin
	proc.Detach(cmd)
	if err := errors.Join(json.NewEncoder(feed).Encode(s), feed.Close(), cmd.Start()); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

func (r *run) leaveWaiter() {
	if r.LeaveWaiter && !r.session.Headless() {
		_ = Detach(r.session, adapter.Wake)
	}
}

// leaveCloser leaves one process behind to close the hand when the client exits. It is for a client
// whose hooks do not announce that, and which may kill its bridge before the bridge can close it.
func (r *run) leaveCloser() error {
	pid := r.session.Process.PID
	var left bool
	err := r.mark(func(m *marks) { left, m.CloserFor = m.CloserFor == pid, pid })
	if err != nil || left {
		return err
	}
	return Detach(r.session, adapter.SessionEnd)
}

// end retires a session's waiter and closes its hand.
func (r *run) end(ctx context.Context) error {
	if !r.session.End() {
		return nil
	}
	return errors.Join(r.mark(func(m *marks) { m.Waiter, m.CloserFor, m.Working = "", 0, false }), r.conn.Leave(ctx))
}

// awaitEnd ends a session that has outlived its bridge, unless a hook does so first.
func (r *run) awaitEnd(ctx context.Context) error {
	running, cancel := r.session.Process.While(ctx)
	defer cancel()
	for !r.session.Ended() {
		if r.unloaded(running) || !client.Sleep(running, time.Second) {
			return r.end(ctx)
		}
	}
	return nil
}

// unloaded reports whether the session's daemon says that it no longer has the chat.
func (r *run) unloaded(ctx context.Context) bool {
	daemon := r.session.Daemon()
	if daemon == nil {
		return false
	}
	chats, err := daemon.Chats(ctx, r.session.Dir)
	return err == nil && !slices.ContainsFunc(chats, func(c adapter.Chat) bool { return c.ID == r.session.Chat })
}
