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

func TestTheTaskToolListsTakesAndReleases(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	lead, worker := connect(t, b, b.Agent("claude-shop")), connect(t, b, b.Agent("codex-shop"))
	body := "Migrate. " + strings.Repeat("In detail. ", 50) + "The end."
	first := use[wire.Posted](lead, "post", M{"channel": "shop", "body": body, "task": "true"}).Message
	second := use[wire.Posted](lead, "dm", M{
		"to": "codex-shop", "body": "Deploy.", "task": true, "needs": fmt.Sprintf(`["#%d"]`, first.Seq),
	}).Message
	if second.Task.State != wire.TaskPending || !slices.Equal(second.Task.Needs, []int64{first.Seq}) {
		t.Errorf("the second task is %+v", second.Task)
	}
	list := worker.text("task", M{"action": "list"})
	if !strings.Contains(list, `"state":"pending"`) || strings.Contains(list, "The end") {
		t.Errorf("the list is %s", list)
	}

	if taken := use[wire.OneTask](worker, "task", M{"action": "take"}).Task; *taken.Body != body {
		t.Errorf("took %+v", taken)
	}
	lead.refused("task", M{"action": "take", "seq": first.Seq}, fault.Held)
	if none := worker.text("task", M{"action": "take"}); none != `{"waiting":0,"since":{}}` {
		t.Errorf("with nothing to take, the result is %s", none)
	}
	worker.text("task", M{"action": "release", "seq": first.Seq, "note": "No access."})
	if last := use[wire.OneTask](lead, "task", M{"action": "Take"}).Task.Task.Last; last.Note != "No access." {
		t.Errorf("the last hand is %+v", last)
	}
	worker.refused("task", M{"action": "done", "seq": first.Seq}, fault.Invalid)

	for done, want := range []string{wire.TaskOpen, wire.TaskPending} {
		lead.text("post", M{"channel": "shop", "body": "So.", "replyTo": first.Seq, "done": done == 0})
		if got := b.Owner.Message(second.Seq).Message.Task.State; got != want {
			t.Errorf("the second task is %s, want %s", got, want)
		}
	}
}
