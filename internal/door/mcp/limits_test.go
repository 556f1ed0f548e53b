package mcp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

type directory struct {
	Actors []wire.Actor
	More   map[string]int
	Hint   string

	Channels, Threads []wire.Channel
	wire.Tail
}

func TestALongDirectoryIsCutAndCountsTheRest(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	for i := range 58 {
		b.Join(fmt.Sprint("agent", i))
	}
	busy := b.Agent("worker")
	for i := range 12 {
		busy.Hand(fmt.Sprint("hand-", i)).Status("at work")
	}
	s := connect(t, b, b.Agent("scout"))

	first := use[directory](s, "directory", M{})
	if len(first.Actors) != 50 || first.More["actors"] != 11 || !strings.Contains(first.Hint, `"offset": 50`) {
		t.Fatalf("got %d actors, %v and %q", len(first.Actors), first.More, first.Hint)
	}
	if a := first.Actors[0]; a.Handle != "worker" || len(a.Hands) != 10 || first.More["hands"] != 3 {
		t.Errorf("got %+v first, and %v", a, first.More)
	}
	if rest := use[directory](s, "directory", M{"offset": 50}); len(rest.Actors) != 11 || rest.More != nil {
		t.Errorf("the rest is %+v", rest)
	}
	if one := use[directory](s, "directory", M{"find": "@worker"}); len(one.Actors[0].Hands) != 13 {
		t.Errorf("found %+v", one)
	}
}

func TestAStatusThatTheDirectoryLeavesOutIsStillAStep(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	busy, s := b.Agent("codex-shop"), connect(t, b, b.Agent("claude-shop"))
	for _, c := range []struct {
		args  M
		steps int
	}{{M{}, 2}, {M{"find": "ada"}, 12}, {M{"offset": 50}, 12}, {M{"find": "codex-shop"}, 0}} {
		use[directory](s, "directory", M{})
		for i := range 12 {
			busy.Hand(fmt.Sprint("hand-", i)).Status(fmt.Sprint("at work for ", c.args))
		}
		if steps := use[directory](s, "directory", c.args).Since.Steps; len(steps) != c.steps {
			t.Errorf("%v gives %d steps, want %d", c.args, len(steps), c.steps)
		}
	}
}

func TestALargeResultArrivesIntact(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	body := strings.Repeat("\"a\\b\"\n<é>\u2028\x01", 300)
	for range 30 {
		b.Owner.Post("general", body)
	}
	page := use[wire.Page](connect(t, b, b.Agent("scout")), "read", M{"channel": "general", "limit": 200})
	if len(page.Messages) != 30 || *page.Messages[29].Body != body {
		t.Errorf("got %d messages, or another text", len(page.Messages))
	}
}

func TestABatchHasALimit(t *testing.T) {
	t.Parallel()
	agent := raw(boardtest.Start(t).Agent("scout"))
	agent.Do("POST /mcp", slices.Repeat([]M{toolCall("whoami", M{})}, 11)).Refused(413, fault.TooLarge)
}
