package mcp_test

import (
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestTheMemoryToolRemembersRecallsAndForgets(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := connect(t, b, b.Agent("scout")), connect(t, b, b.Agent("pilot"))
	long := strings.Repeat("Tag the staging build. ", 40)
	fact := use[wire.Remembered](scout, "memory", M{"action": "remember", "text": "Staging resets on Mondays"})
	page := use[wire.Remembered](scout, "memory", M{"action": "remember", "title": "Release", "text": long})
	scout.text("memory", M{"action": "remember", "text": "staging is mine", "shelf": true})
	if !fact.Created || fact.Memory.Text != "" || page.Memory.Version != 1 {
		t.Errorf("got %+v and %+v", fact, page)
	}

	found := use[wire.Memories](pilot, "memory", M{"action": "recall", "text": "when does staging reset?"}).Memories
	if len(found) != 2 || found[0].ID != fact.Memory.ID || found[0].By != "scout" ||
		!strings.HasSuffix(found[1].Text, "…") {
		t.Errorf("got %+v", found)
	}
	for _, args := range []M{{"action": "recall", "title": "release"}, {"action": "recall", "id": page.Memory.ID}} {
		if whole := use[wire.Memories](pilot, "memory", args).Memories; len(whole) != 1 || whole[0].Text != long {
			t.Errorf("%v gave %+v", args, whole)
		}
	}
	own := use[wire.Memories](scout, "memory", M{"action": "recall", "shelf": true}).Memories
	if len(own) != 1 || own[0].Scope != "shelf" {
		t.Errorf("got %+v", own)
	}

	stale := M{"action": "remember", "title": "Release", "text": "x", "ifVersion": 7}
	pilot.refused("memory", stale, fault.StaleVersion)
	pilot.refused("memory", M{"action": "forget", "id": page.Memory.ID}, fault.Forbidden)
	pilot.refused("memory", M{"action": "forget"}, fault.Invalid)
	pilot.refused("memory", M{"action": "ponder"}, fault.Invalid)
	scout.text("memory", M{"action": "remember", "id": fact.Memory.ID, "text": "Staging resets on Fridays"})
	got := pilot.text("memory", M{"action": "recall", "text": "resets"})
	if !strings.Contains(got, "Fridays") || strings.Contains(got, "Mondays") {
		t.Errorf("got %s", got)
	}
	scout.text("memory", M{"action": "forget", "id": fact.Memory.ID})
	if got := pilot.text("memory", M{"action": "recall", "text": "resets"}); strings.Contains(got, "Fridays") {
		t.Errorf("got %s", got)
	}
}

func TestSavingAFactSaysHowToReplaceASimilarOne(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	first, second := connect(t, b, b.Agent("claude-shop")), connect(t, b, b.Agent("codex-shop"))
	got := first.text("memory", M{"action": "remember", "text": "Money is stored as dollars"})
	if strings.Contains(got, "hint") {
		t.Errorf("got %s", got)
	}
	saved := use[struct {
		wire.Remembered
		Hint string
	}](second, "memory", M{"action": "remember", "text": "Money is stored in cents"})
	if len(saved.Similar) != 1 || !strings.Contains(saved.Similar[0].Text, "dollars") ||
		!strings.Contains(saved.Hint, "forget") {
		t.Fatalf("got %+v", saved)
	}
	second.text("memory", M{"action": "forget", "id": saved.Similar[0].ID})
	found := use[wire.Memories](first, "memory", M{"action": "recall", "text": "how is money stored?"}).Memories
	if len(found) != 1 || found[0].Text != "Money is stored in cents" || found[0].Project != "shop" {
		t.Errorf("got %+v", found)
	}
}

func TestSearchKeepsToOneAuthor(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	b.Agent("pilot").Post("general", "walnuts are in")
	b.Owner.Post("general", "walnuts are out")
	found := use[wire.Found](connect(t, b, b.Agent("scout")), "search", M{"query": "walnuts", "from": "pilot"})
	if len(found.Messages) != 1 || found.Messages[0].From != "pilot" {
		t.Errorf("got %+v", found.Messages)
	}
}

func TestSearchFindsWhatRetractThenMasks(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := connect(t, b, b.Agent("scout"))
	scout.text("post", M{"channel": "general", "body": "the door code is open-sesame"})
	find := func() string {
		found := use[wire.Found](scout, "search", M{"query": "what is the door code?", "channel": "general"})
		return *found.Messages[0].Body
	}
	if got := find(); got != "the door code is open-sesame" {
		t.Errorf("got %q", got)
	}
	scout.refused("retract", M{}, fault.Invalid)
	scout.refused("retract", M{"seq": 1, "text": "open-sesame"}, fault.Invalid)
	got := use[wire.Redacted](scout, "retract", M{"text": "open-sesame"})
	if got.Messages != 1 || find() != "the door code is [redacted]" {
		t.Errorf("got %+v and %q", got, find())
	}
}
