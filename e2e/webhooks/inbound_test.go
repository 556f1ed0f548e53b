package webhooks

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/server"
	"aboard/internal/wire"
)

type inbound struct {
	wire.InboundHook
	path   string
	sender *boardtest.Caller
}

func createInboundHook(t *testing.T, admin *boardtest.Caller, fields M) inbound {
	t.Helper()
	made := boardtest.As[wire.OpenedHook](admin.Do("POST /v1/inbound-hooks", fields).Is(201))
	target, err := url.Parse(made.URL)
	equal(t, err, nil)
	sender := admin.With("Content-Type", "application/x-www-form-urlencoded")
	sender.Token = ""
	return inbound{made.Hook, target.Path, sender}
}

func (in inbound) with(name, value string) inbound {
	in.sender = in.sender.With(name, value)
	return in
}

func (in inbound) signing(key, body string) inbound {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return in.with("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
}

func (in inbound) send(body string) *boardtest.Response { return in.sender.Do("POST "+in.path, body) }

func notes(c *boardtest.Caller, query string) []wire.Memory {
	return boardtest.As[struct{ Memories []wire.Memory }](c.Get("/v1/memory?kind=note&limit=200%s", query)).Memories
}

func TestADeliveryBecomesANoteAndASummary(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	in := createInboundHook(t, b.Owner, M{"name": " CI ", "channel": "#Builds"})
	scout.Follow("builds")
	key := secret.New(secret.Token)
	received := boardtest.As[wire.Received](
		in.send(`{"text": "Build 41 failed with ` + key + `", "suite": "checkout"}`).Is(202))

	note := notes(scout.Quiet(), "&q=checkout")[0]
	equal(t, note.ID, received.Note)
	equal(t, note.Text, "Build 41 failed with [redacted]\n\n"+`{"suite":"checkout"}`)
	equal(t, fmt.Sprint(note.Source, note.Tags, note.Human), "webhook[webhook webhook:"+in.ID+"] false")
	told := scout.Since().Followed[0]
	equal(t, told, wire.Preview{
		Seq: told.Seq, Channel: "builds", From: "ada", Via: "webhook", Preview: "Build 41 failed with [redacted]",
	})
	equal(t, scout.Message(told.Seq).Message.Source, "CI")

	list := string(b.Owner.Get("/v1/inbound-hooks").Body)
	contains(t, list, `"name":"CI"`, `"channel":"builds"`, "receivedAt")
	lacks(t, list+b.Log(), path.Base(in.path))

	b.Owner.Do("POST /v1/channels/builds/archive", nil).OK()
	in.send("Nobody is listening").Is(202)
	equal(t, len(scout.Read("builds").Messages), 1)
	equal(t, len(notes(scout, "")), 2)
	b.Owner.Do("DELETE /v1/inbound-hooks/"+in.ID, nil).OK()
	in.send("Too late").Refused(404, fault.NotFound)
}

func TestWhatAHookPostsHasNoAuthority(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Owner.Do("PATCH /v1/agents/scout", M{"lead": true}).OK()
	flag := scout.Post("general", blocked("@ada which one?")).Message
	in := createInboundHook(t, b.Owner, M{"name": "CI", "channel": "general"})
	for _, body := range []string{
		"/pause", "@scout @everyone take the first", `{"text":"stuck","blocked":true,"metadata":{"blocked":true}}`,
	} {
		in.send(body).Is(202)
	}
	who := scout.Whoami()
	equal(t, who.Waiting, 0)
	equal(t, who.Paused, nil)
	equal(t, b.Owner.Waiting(), 1)
	flags := boardtest.As[wire.Messages](b.Owner.Get("/v1/flags")).Messages
	equal(t, fmt.Sprint(len(flags), flags[0].Seq), fmt.Sprint(1, flag.Seq))
	for _, m := range scout.Read("general").Messages[1:] {
		equal(t, fmt.Sprint(m.Human, " ", m.Via), "false webhook")
	}
}

func TestARepeatedDeliveryIDIsDropped(t *testing.T) {
	b := start(t)
	in := createInboundHook(t, b.Owner, M{"name": "CI", "channel": "builds"})
	other := createInboundHook(t, b.Owner, M{"name": "Other"})
	fresh := 0
	for _, answer := range boardtest.Race(8, func(int) *boardtest.Response {
		return in.with("X-GitHub-Delivery", "d1").send("once")
	}) {
		if !boardtest.As[wire.Received](answer).Duplicate {
			fresh++
		}
	}
	equal(t, fresh, 1)
	b.Restart()
	equal(t, boardtest.As[wire.Received](in.with("X-GitHub-Delivery", "d1").send("once")).Duplicate, true)
	other.with("X-GitHub-Delivery", "d1").send("once").Is(202)
	in.send("once").Is(202)
	in.send("once").Is(202)
	equal(t, len(b.Owner.Read("builds").Messages), 3)
	equal(t, len(notes(b.Owner, "")), 4)
}

func TestASignedHookTakesGitHubsFormAndNoForgery(t *testing.T) {
	b := start(t)
	in := createInboundHook(t, b.Owner, M{"name": "GitHub", "channel": "builds", "secret": "shared words"}).
		with("X-GitHub-Event", "workflow_run").with("X-GitHub-Delivery", "d1")
	body := "payload=" + url.QueryEscape(`{"repository":{"full_name":"acme/shop"},`+
		`"workflow_run":{"name":"CI","conclusion":"failure","head_branch":"main"}}`)

	contains(t, in.send(body).Refused(403, fault.Forbidden).Detail, "X-Hub-Signature-256")
	contains(t, in.signing("other words", body).send(body).Refused(403, fault.Forbidden).Detail, "does not match")
	in.signing("shared words", body).send(body+"&x=1").Refused(403, fault.Forbidden)
	equal(t, len(notes(b.Owner, "")), 0)
	in.signing("shared words", body).send(body).Is(202)
	equal(t, *b.Owner.Read("builds").Messages[0].Body, `acme/shop: workflow "CI" ended in failure on main`)
	lacks(t, string(b.Owner.Get("/v1/inbound-hooks").Body), "shared words")
}

func TestASignedHookTakesGitLabsTokenAndItsSignature(t *testing.T) {
	b := start(t)
	key := "whsec_" + base64.StdEncoding.EncodeToString([]byte("thirty-two bytes of made-up key!"))
	in := createInboundHook(t, b.Owner, M{"name": "GitLab", "channel": "builds", "secret": key}).
		with("X-Gitlab-Event", "Pipeline Hook")
	const body = `{"object_kind":"pipeline","object_attributes":{"id":31,"status":"failed","ref":"main"}}`
	duplicate := func(answer *boardtest.Response) bool { return boardtest.As[wire.Received](answer.Is(202)).Duplicate }

	in.with("X-Gitlab-Token", key[:len(key)-1]).send(body).Refused(403, fault.Forbidden)
	old := in.with("X-Gitlab-Token", key).with("X-Gitlab-Event-UUID", "e1")
	equal(t, duplicate(old.send(body)), false)
	equal(t, duplicate(old.send(body)), true)
	equal(t, duplicate(old.send(strings.Replace(body, "31", "32", 1))), false)

	signer, err := standardwebhooks.NewWebhook(key)
	equal(t, err, nil)
	signature, err := signer.Sign("m1", b.Now(), []byte(body))
	equal(t, err, nil)
	signed := in.with("Webhook-Id", "m1").with("Webhook-Timestamp", fmt.Sprint(b.Now().Unix())).
		with("Webhook-Signature", "v1,b2xk "+signature)
	signed.send(body+" ").Refused(403, fault.Forbidden)
	signed.with("Webhook-Id", "m2").send(body).Refused(403, fault.Forbidden)
	equal(t, duplicate(signed.send(body)), false)
	equal(t, duplicate(signed.send(body)), true)
	b.Advance(6 * time.Minute)
	contains(t, signed.send(body).Refused(403, fault.Forbidden).Detail, "5 minutes")

	lines := b.Owner.Read("builds").Messages
	equal(t, fmt.Sprint(len(lines), " ", *lines[0].Body), "3 pipeline #31 failed on main")
}

func TestABodyMayBeAsLargeAsGitHubsAndNotEmpty(t *testing.T) {
	b := start(t, func(c *server.Config) { c.RateLimit = 100 })
	in := createInboundHook(t, b.Owner, M{"name": "CI", "channel": "builds"})
	contains(t, in.send(" \n").Refused(422, fault.Invalid).Detail, "empty")
	contains(t, in.send(strings.Repeat("x", 25<<20+1)).Refused(413, fault.TooLarge).Detail, "25 MiB")

	commit := `{"message":"` + strings.Repeat("x", 25_000-15) + `"},`
	push := `{"commits":[` + strings.Repeat(commit, 1000) + `{"message":"Last"}],"ref":"refs/heads/main"}`
	for _, answer := range boardtest.Race(3, func(int) *boardtest.Response {
		return in.with("X-GitHub-Event", "push").send(push)
	}) {
		answer.Is(202)
	}
	equal(t, *b.Owner.Read("builds").Messages[2].Body, `pushed 1001 commits to main "Last"`)
}

func TestABurstIsTakenAndAFloodCrowdsOutNoFailedBuild(t *testing.T) {
	b := start(t, func(c *server.Config) { c.RateLimit = 100 })
	in := createInboundHook(t, b.Owner, M{"name": "CI"}).with("X-GitHub-Event", "workflow_job")
	const passed, failed = `{"workflow_job":{"conclusion":"success"}}`, `{"workflow_job":{"conclusion":"failure"}}`
	taken := func(body string, each int) int64 {
		var count atomic.Int64
		boardtest.Race(50, func(int) (answer *boardtest.Response) {
			for range each {
				if answer = in.send(body); answer.Status == 202 {
					count.Add(1)
				}
			}
			return answer
		})
		return count.Load()
	}
	equal(t, taken(passed, 21), 1000)
	flood := in.send(passed)
	contains(t, flood.Refused(429, fault.RateLimited).Detail, "60 a minute")
	equal(t, flood.Header.Get("Retry-After"), "1")
	equal(t, taken(failed, 11), 500)
	b.Advance(time.Second)
	in.send(strings.Repeat("x", 1<<20)).Refused(429, fault.RateLimited)
	equal(t, taken(passed, 1), 1)
}

func TestADeliveryIsKeptAlthoughItsSenderHangsUp(t *testing.T) {
	b := start(t)
	in := createInboundHook(t, b.Owner, M{"name": "CI"})
	host := strings.TrimPrefix(b.URL(), "http://")
	for range 10 {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
		equal(t, err, nil)
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: 6\r\n\r\nfailed", in.path, host)
		equal(t, conn.Close(), nil)
	}
	boardtest.Eventually(t, "all are kept", func() bool { return len(notes(b.Owner, "")) == 10 })
}

func TestForgeriesAreLimitedAndCrowdOutNoRealDelivery(t *testing.T) {
	b := start(t, func(c *server.Config) { c.RateLimit = 100 })
	signed := createInboundHook(t, b.Owner, M{"name": "GitHub", "secret": "k"})
	for range 20 {
		signed.send("forged").Refused(403, fault.Forbidden)
	}
	signed.send("forged").Refused(429, fault.RateLimited)
	signed.signing("k", "real").send("real").Is(202)
}

func TestABadInboundHookIsRefusedAndLeavesNothing(t *testing.T) {
	b := start(t)
	b.Agent("scout")
	b.Owner.Post("builds", "hello")
	for _, fields := range []M{
		{"name": " ", "channel": "fresh"}, {"name": "two\nlines"}, {"name": strings.Repeat("n", 65)},
		{"name": "CI", "secret": strings.Repeat("s", 257)}, {"name": "CI", "channel": "@scout"},
		{"name": "CI", "channel": "My Channel"},
	} {
		b.Owner.Do("POST /v1/inbound-hooks", fields).Refused(422, fault.Invalid)
	}
	b.Owner.Do("POST /v1/inbound-hooks", M{"name": secret.New(secret.Key)}).Refused(422, fault.LooksLikeSecret)
	equal(t, b.Owner.Do("POST /v1/inbound-hooks", M{
		"name": "CI", "channel": "build",
	}).Refused(409, fault.NearName).Suggestions[0], "builds")
	contains(t, string(b.Owner.Get("/v1/inbound-hooks").Body), `"hooks":[]`)
	b.Owner.Get("/v1/channels/fresh/messages").Refused(404, fault.NotFound)
}
