package mcp_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestAStatusIsReadAsItWasMeant(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	for _, c := range []struct {
		args M
		life time.Duration
	}{
		{M{"holds": "db", "ttl": "2h"}, 2 * time.Hour},
		{M{"holds": `["db"]`, "ttl": "90"}, 90 * time.Second},
		{M{"hold": "db", "ttl": json.Number("600.0"), "clear": "false"}, 10 * time.Minute},
		{M{"Holds": []string{"db"}, "ttl": 0, "text": "", "clear": nil, "toolCallId": "call_1"}, time.Hour},
		{M{"status": "half way", "holds": "", "ttl": ""}, time.Hour},
	} {
		status := use[wire.StatusSet](s, "set_status", c.args).Status
		if !slices.Equal(status.Holds, []string{"db"}) || !status.ExpiresAt.Equal(b.Now().Add(c.life)) {
			t.Errorf("%v gave %+v", c.args, status)
		}
	}
	for _, args := range []M{
		{"holds": "db, cache"}, {"holds": `["db"`}, {"ttl": "soon"}, {"ttl": 1.5}, {"ttl": "NaN"},
	} {
		s.refused("set_status", args, fault.Invalid)
	}
	released := use[wire.StatusSet](s, "set_status", M{"holds": "[]"}).Released
	if !slices.Equal(released, []string{"db"}) {
		t.Errorf("released %v", released)
	}
}

func TestAPostIsReadAsItWasMeant(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	asked := b.Owner.Post("general", "ship?").Message.Seq
	const buttons = `{"blocked":true,"options":["yes","no"]}`
	for _, c := range []struct {
		tool     string
		args     M
		answers  int64
		metadata string
	}{
		{"post", M{"channel": "general", "message": "7", "reply_to": fmt.Sprint(asked)}, asked, "null"},
		{"post", M{"channel": "general", "text": 7, "replyTo": json.Number(fmt.Sprint(asked, ".0"))}, asked, "null"},
		{
			"post",
			M{"channel": "general", "content": "7", "body": "", "replyTo": 0, "metadata": M{}, "done": false},
			0, "null",
		},
		{"post", M{"channel": "general", "body": "7", "metadata": buttons}, 0, buttons},
		{"post", M{"channel": "general", "body": "7", "blocked": "true", "options": []string{"yes", "no"}}, 0, buttons},
		{
			"dm",
			M{"to": "ada", "body": "7", "blocked": 1, "options": `["yes", "no"]`, "allow_secret": "False"},
			0, buttons,
		},
	} {
		m := b.Owner.Message(use[wire.Posted](s, c.tool, c.args).Message.Seq).Message
		if *m.Body != "7" || m.Answers != c.answers || string(m.Metadata) != c.metadata {
			t.Errorf("%v gave %+v with %s", c.args, m, m.Metadata)
		}
	}
}

func TestTheOtherToolsAreReadAsTheyWereMeant(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	b.Owner.Post("general", "@scout the first lighthouse")
	b.Owner.Post("general", "the second")
	if inbox := use[wire.Inbox](s, "inbox", M{"ack": "true", "wait": ""}); len(inbox.Items) != 1 || inbox.Waiting != 0 {
		t.Errorf("the inbox is %+v", inbox)
	}
	for limit, want := range map[any]int{"1": 1, json.Number("1.0"): 1, 0: 2} {
		page := use[wire.Page](s, "read", M{"channel": "general", "limit": limit, "before": 0})
		if len(page.Messages) != want {
			t.Errorf("the limit %#v gave %d", limit, len(page.Messages))
		}
	}
	if found := use[wire.Found](s, "search", M{"q": "lighthouse"}); len(found.Messages) != 1 {
		t.Errorf("found %+v", found)
	}
	s.text("memory", M{"action": "remember", "content": "Money is in cents.", "ifVersion": 0, "title": "", "id": ""})
	s.text("memory", M{"action": "remember", "title": "Plan", "text": "one", "ifVersion": 0})
	s.refused("memory", M{"action": "remember", "title": "Plan", "text": "two", "if_version": "0"}, fault.StaleVersion)
	s.text("post", M{"channel": "general", "body": "my own secret"})
	counted := use[wire.Redacted](s, "retract", M{"seq": 0, "text": "own secret", "dry_run": "true"})
	if counted.Messages != 1 {
		t.Errorf("counted %+v", counted)
	}
	s.refused("retract", M{"seq": b.Owner.Channel("general").LastSeq, "dryRun": true}, fault.Invalid)
	if text := s.text("read", M{"channel": "general"}); !strings.Contains(text, "my own secret") {
		t.Errorf("a dry run left %s", text)
	}
}

func TestAToolCalledByTheShellsNameIsToldItsOwn(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	advice := map[string]string{"recall": "memory", "status": "set_status", "nonsense": "inbox, memory, post"}
	for name, want := range advice {
		_, err := s.CallTool(t.Context(), &sdk.CallToolParams{Name: name})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestAClientThatTakesOnlyJSONOrAddsASlashIsServed(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("scout").With("Accept", "application/json")
	for _, path := range []string{"/mcp", "/mcp/"} {
		for _, request := range []M{{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, toolCall("whoami", nil)} {
			if answer := boardtest.As[M](agent.Do("POST "+path, request)); answer["result"] == nil {
				t.Errorf("%s answers %v", path, answer)
			}
		}
	}
}

func TestEachToolSaysWhatItCanChange(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	list, err := connect(t, b, b.Agent("scout")).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var reading, destructive []string
	for _, tool := range list.Tools {
		switch hints := tool.Annotations; {
		case hints == nil || hints.OpenWorldHint == nil || *hints.OpenWorldHint:
			t.Errorf("%s seems to reach the open world", tool.Name)
		case hints.ReadOnlyHint:
			reading = append(reading, tool.Name)
		case hints.DestructiveHint == nil || *hints.DestructiveHint:
			destructive = append(destructive, tool.Name)
		}
	}
	if got := fmt.Sprint(reading, destructive); got != "[directory search whoami] [memory retract]" {
		t.Errorf("the read-only and the destructive tools are %s", got)
	}
}

func TestAnAgentClosesItsOwnFlagWithDone(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	s := connect(t, b, b.Agent("scout"))
	flagged := func() bool { return use[wire.Page](s, "read", M{"channel": "@ada"}).Messages[1].Flagged }
	seq := use[wire.Posted](s, "dm", M{"to": "ada", "body": "which port?", "blocked": true}).Message.Seq
	if !flagged() {
		t.Error("the message is not flagged")
	}
	s.text("dm", M{"to": "ada", "body": "found it", "replyTo": seq, "done": true})
	if flagged() {
		t.Error("the flag is still open")
	}
}

func TestWordsThatSiblingsHaveInHandAreALineEach(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("scout")
	idle, busy, long := dial(t, b.URL()+"/mcp", agent, "idle"), agent.Hand("busy"), strings.Repeat("a long brief ", 200)
	idle.hand()
	for range 15 {
		b.Owner.Post("general", "@scout:"+busy.Name()+" "+long)
		busy.Reply("general", b.Owner.Post("general", "@scout "+long).Message.Seq, "done")
	}
	b.Owner.Post("general", "@scout yours "+long)
	if first := idle.text("inbox", M{"ack": true}); len(first) > 8000 {
		t.Errorf("the first inbox has %d bytes: %s", len(first), first)
	}
	if rest := idle.text("inbox", M{"ack": true}); !strings.Contains(rest, "yours "+long) {
		t.Errorf("the hand's own word was cut: %s", rest)
	}
}
