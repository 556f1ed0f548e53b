// Package listen implements `aboard listen`: [Listener.Run] long-polls a hand's inbox and passes each word to a
// callback. It saves its cursor after each delivery, so a restart of the board or of the listener skips no word, and
// repeats one only if the listener died between delivering it and saving.
package listen

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"aboard/internal/client"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

// longPoll is shorter than the idle timeout of common proxies.
const longPoll = 50 * time.Second

// Listener follows a hand's words with a cursor of its own. It acknowledges none, since it cannot know that a
// model has read what it delivers.
type Listener struct {
	// Name tells apart the listeners of one hand.
	Name string
	// After, if set, overrides the saved cursor.
	After *int64
	// Count, if not zero, is how many words to deliver before returning.
	Count   int
	Deliver func(context.Context, wire.Word) error
	Stderr  io.Writer
}

// cursor is what a listener has delivered.
type cursor struct {
	After int64 `json:"after"`
	// Tasks has the open tasks, each with the time at which a hand had last left it.
	Tasks map[int64]time.Time `json:"tasks,omitempty"`
}

// run is a Listener at work.
type run struct {
	Listener
	client    *client.Client
	file      string
	position  cursor
	delivered int
}

var errCountReached = errors.New("enough words have been delivered")

// Run delivers words until ctx ends, the count is reached or a delivery fails.
func (l Listener) Run(ctx context.Context, c *client.Client) error {
	c.SinceOff = true
	c.RetryFor = 0
	c.Timeout = longPoll
	who, err := retryForever(ctx, l.Stderr, func() (*wire.Whoami, error) { return c.Whoami(ctx, false) })
	if who == nil {
		return err
	}
	file := saved.StateFile("listeners", saved.Hash(who.Actor.ID, c.Hand, l.Name))
	lock, err := lockCursor(file)
	if err != nil {
		return err
	}
	defer lock.Close()
	r := &run{Listener: l, client: c, file: file, position: cursor{Tasks: map[int64]time.Time{}}}
	_, _ = saved.Read(file, &r.position) // With no saved position it starts at the beginning.
	if l.After != nil {
		r.position.After = *l.After
		err = r.passTasks(ctx)
	}
	for err == nil && ctx.Err() == nil {
		if err = r.deliverTasks(ctx); err == nil {
			err = r.deliverNew(ctx)
		}
	}
	if errors.Is(err, errCountReached) {
		return nil
	}
	return err
}

// deliverNew waits for words past the cursor, and delivers them. A task that becomes ready ends the wait too.
func (r *run) deliverNew(ctx context.Context) error {
	inbox, err := r.inbox(ctx, wire.InboxQuery{After: r.position.After, Wait: longPoll.Seconds(), Steps: true})
	if inbox == nil {
		return err
	}
	if client.HasWarning(inbox.Tail, wire.WarnPastEnd) {
		r.position.After = 0
	}
	for _, word := range inbox.Items {
		if err := r.deliver(ctx, word); err != nil {
			return err
		}
	}
	for _, step := range inbox.Steps {
		if !inbox.More {
			r.position.After = max(r.position.After, step.Seq)
		}
	}
	return nil
}

func (r *run) inbox(ctx context.Context, query wire.InboxQuery) (*wire.Inbox, error) {
	return retryForever(ctx, r.Stderr, func() (*wire.Inbox, error) { return r.client.Await(ctx, query) })
}

func (r *run) deliver(ctx context.Context, word wire.Word) error {
	r.position.After = max(r.position.After, word.Seq)
	if err := r.Deliver(ctx, word); err != nil {
		return fmt.Errorf("word %d was not delivered, and comes again unless you pass --after %d: %w",
			word.Seq, r.position.After, err)
	}
	if word.Task != nil {
		r.position.Tasks[word.Seq] = leftAt(word.Task)
	}
	if err := saved.Write(r.file, r.position); err != nil {
		return err
	}
	if r.delivered++; r.delivered == r.Count {
		return errCountReached
	}
	return nil
}

func lockCursor(file string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(file + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errors.New("this hand has a listener already; give a second one its own --name")
	}
	return lock, err
}

// retryForever calls try until it succeeds or fails permanently. It returns nil, nil when ctx ends.
func retryForever[T any](ctx context.Context, stderr io.Writer, try func() (*T, error)) (*T, error) {
	var backoff client.Backoff
	for warned := false; ctx.Err() == nil; warned = true {
		answer, err := try()
		if !client.IsTransient(err) {
			return answer, err
		}
		if !warned && ctx.Err() == nil {
			fmt.Fprintf(stderr, "aboard: %s; still trying\n", render.Text(err.Error()))
		}
		backoff.Wait(ctx, err)
	}
	return nil, nil //nolint:nilnil // An end that was asked for is no error.
}

// Exec delivers a word by running a line of shell with the word, as JSON, on
// its standard input. It leaves out a word that a sibling hand has answered.
func Exec(line string, stdout, stderr io.Writer) func(context.Context, wire.Word) error {
	return func(ctx context.Context, word wire.Word) error {
		encoded, err := json.Marshal(word)
		if err != nil || word.Answered != "" {
			return err
		}
		cmd := proc.ShellCommand(ctx, line)
		cmd.Stdin = bytes.NewReader(append(encoded, '\n'))
		cmd.Stdout = stdout
		cmd.Stderr = stderr
		cmd.Env = append(os.Environ(),
			"ABOARD_WORD_SEQ="+strconv.FormatInt(word.Seq, 10),
			"ABOARD_WORD_CHANNEL="+word.Channel,
			"ABOARD_WORD_FROM="+word.From)
		cmd.Cancel = func() error { return proc.Terminate(cmd.Process) }
		cmd.WaitDelay = 10 * time.Second
		return cmd.Run()
	}
}
