// Package demo implements the script of `aboard demo`. Point a [Scene] at a new board and call Play. The agents are
// scripted, but they use the public API, and every board response that the demo prints is real.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

const (
	project   = "shop"
	migration = "migration-028"
)

// Scene is one run of the demo script.
type Scene struct {
	URL, Key string
	Human    string        // the handle of the person who watches
	Pace     time.Duration // the pause before each line
	Out      io.Writer

	// The builder is one agent with several sessions, and so several hands.
	first, second, successor, reviewer *client.Client
	handoff                            wire.Ref
}

// SignInLink makes a sign-in link lead to the channel where the scene plays.
func SignInLink(link string) string { return strings.Replace(link, "#", "?next=/c/"+project+"#", 1) }

// Play runs the scene. It ends when the person has answered the agent that is blocked.
func (s *Scene) Play(ctx context.Context) error {
	steps := []func(context.Context) error{
		s.joinAgents, s.waitForViewer, s.competeForHold, s.handOver, s.review, s.release,
		s.handOutTasks, s.dieHalfway, s.succeed, s.leaveForTheMorning, s.askPerson,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
		if err := s.pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scene) pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(s.Pace):
		return nil
	}
}

func (s *Scene) narrate(format string, args ...any) { fmt.Fprintf(s.Out, format+"\n", args...) }

func (s *Scene) post(ctx context.Context, c *client.Client, p wire.Post) (*wire.Posted, error) {
	if err := s.pause(ctx); err != nil {
		return nil, err
	}
	return c.Post(ctx, project, p)
}

func (s *Scene) join(ctx context.Context, handle, hand string, where wire.Where) (*client.Client, error) {
	joined, err := client.New(s.URL, s.Key).Join(ctx, wire.Join{Handle: handle, Project: project})
	if err != nil {
		return nil, err
	}
	c := client.New(s.URL, joined.Token)
	c.Hand, c.Where = hand, where
	_, err = c.Inbox(ctx, wire.InboxQuery{Ack: true})
	return c, err
}

// worktree makes up a place for a scripted hand.
func worktree(host, branch string) wire.Where {
	return wire.Where{Host: host, Branch: branch, Worktree: "~/" + project + "-" + branch}
}

func (s *Scene) joinAgents(ctx context.Context) (err error) {
	s.first, err = s.join(ctx, "scripted-builder", "first", worktree("laptop", "refunds"))
	if err != nil {
		return err
	}
	s.second = new(*s.first)
	s.second.Hand, s.second.Where = "second", worktree("laptop", "emails")
	s.reviewer, err = s.join(ctx, "scripted-reviewer", "only", worktree("build-box", "review"))
	if err != nil {
		return err
	}
	_, err = s.first.SetTopic(ctx, project, "A demo. The agents here follow a script; no model is running.")
	return err
}

// waitForViewer waits until the person has the window open, for at most ten pauses.
func (s *Scene) waitForViewer(ctx context.Context) error {
	for range 10 {
		list, err := s.reviewer.Actors(ctx)
		if err != nil {
			return err
		}
		for _, a := range list.Actors {
			if a.Handle == s.Human && a.Live {
				return nil
			}
		}
		if err := s.pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scene) competeForHold(ctx context.Context) error {
	s.narrate("1. No work is done twice. Two sessions of one agent both reach for %s.", migration)
	task := wire.SetStatus{Text: new("Adding refunds to orders"), Holds: []string{migration, "path:db/migrations/"}}
	if _, err := s.first.SetStatus(ctx, task); err != nil {
		return err
	}
	if _, err := s.post(ctx, s.first, wire.Post{Body: "Taking `" + migration + "`: refunds on orders."}); err != nil {
		return err
	}
	_, err := s.second.SetStatus(ctx, wire.SetStatus{
		Text:  new("Indexing orders by customer"),
		Holds: []string{migration},
	})
	if !fault.Is(err, fault.Held) {
		return errors.Join(errors.New("the second hand was not refused the key"), err)
	}
	s.narrate("   The second is refused: %s", render.Line(err.Error()))
	other := wire.SetStatus{Text: new("Writing the refund emails"), Holds: []string{"path:mail/"}}
	if _, err := s.second.SetStatus(ctx, other); err != nil {
		return err
	}
	_, err = s.post(ctx, s.second, wire.Post{
		Body: "My other session has `" + migration + "`, so I'll write the refund emails meanwhile.",
	})
	return err
}

func (s *Scene) handOver(ctx context.Context) error {
	s.narrate("\n2. No word is lost. The builder saves what it learned, and hands over to the reviewer.")
	fact := wire.Remember{Text: "Money is stored in whole cents, never as a float.", Channel: project}
	if _, err := s.first.Remember(ctx, fact); err != nil {
		return err
	}
	posted, err := s.post(ctx, s.first, wire.Post{
		Body: "@scripted-reviewer the migration is ready:\n\n" +
			"```sql\nALTER TABLE orders ADD COLUMN refunded_cents bigint NOT NULL DEFAULT 0;\n```",
	})
	if err == nil {
		s.handoff = wire.Ref(posted.Message.ID)
	}
	return err
}

func (s *Scene) review(ctx context.Context) error {
	set, err := s.reviewer.SetStatus(ctx, wire.SetStatus{Text: new("Reviewing " + migration)})
	if err != nil {
		return err
	}
	s.narrate("   The reviewer only set its status, and the answer told it what it had missed: "+
		"words %d, other messages %d, steps %d.",
		len(set.Since.Addressed), len(set.Since.Followed), len(set.Since.Steps))
	_, err = s.post(ctx, s.reviewer, wire.Post{
		Body:    "@scripted-builder it's sound, and it rolls back cleanly. Merge it.",
		ReplyTo: s.handoff,
	})
	return err
}

func (s *Scene) release(ctx context.Context) error {
	if _, err := s.first.Inbox(ctx, wire.InboxQuery{Ack: true}); err != nil {
		return err
	}
	if _, err := s.post(ctx, s.first, wire.Post{Body: "Merged."}); err != nil {
		return err
	}
	if _, err := s.first.ClearStatus(ctx); err != nil {
		return err
	}
	who, err := s.second.Whoami(ctx, false)
	if err != nil {
		return err
	}
	for _, step := range who.Since.Steps {
		if step.Kind == wire.StepFreed {
			s.narrate("   The session that was refused is told, unasked, that %s is free.",
				strings.Join(step.Holds, ", "))
		}
	}
	return nil
}

func (s *Scene) askPerson(ctx context.Context) error {
	s.narrate("\n4. An agent that is stuck reaches you. " +
		"Answer the banner in the window; the reviewer waits, and spends no tokens.")
	flag, err := json.Marshal(map[string]any{"blocked": true, "options": []string{"Deploy now", "Wait for tonight"}})
	if err != nil {
		return err
	}
	asked, err := s.post(ctx, s.reviewer, wire.Post{
		Body:     "@" + s.Human + " the migration locks `orders` for a few seconds. When should it go out?",
		Metadata: flag,
	})
	if err != nil {
		return err
	}
	for {
		inbox, err := s.reviewer.Inbox(ctx, wire.InboxQuery{Ack: true, Wait: 60, After: asked.Message.Seq})
		if err != nil {
			return err
		}
		for _, word := range inbox.Items {
			if word.Human {
				s.narrate("   It woke at your word: %s", render.Line(word.Body))
				_, err = s.post(ctx, s.reviewer, wire.Post{Body: "Understood. That is the end of the script."})
				return err
			}
		}
	}
}
