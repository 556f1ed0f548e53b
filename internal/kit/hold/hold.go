// Package hold implements `aboard hold`: [Hold.Run] acquires keys, runs a command, renews the keys while it runs, and
// releases them. The command does not start without the keys, and is stopped if they are lost. If the process is
// killed, the keys expire after their TTL.
package hold

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/guard"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

// KeysEnvVar gives the command the keys that are held for it, a line each, with any number filled in.
const KeysEnvVar = "ABOARD_HELD"

// stopGrace is how long a command has to exit after it is asked to terminate.
const stopGrace = 10 * time.Second

// Hold is a command, and the keys that it needs.
type Hold struct {
	Keys    []string
	Command []string
	// Text is the status line. The default names only the program, since its arguments may be secret.
	Text string
	// TTL is how long the keys outlive a holder that is killed.
	TTL time.Duration
	// Wait is how long to wait for keys that are held.
	Wait           time.Duration
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs the command and returns its exit status.
//
// It uses a new hand. With the session's hand it would overwrite the session's status, and two commands of one
// session would not exclude each other.
func (h Hold) Run(ctx context.Context, conn *connect.Connection) (int, error) {
	if _, err := exec.LookPath(h.Command[0]); err != nil {
		if errors.Is(err, fs.ErrPermission) {
			return 126, err
		}
		return 127, err
	}
	conn.Hand = "hold-" + rand.Text()
	conn.Where = cmp.Or(conn.Where, connect.Locate("."))
	conn.SinceOff = true
	who, err := conn.Whoami(ctx, false)
	if err != nil {
		return 1, err
	}
	if who.Actor.Kind == "person" {
		return 1, errors.New("a person has one hand, so two commands would not exclude each other; " +
			"run this as an agent (`aboard join HANDLE`)")
	}
	defer func() {
		if err := conn.ReleaseHand(ctx); err != nil {
			fmt.Fprintf(h.Stderr, "aboard: the hold ends by itself within %s: %s\n", h.TTL, render.Text(err.Error()))
		}
	}()
	// A key that asked for a number now has it, so a hold that lapses is taken again under the same one.
	h.Keys, err = h.acquire(ctx, conn.Client)
	if err != nil {
		return 1, err
	}
	// Keep renewing after ctx is cancelled, until the command has actually exited.
	renewCtx, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	runCtx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	renewDone := make(chan struct{})
	go func() {
		defer close(renewDone)
		if err := h.keepAlive(renewCtx, conn.Client); err != nil {
			abort(err)
		}
	}()
	status, err := h.run(runCtx, who.Actor.Handle+":"+who.Hand.Name)
	stopRenewing()
	<-renewDone
	if ctx.Err() == nil && runCtx.Err() != nil {
		return 1, fmt.Errorf("the command was stopped, because its hold was lost: %w", context.Cause(runCtx))
	}
	return status, err
}

func (h Hold) run(ctx context.Context, holder string) (int, error) {
	cmd := exec.CommandContext(ctx, h.Command[0], h.Command[1:]...)
	cmd.Stdin = h.Stdin
	cmd.Stdout = h.Stdout
	cmd.Stderr = h.Stderr
	cmd.Env = append(os.Environ(), KeysEnvVar+"="+strings.Join(h.Keys, "\n"),
		guard.HoldersEnvVar+"="+render.Join(os.Getenv(guard.HoldersEnvVar), holder))
	cmd.Cancel = func() error { return proc.Terminate(cmd.Process) }
	cmd.WaitDelay = stopGrace
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 126, err
	}
	return proc.ExitStatus(cmd.ProcessState), nil
}

// tryAcquire returns the keys as the board gave them.
func (h Hold) tryAcquire(ctx context.Context, c *client.Client) ([]string, error) {
	text := h.Text
	if text == "" {
		text = "Running " + filepath.Base(h.Command[0])
	}
	set, err := c.SetStatus(ctx, wire.SetStatus{Text: &text, Holds: h.Keys, TTL: new(int(h.TTL.Seconds()))})
	if err != nil {
		return nil, err
	}
	return set.Status.Holds, nil
}

func (h Hold) acquire(ctx context.Context, c *client.Client) ([]string, error) {
	keys, err := h.tryAcquire(ctx, c)
	if h.Wait == 0 || !fault.Is(err, fault.Held) {
		return keys, err
	}
	fmt.Fprintf(h.Stderr, "aboard: waiting up to %s. %s\n", h.Wait, render.Text(err.Error()))
	waitCtx, cancel := context.WithTimeout(ctx, h.Wait)
	defer cancel()
	var backoff client.Backoff
	for (fault.Is(err, fault.Held) || client.IsTransient(err)) && backoff.Wait(waitCtx, err) {
		keys, err = h.tryAcquire(ctx, c)
	}
	return keys, err
}

// keepAlive renews the hold until ctx ends. It returns an error if another hand took the keys or the failure is
// permanent. While the board is down nobody else can take the keys either, so the command continues.
func (h Hold) keepAlive(ctx context.Context, c *client.Client) error {
	ticker := time.NewTicker(h.TTL / 3)
	defer ticker.Stop()
	warned := false
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		err := h.renew(ctx, c)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil && !client.IsTransient(err) {
			return err
		}
		if err != nil && !warned {
			fmt.Fprintf(h.Stderr, "aboard: the hold could not be renewed, and may lapse: %s\n",
				render.Text(err.Error()))
		}
		warned = err != nil
	}
}

func (h Hold) renew(ctx context.Context, c *client.Client) error {
	ctx, cancel := context.WithTimeout(ctx, h.TTL)
	defer cancel()
	_, err := c.SetStatus(ctx, wire.SetStatus{TTL: new(int(h.TTL.Seconds()))})
	if !fault.Is(err, fault.Invalid) {
		return err
	}
	_, err = h.tryAcquire(ctx, c)
	if err == nil {
		fmt.Fprintln(h.Stderr, "aboard: the hold had lapsed, and was taken again")
	}
	return err
}
