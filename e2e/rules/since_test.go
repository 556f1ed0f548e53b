package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func TestEveryAnswerToATokenEndsWithTheNews(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	mine := say(scout, "deploys", "mine")
	ending := regexp.MustCompile(`"waiting":\d+,"since":\{.*\}\}\s*$`)
	for _, c := range []call{
		{"GET /v1/whoami", nil},
		{"GET /v1/actors", nil},
		{"GET /v1/channels", nil},
		{"PATCH /v1/channels/deploys", M{"topic": "x"}},
		{"GET /v1/channels/deploys/messages", nil},
		{"POST /v1/channels/deploys/messages", M{"body": "x"}},
		{"POST /v1/dm", M{"to": "ada", "body": "x"}},
		{"DELETE /v1/channels/deploys/follow", nil},
		{"POST /v1/channels/deploys/follow", nil},
		{fmt.Sprint("GET /v1/messages/", mine), nil},
		{fmt.Sprint("DELETE /v1/messages/", mine), nil},
		{"GET /v1/flags", nil},
		{"POST /v1/inbox", M{"limit": 1}},
		{"PUT /v1/status", M{"text": "x"}},
		{"DELETE /v1/status", nil},
		{"GET /v1/holds", nil},
		{"POST /v1/stream/tickets", nil},
	} {
		word := say(b.Owner, "general", "@scout news")
		r := scout.Do(c.route, c.body).OK()
		assert(t, ending.Match(r.Body), "want waiting and since last, but %s", r)
		equalList(t, "words told by "+c.route, words(as[wire.Done](r).Since.Addressed), word)
	}
	contains(t, "an answer with no news", text(scout.Get("/v1/whoami")), `"since":{}`)
}

func TestAWordArrivesWhole(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), hand(b.Agent("pilot"), "one")
	m := pilot.Post("deploys", M{"body": "@scout ready?", "metadata": M{"pr": 12}}).Message
	equal(t, "the word", text(scout.Since().Addressed[0]), text(wire.Word{
		Seq: m.Seq, Channel: "deploys", From: "pilot", Hand: pilot.Name(), Body: "@scout ready?", At: m.CreatedAt,
		Metadata: m.Metadata,
	}))
}

func TestWordsComeTenAtATimeAndNoneIsSkipped(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	said := sayMany(b.Owner, "general", "@scout word %d", 23)
	first := scout.Whoami()
	equal(t, "the first answer", words(first.Since.Addressed), said[:10])
	equalList(t, "left and waiting", []int{first.Since.More.Addressed, first.Waiting}, 13, 23)
	b.Restart()
	equal(t, "the second", words(scout.Since().Addressed), said[10:20])
	last := scout.Since()
	equal(t, "the third", words(last.Addressed), said[20:])
	equal(t, "more", last.More, nil)
	equal(t, "the fourth", scout.Since(), wire.Since{})
}

func TestLongWordsComeFewAtATime(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	said := sayMany(b.Owner, "general", "@scout %d "+strings.Repeat("é", 3000), 5)
	said = append(said, b.Owner.Post("general", M{
		"body": "@scout " + strings.Repeat("x", 3990), "metadata": M{"k": strings.Repeat("x", 8000)},
	}).Message.Seq)
	var batches [][]int64
	for range 4 {
		batches = append(batches, words(scout.Since().Addressed))
	}
	equal(t, "the first batch", batches[0], said[:2])
	equal(t, "all batches", slices.Concat(batches...), said)
}

func TestFollowedTalkComesAsTheNewestTenPreviews(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	scout.Post("deploys", "following")
	sayMany(b.Owner, "all-hands", "old %d", 2)
	said := sayMany(b.Owner, "deploys", "%d\n"+strings.Repeat("é", 300), 13)
	b.Owner.Post("general", "not followed")
	word := say(b.Owner, "deploys", "@scout a word is no preview")
	b.Owner.Delete(said[0])

	since := scout.Since()
	equal(t, "previews", previews(since.Followed), said[3:])
	equal(t, "left out", since.More.Followed, map[string]int64{"deploys": 2, "all-hands": 2})
	equalList(t, "words", words(since.Addressed), word)
	p := since.Followed[0]
	assert(t, p.From == "ada" && p.Human && p.Channel == "deploys" && utf8.RuneCountInString(p.Preview) == 120,
		"the preview is %+v", p)
	equal(t, "the next answer", scout.Since(), wire.Since{})
}

func TestAHandHearsItsSiblingsAndNotItself(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	first := one.Post("deploys", "starting")
	thread := one.DM("ada", "a question")
	equal(t, "its own news", []wire.Since{*first.Since, *thread.Since, one.Since()}, make([]wire.Since, 3))
	heard := two.Since().Followed
	equalList(t, "a sibling's previews", previews(heard), first.Message.Seq, thread.Message.Seq)
	equal(t, "the thread's name", heard[1].Channel, "@ada")
}

func TestNewsDoesNotRepeatWhatTheAnswerCarries(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	scout.Post("deploys", "following")
	b.Owner.Post("deploys", "@scout a word")
	b.Owner.Post("deploys", "talk")
	elsewhere := say(b.Owner, "general", "@scout elsewhere")
	since := scout.Read("deploys").Since
	equalList(t, "words beside a page", words(since.Addressed), elsewhere)
	equalList(t, "previews beside a page", since.Followed)

	b.Owner.Post("deploys", "@scout another")
	equal(t, "beside the inbox", *scout.Inbox().Since, wire.Since{})
	equal(t, "beside one message", *scout.Message(say(b.Owner, "deploys", "@scout a third")).Since, wire.Since{})
	equal(t, "afterwards", scout.Since(), wire.Since{})
}

func TestAWordReadAheadOfABacklogIsNotToldAgain(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	backlog := sayMany(b.Owner, "general", "@scout word %d", 15)
	b.Owner.Post("deploys", "@scout the newest")
	equal(t, "beside the page", words(scout.Read("deploys").Since.Addressed), backlog[:10])
	equal(t, "the rest", words(scout.Since().Addressed), backlog[10:])
}

func TestARefusalMovesNoCursor(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	pilot.Status("migrating", "db")
	word, talk := say(b.Owner, "general", "@scout hello"), say(b.Owner, "all-hands", "talk")
	scout.Try("general", " ").Refused(422, "invalid")
	scout.Try("genral", "x").Refused(409, "near_name")
	scout.Get("/v1/channels/nowhere/messages").Refused(404, "not_found")
	tryHold(scout, "db").Refused(409, "held")
	scout.Stream("after=0").Through(talk)

	since := scout.Since()
	equalList(t, "words", words(since.Addressed), word)
	equalList(t, "previews", previews(since.Followed), talk)
}

func TestAProgramThatTurnsSinceOffConsumesNothing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout").Hand("one")
	program := scout.Quiet()
	word := say(b.Owner, "general", "@scout hello")
	for _, tail := range []wire.Tail{
		program.Whoami().Tail, program.Read("general").Tail, program.Inbox().Tail,
		program.Post("general", "from a script").Tail,
	} {
		equal(t, "the tail", tail, wire.Tail{Waiting: 1, Since: &wire.Since{}})
	}
	first := scout.Whoami()
	assert(t, first.Map != nil, "the map was not kept")
	equalList(t, "words", words(first.Since.Addressed), word)

	equal(t, "waiting after a program acks", program.Ack().Waiting, 0)
}

func TestANewHandStartsAtThePresentWithTheUnhandledWords(t *testing.T) {
	b := start(t)
	one := hand(b.Agent("scout"), "one")
	b.Owner.Post("general", "@scout handled")
	one.Ack()
	shown := say(b.Owner, "general", "@scout only shown")
	one.Since()
	unseen := say(b.Owner, "general", "@scout unseen")
	b.Owner.Post("all-hands", "old talk")

	first := one.Hand("new").Whoami()
	equalList(t, "words", words(first.Since.Addressed), shown, unseen)
	equalList(t, "previews", first.Since.Followed)
	equal(t, "waiting", first.Waiting, 2)
}

func TestACallWithNoNewsWritesNothing(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	scout.Status("working", "db")
	word := say(b.Owner, "general", "@scout shown and still waiting")
	scout.Post("deploys", "hello")
	look := func() {
		scout.Whoami()
		scout.Inbox()
		scout.Read("deploys")
		scout.Message(word)
		scout.Channels()
		scout.Quiet().Read("general")
		b.Owner.Read("deploys")
		for _, path := range []string{"/v1/actors", "/v1/holds", "/v1/flags", "/v1/whoami?map=true"} {
			scout.Get("%s", path).OK()
		}
	}
	look()
	// Presence is saved in the background, so one round may see a commit by chance. A call that writes would fail every
	// round.
	boardtest.Eventually(t, "a round of calls commits nothing", func() bool {
		b.Owner.Post("general", "talk that the agent does not follow")
		before := b.Commits()
		look()
		return b.Commits() == before
	})
}

func TestAPostAndItsNewsShareOneCommit(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	boardtest.Eventually(t, "a post with news takes one commit", func() bool {
		word := say(b.Owner, "general", "@scout news")
		before := b.Commits()
		equalList(t, "words", words(scout.Post("deploys", "hello").Since.Addressed), word)
		return b.Commits() == before+1
	})
}
