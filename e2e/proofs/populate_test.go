//go:build unix

package proofs

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

// trickyText has characters that a careless file format would corrupt.
const trickyText = "line one\r\nline two\t\"quoted\" \\ </script> \u2028 naïve 日本語 🚢 ,\"sum\":\"00000000\"} "

// populatedBoard is a board that has a row in every table.
type populatedBoard struct {
	*boardtest.Board
	scout *boardtest.Caller
}

func populate(t *testing.T, s store) populatedBoard {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	b := boardtest.Start(t, func(c *server.Config) {
		c.Data, c.Database, c.WebhookAllow = s.dir, s.url, strs("127.0.0.1")
	})
	scout, cook, member := b.Agent("claude-shop"), b.Agent("cook"), b.Invite("bo", "member")
	other := b.Another("cy")
	for i := range 50 { // A word to this many is stored as one to a group.
		other.Agent(fmt.Sprint("crowd-", i))
	}
	other.Agent("stranger").Post("general", "@everyone on another board")
	b.Owner.Do("DELETE /v1/agents/"+b.Agent("old-hand").ID, nil).OK()
	b.Owner.Do("PATCH /v1/agents/cook", wire.Lead{Lead: true}).OK()
	b.Owner.Do("PUT /v1/agents/cook/handover", wire.NewHandover{To: "bo"}).OK()
	b.Bearer("").Do("POST /v1/pairings", object{"handle": "codex-shop", "host": "laptop"}).OK()

	for i := range 40 {
		cook.Post("galley", fmt.Sprintf("course %d is served", i))
	}
	first := scout.With("Idempotency-Key", "once").Post("shop", object{
		"body": trickyText, "metadata": json.RawMessage(`{"big":9007199254740993}`),
	})
	cook.Reply("shop", first.Message.Seq, "@claude-shop the lighthouse migration is done")
	scout.Post("shop", "@cook thanks")
	cook.Delete(cook.Post("shop", "never mind").Message.Seq)
	cook.Post("shop", object{"body": "@ada which port?", "metadata": object{"blocked": true}})
	file := boardtest.As[wire.OneFile](cook.Do("POST /v1/files?name=menu.bin", "\x00\xff"+trickyText)).File
	cook.Post("@claude-shop", object{"body": "between agents", "files": strs(file.ID)})
	member.DM("cook", "between bo and the cook")
	scout.Do("PATCH /v1/channels/shop", wire.Topic{Topic: "the shop"}).OK()
	scout.Mute("galley")
	b.Owner.Do("POST /v1/channels/"+cook.Post("attic", "dust").Message.ChannelID+"/archive", nil).OK()

	for _, r := range []wire.Remember{
		{Text: "Deploys go out on Tuesday."}, {Text: "My own note.", Shelf: true},
		{Title: "Runbook", Text: "first draft", Channel: "shop"}, {Title: "Runbook", Text: trickyText, Channel: "shop"},
	} {
		scout.Do("POST /v1/memory", r).OK()
	}
	hook := boardtest.As[wire.Subscribed](b.Owner.Do("POST /v1/webhooks", wire.NewWebhook{
		URL: receiver.URL, Events: strs(wire.EventLoopDetected),
	}))
	b.Owner.Do("POST /v1/webhooks/"+hook.Webhook.ID+"/test", nil).OK()
	inbound := boardtest.As[wire.OpenedHook](b.Owner.Do("POST /v1/inbound-hooks", wire.NewInboundHook{
		Name: "builds", Channel: "shop",
	}))
	b.Bearer("").With("X-GitHub-Delivery", "1").
		Do("POST "+strings.TrimPrefix(inbound.URL, b.URL()), object{"text": "built"}).OK()
	b.Owner.Get("/v1/search?q=lighthouse").OK()

	// One word has been shown to the hand, and one is still to be told.
	galley := scout.Hand("galley")
	galley.Status("migrating", "schema", "path:db/**")
	done := b.Owner.Post("galley", object{"body": "@cook bake", "task": true}).Message.Seq
	cook.Post("galley", object{"body": "baked", "replyTo": done, "done": true})
	b.Owner.Do("POST /v1/tasks/seen", wire.TasksSeen{UpTo: done}).OK()
	b.Owner.Post("shop", object{"body": "@claude-shop serve", "task": true, "needs": []int64{done}})
	galley.With(wire.HeaderWhere, "host=laptop&branch=main").Do("POST /v1/tasks/take", nil).OK()
	cook.Status("numbering", "migration-028+")
	cook.Do("POST /v1/wake", wire.Wake{Seqs: []int64{b.Owner.Post("galley", "@cook wake up").Message.Seq}}).OK()
	cook.Do("POST /v1/runs", nil).OK()
	cook.Do("POST /v1/edits", wire.Edits{Paths: strs("menu.go")}).OK()
	b.Owner.Post("general", "@claude-shop shown")
	galley.Since()
	b.Owner.Post("general", "@claude-shop untold")
	b.Owner.Post("general", "/pause")
	return populatedBoard{b, scout}
}

// goldenRequest is a request with its recorded response, for comparing what two stores hold.
type goldenRequest struct {
	Agent  bool              `json:"agent,omitempty"`
	Route  string            `json:"route"`
	Answer []json.RawMessage `json:"answer"`
}

func goldenRequests() []goldenRequest {
	return []goldenRequest{
		{Route: "GET /v1/export"},
		{Route: "GET /v1/flags"},
		{Route: "GET /v1/holds"},
		{Route: "GET /v1/tasks?state=all"},
		{Route: "GET /v1/boarding-key"},
		{Route: "GET /v1/agents/cook/tokens"},
		{Route: "GET /v1/webhooks"},
		{Route: "GET /v1/inbound-hooks"},
		{Route: "GET /v1/search?limit=1&q=lighthouse"},
		{Route: "GET /v1/search?limit=1&q=" + url.QueryEscape("日本語")},
		{Route: "GET /v1/memory?limit=1&q=deploy"},
		{Route: "GET /v1/channels", Agent: true},
		{Route: "POST /v1/inbox", Agent: true},
	}
}
