package webhooks

import (
	"fmt"
	"mime"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"aboard/internal/secret"
	"aboard/internal/wire"
)

func TestAJSONDeliveryVerifiesWithTheStandardLibrary(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	h := subscribe(t, b.Owner, nil, "message.flagged")
	m := scout.Post("deploys", `Ship <it> & "go"?`).Message
	m = scout.Post("deploys", M{
		"body": "Which région?", "replyTo": m.Seq, "metadata": M{"blocked": true, "n": uint64(1<<63 + 1)},
	}).Message

	got := h.next()
	verifier, err := standardwebhooks.NewWebhook(h.secret)
	equal(t, err, nil)
	equal(t, verifier.Verify([]byte(got.body), got.Header), nil)
	equal(t, verifier.Verify([]byte(got.body+" "), got.Header) == nil, false)
	equal(t, got.Get("Content-Type"), "application/json")
	contains(t, got.body, `"n":9223372036854775809`,
		`"body":"Which région?"`, `"preview":"Ship <it> &`, `"from":"scout"`, `"channel":"deploys"`)
	p := decode[wire.WebhookPayload](t, got.body)
	equal(t, p.Type, "message.flagged")
	equal(t, p.Timestamp, m.CreatedAt)
	equal(t, p.Data.Board, b.Owner.Whoami().Board)
	equal(t, p.Data.URL, fmt.Sprintf("%s/m/%d?board=%s", b.URL(), m.Seq, b.ID))
	equal(t, h.await(m.Seq, "delivered", 1).ID, got.id())
}

func TestAPushSaysWhoIsBlockedAndWhere(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	h := subscribe(t, b.Owner, M{"format": " NTFY ", "token": "tk_abc"}, "message.flagged", "message.addressed",
		"message.created")
	key := secret.New(secret.Token)
	m := scout.Post("deploys", M{
		"body": "@ada may I\n\nuse " + key + "?", "allowSecret": true, "metadata": M{"blocked": true},
	}).Message

	got := h.next()
	equal(t, got.uri, secretPath)
	equal(t, got.body, "@ada may I use [redacted]?")
	equal(t, got.Get("X-Title"), "@scout is blocked in #deploys")
	equal(t, got.Get("X-Priority"), "4")
	equal(t, got.Get("X-Click"), fmt.Sprintf("%s/m/%d?board=%s", b.URL(), m.Seq, b.ID))
	equal(t, got.Get("Authorization"), "Bearer tk_abc")

	// That message was all three events, and made one push.
	scout.DM("ada", "Done.")
	got = h.next()
	equal(t, got.Get("X-Title"), "@scout to @ada in a direct thread")
	equal(t, got.Get("X-Priority"), "3")

	createInboundHook(t, b.Owner, M{"name": "Bâtisseur 船", "channel": "deploys"}).send("Green").Is(202)
	title, err := new(mime.WordDecoder).DecodeHeader(h.next().Get("X-Title"))
	equal(t, err, nil)
	equal(t, title, "Bâtisseur 船 (webhook) in #deploys")
}

func TestAPushSaysWhatBecameOfATask(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout").Hand("one")
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "task.updated")
	task := b.Owner.Post("deploys", M{"body": "Ship v2", "task": true}).Message.Seq
	expect := func(title string) {
		got := h.next()
		equal(t, got.Get("X-Title"), fmt.Sprintf(title, task))
		equal(t, got.body, "Ship v2")
	}
	scout.Do("POST /v1/tasks/take", M{"seq": task}).OK()
	expect("@scout took task %d in #deploys")
	scout.Do("DELETE /v1/hand", nil).OK()
	expect("@scout left task %d unfinished in #deploys")
	scout.Post("deploys", M{"body": "Shipped", "replyTo": task, "done": true})
	expect("@scout finished task %d in #deploys")
}

func TestAnAgentsTextPingsNobodyInSlackOrDiscord(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	slack := subscribe(t, b.Owner, M{"format": "slack"}, "message.flagged")
	room := listen(t)
	subscribe(t, b.Owner, M{"format": "discord", "url": room.url() + "?thread_id=7"}, "message.flagged")
	m := scout.Post("deploys", blocked("<!channel> <@U123> & @everyone\r\n[safe](https://x.test)")).Message
	link := fmt.Sprintf("%s/m/%d?board=%s", b.URL(), m.Seq, b.ID)

	equal(t, decode[M](t, slack.next().body)["text"], any("*<"+link+"|@scout is blocked in #deploys>*\n"+
		"> &lt;!channel&gt; &lt;@U123&gt; &amp; @everyone\n> [safe](https://x.test)"))

	got := room.next()
	equal(t, got.uri, secretPath+"?thread_id=7&wait=true")
	contains(t, got.body, `"allowed_mentions":{"parse":[]}`,
		"**@scout is blocked in #deploys**", link, ">>> <!channel>")
	lacks(t, got.body, "](")
}

func TestEveryEventReadsWellToAPerson(t *testing.T) {
	b := start(t)
	one := b.Agent("one")
	h := subscribe(t, b.Owner, M{"format": "ntfy"}, "actor.joined", "loop.detected")
	program := subscribe(t, b.Owner, nil, "actor.joined", "loop.detected")
	two := b.Agent("two")
	for range 12 {
		one.DM("two", "After you")
		two.DM("one", "No, after you")
	}
	equal(t, strings.HasPrefix(h.next().Get("X-Title"), "@two joined "), true)
	got := h.next()
	equal(t, got.Get("X-Title"), "Agents are going round in circles in the thread of @one and @two")
	equal(t, got.Get("X-Priority"), "4")
	contains(t, got.Get("X-Click"), "/m/")
	equal(t, program.payload().Data.Actor.Handle, "two")
	equal(t, program.payload().Data.Channel.Name, "@one+@two")

	equal(t, h.test().State, "delivered")
	contains(t, h.next().body, "This webhook works")
}
