package mcp_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func TestEachConnectionIsAHandAndKeepsItAcrossARestart(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("scout")
	one, two := connect(t, b, agent), connect(t, b, agent)
	before := one.hand()
	if before.Shared || before == two.hand() {
		t.Fatalf("both connections are %+v", before)
	}
	b.Owner.Post("general", "@scout a word")
	b.Restart()
	after := use[wire.Whoami](one, "whoami", nil)
	if after.Hand != before || after.Map != nil || len(after.Since.Addressed) != 1 {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestAHeaderOutranksAConversationWhichOutranksTheSession(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("scout")
	named, plain := dial(t, b.URL()+"/mcp", agent, "desk"), connect(t, b, agent)
	own := plain.hand().Name
	for _, meta := range []sdk.Meta{
		{"x-codex-turn-metadata": M{"session_id": "chat"}, "threadId": "other"},
		{"threadId": "chat", "x-codex-turn-metadata": "unreadable"},
		{"vscode.conversationId": "chat"},
		{"ai.opencode/sessionID": "chat"},
		{"sessionID": "chat"},
	} {
		named.meta, plain.meta = meta, meta
		if named.hand().Name != agent.Hand("desk").Name() || plain.hand().Name != agent.Hand("chat").Name() {
			t.Errorf("with %v the hands are %v and %v", meta, named.hand(), plain.hand())
		}
	}
	plain.meta = sdk.Meta{"vscode.conversationId": "chat://é " + strings.Repeat("x", 200)}
	if long := plain.hand(); long.Name == own || long != plain.hand() {
		t.Errorf("a long id gave the hand %v", long)
	}
}

func TestTheSessionlessProtocolIsOfferedOnlyWhereAHandSurvivesIt(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("scout")
	for _, c := range []struct {
		query, hand, version string
		shared               bool
	}{
		{"", "", "2025-11-25", false},
		{"", "desk", "2026-07-28", false},
		{"?sessionless=1", "", "2026-07-28", true},
	} {
		s := dial(t, b.URL()+"/mcp"+c.query, agent, c.hand)
		if version := s.InitializeResult().ProtocolVersion; version != c.version || s.hand().Shared != c.shared {
			t.Errorf("%+v: spoke %s as %+v", c, version, s.hand())
		}
	}
}

func TestEndingASessionReleasesItsHoldsButNotThoseOfANamedHand(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("scout")
	s := connect(t, b, agent)
	s.text("set_status", M{"holds": []string{"brief"}})
	agent.Hand("desk").Status("working", "lasting")
	s.Close()
	agent.Hand("desk").With("Mcp-Session-Id", "any").Do("DELETE /mcp", nil).Is(http.StatusNoContent)
	if holds := boardtest.As[wire.Holds](b.Owner.Get("/v1/holds")).Holds; len(holds) != 1 || holds[0].Key != "lasting" {
		t.Errorf("the holds are %+v", holds)
	}
}

func TestAWordEndsAWait(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	waiting := raw(b.Agent("scout")).Go("POST /mcp", toolCall("inbox", M{"wait": 50}))
	b.AwaitLive("scout", true)
	b.Owner.Post("general", "@scout wake up")
	if text := payload(waiting()); !strings.Contains(text, "wake up") {
		t.Errorf("the wait gave %s", text)
	}
}

// cancellation cancels the request that toolCall makes.
var cancellation = M{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": M{"requestId": 1}}

func TestAnAbandonedWaitMovesNoCursor(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"hanging up", "cancelling", "cancelling on another node"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			b := boardtest.Start(t)
			node := b
			if how == "cancelling on another node" {
				node = b.Node(t)
			}
			scout := raw(b.Agent("scout")).With("Mcp-Session-Id", "one")
			scout.Do("POST /mcp", toolCall("whoami", nil)).OK()
			b.Owner.Post("all-hands", "news")

			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			go scout.DoContext(ctx, "POST /mcp", toolCall("inbox", M{"wait": 50, "ack": true}))
			b.AwaitLive("scout", true)
			if how == "hanging up" {
				hangUp()
			} else {
				scout.Via(node).Do("POST /mcp", cancellation).Is(http.StatusAccepted)
			}
			b.AwaitLive("scout", false)

			b.Owner.Post("general", "@scout a word")
			me := scout.Hand("one").Whoami()
			if len(me.Since.Followed) != 1 || len(me.Since.Addressed) != 1 || me.Waiting != 1 {
				t.Errorf("afterwards the hand is told %+v, with %d waiting", me.Since, me.Waiting)
			}
		})
	}
}

func TestACancellationThatOvertakesItsWaitStillEndsIt(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := raw(b.Agent("scout")).With("Mcp-Session-Id", "one")
	cancel := func() {
		scout.Do("POST /mcp", cancellation).Is(http.StatusAccepted)
	}
	wait := func() string { return payload(scout.Do("POST /mcp", toolCall("inbox", M{"wait": 50, "ack": true}))) }
	b.Owner.Post("general", "@scout a word")

	cancel()
	if text := wait(); !strings.Contains(text, "cancelled") {
		t.Errorf("the cancelled wait gave %s", text)
	}
	// A cancellation that arrives after its call has ended expires, so it cannot end a later call with the same id.
	cancel()
	b.Advance(2 * time.Second)
	if text := wait(); !strings.Contains(text, "a word") {
		t.Errorf("the next wait gave %s", text)
	}
}

func TestOnlyItsSenderCanCancelAWait(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := raw(b.Agent("scout")), raw(b.Agent("pilot"))
	waiting := scout.With("Mcp-Session-Id", "one").Go("POST /mcp", toolCall("inbox", M{"wait": 50}))
	b.AwaitLive("scout", true)
	for _, other := range []*boardtest.Caller{
		scout.With("Mcp-Session-Id", "two"), pilot.With("Mcp-Session-Id", "one"),
	} {
		other.Do("POST /mcp", cancellation).Is(http.StatusAccepted)
	}
	b.Owner.Post("general", "@scout still here")
	if text := payload(waiting()); !strings.Contains(text, "still here") {
		t.Errorf("the wait gave %s", text)
	}
}

func TestARepeatedCallPostsOnce(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := raw(b.Agent("scout")).With(wire.HeaderIdempotency, "k")
	for range 2 {
		scout.Do("POST /mcp", toolCall("post", M{"channel": "general", "body": "once"})).OK()
	}
	if page := b.Owner.Read("general"); len(page.Messages) != 1 {
		t.Errorf("general has %+v", page.Messages)
	}
}

func TestAToolCallIsAnsweredInPlainJSONInBothProtocolEras(t *testing.T) {
	t.Parallel()
	scout := raw(boardtest.Start(t).Agent("scout")).Hand("desk")
	modern := scout.With("Mcp-Protocol-Version", "2026-07-28").
		With("Mcp-Method", "tools/call").With("Mcp-Name", "follow")
	modernMeta := M{sdk.MetaKeyProtocolVersion: "2026-07-28", sdk.MetaKeyClientCapabilities: M{}}
	for _, c := range []struct {
		caller     *boardtest.Caller
		meta       M
		resultType string
	}{{scout, M{}, ""}, {modern, modernMeta, "complete"}} {
		for channel, refused := range map[string]bool{"general": false, "all-hands": true} {
			params := M{"name": "follow", "arguments": M{"channel": channel}, "_meta": c.meta}
			answer := c.caller.Do("POST /mcp", M{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
			result := boardtest.As[struct {
				Result struct {
					Content    []M
					IsError    bool
					ResultType string
				}
			}](answer).Result
			if answer.Header.Get("Content-Type") != "application/json" ||
				len(result.Content) != 1 || result.IsError != refused || result.ResultType != c.resultType {
				t.Errorf("following %s with %v gave %s", channel, c.meta, answer)
			}
		}
	}
}

func TestMalformedRequestsAreRefusedAndPostNothing(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := raw(b.Agent("scout"))
	call := toolCall("post", M{"channel": "general", "body": "a"})
	raw(b.Bearer("")).Do("POST /mcp", call).Refused(401, fault.Unauthorized)
	raw(b.Bearer(b.Key)).Do("POST /mcp", call).Refused(401, fault.Unauthorized)
	scout.With("Origin", "https://evil.example").Do("POST /mcp", call).Refused(403, fault.Forbidden)
	scout.With("Host", "evil.example").Do("POST /mcp", call).Refused(403, fault.Forbidden)
	scout.Do("GET /mcp", nil).Refused(405, fault.WrongMethod)
	scout.Do("POST /mcp", `{"jsonrpc":`).Refused(400, fault.BadRequest)
	scout.Do("POST /mcp", toolCall("post", M{"body": strings.Repeat("a", 256<<10)})).Refused(413, fault.TooLarge)
	scout.With("Mcp-Protocol-Version", "1999-01-01").Do("POST /mcp", call).Is(400)
	scout.Hand("desk").With("Mcp-Protocol-Version", "2026-07-28").Do("POST /mcp", call).Is(400)
	if text := payload(scout.Do("POST /mcp", toolCall("shout", nil))); !strings.Contains(text, `"code":-32602`) {
		t.Errorf("an unknown tool gave %s", text)
	}
	if page := b.Owner.Read("general"); len(page.Messages) != 0 {
		t.Errorf("general has %+v", page.Messages)
	}
}
