package rules

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

func mentionsLimit(t *testing.T, detail string, limit int) {
	t.Helper()
	contains(t, "the refusal", strings.ReplaceAll(detail, ",", ""), strconv.Itoa(limit))
}

// untilLimited repeats a request until it is refused for its rate, and returns how many got through.
func untilLimited(t *testing.T, request func() *Response) int {
	t.Helper()
	for passed := range 200 {
		if r := request(); r.Status == 429 {
			r.Refused(429, "rate_limited")
			seconds, err := strconv.Atoi(r.Header.Get("Retry-After"))
			assert(t, err == nil && seconds >= 1, "Retry-After is %q", r.Header.Get("Retry-After"))
			return passed
		}
	}
	t.Fatal("200 requests were not limited")
	return 0
}

func TestARequestBodyHasALimit(t *testing.T) {
	b := start(t)
	padded := func(size int) *Response {
		const post = `{"body":"x"}`
		return b.Owner.Do("POST /v1/channels/general/messages", strings.Repeat(" ", size-len(post))+post)
	}
	padded(256 << 10).Is(201)
	unchanged(t, b, func() { mentionsLimit(t, padded(256<<10+1).Refused(413, "too_large").Detail, 256) })
}

func TestJSONHasADepthLimit(t *testing.T) {
	b := start(t)
	nested := func(levels int) *Response {
		return b.Owner.Do("POST /v1/channels/general/messages",
			`{"body":"[[[[","metadata":{"k":`+strings.Repeat("[", levels-2)+strings.Repeat("]", levels-2)+`}}`)
	}
	nested(32).Is(201)
	b.Owner.Post("general", strings.Repeat(`[{"`, 100))
	unchanged(t, b, func() {
		for _, levels := range []int{33, 100_000} {
			r := nested(levels)
			assert(t, r.Status == 400 || r.Status == 422, "want a refusal, but %s", r)
			mentionsLimit(t, text(r), 32)
		}
	})
}

func TestPagesAndWaitsHaveLimits(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	mentionsLimit(t, scout.Get("/v1/channels/general/messages?limit=201").Refused(422, "invalid").Detail, 200)
	mentionsLimit(t, b.Owner.Get("/v1/audit?limit=201").Refused(422, "invalid").Detail, 200)
	mentionsLimit(t, scout.Do("POST /v1/inbox", M{"limit": 201}).Refused(422, "invalid").Detail, 200)
	mentionsLimit(t, scout.Do("POST /v1/inbox", M{"wait": 301}).Refused(422, "invalid").Detail, 300)
	for _, query := range []M{{"wait": -1}, {"wait": 1e300}, {"limit": 0}, {"after": -1}} {
		scout.Do("POST /v1/inbox", query).Refused(422, "invalid")
	}
}

func TestAnActorsRateIsSharedByItsHandsAndSparesOthers(t *testing.T) {
	b := start(t, func(c *server.Config) { c.RateLimit = 4 })
	scout, pilot := b.Join("scout"), b.Join("pilot")
	passed := untilLimited(t, func() *Response { return scout.Get("/v1/whoami") })
	equal(t, "the burst", passed, 20)
	word := say(pilot, "general", "@scout hello")
	scout.Hand("other").Try("general", "too fast").Refused(429, "rate_limited")

	b.Advance(time.Second)
	equalList(t, "words after slowing down", words(scout.Since().Addressed), word)
	equalList(t, "messages", seqs(pilot.Read("general").Messages), word)
}

func TestFailedJoinsAndSignInsAreLimitedAndGoodOnesAreNot(t *testing.T) {
	b := start(t, func(c *server.Config) { c.RateLimit = 100 })
	for i := range 40 {
		b.Join(fmt.Sprint("agent-", i))
	}
	untilLimited(t, func() *Response { return b.Bearer("abk_mistyped").Do("POST /v1/join", M{"handle": "scout"}) })
	b.Advance(time.Hour)
	b.Join("scout")
	untilLimited(t, func() *Response { return verify(b, "abc_mistyped") })
	b.Owner.Whoami()
}

func TestAnActorHasSixtyFourStreamsOrWaits(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	var last *boardtest.Stream
	for range 63 {
		last = scout.Stream("")
	}
	scout.Hand("waiter").Wait(wire.InboxQuery{})
	mentionsLimit(t, scout.Get("/v1/stream").Refused(429, "rate_limited").Detail, 64)
	scout.Do("POST /v1/inbox", M{"wait": 1}).Refused(429, "rate_limited")
	scout.Inbox()
	b.Owner.Stream("")

	last.Close()
	boardtest.Eventually(t, "a closed stream frees its place", func() bool {
		return scout.Do("POST /v1/inbox", M{"wait": 0.01}).Status == 200
	})
}

func TestAReaderThatStallsSlowsNobodyAndLosesNothing(t *testing.T) {
	b := start(t)
	stalled := b.Agent("stalled").Stream("channels=general")
	prompt := b.Owner.Stream("channels=general")
	// Together these outgrow the test reader's queue of 256 events and a socket's usual 4 MiB.
	post := M{"body": strings.Repeat("🚢", 4000), "metadata": M{"k": strings.Repeat("x", 8000)}}
	var said []int64
	for range 500 {
		said = append(said, b.Owner.Post("general", post).Message.Seq)
		equal(t, "the prompt reader", prompt.Next(wire.EventMessageCreated).Seq, said[len(said)-1])
	}
	first := stalled.Next(wire.EventMessageCreated).Seq
	equal(t, "the stalled reader, resumed",
		append([]int64{first}, created(stalled.Resume().Through(said[len(said)-1]))...), said)
}
