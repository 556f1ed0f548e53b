package rules

import (
	"fmt"
	"slices"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

const racers = 16

// racingHands returns hands of four agents, four each.
func racingHands(b *Board) []*Caller {
	var hands []*Caller
	for i := range racers / 4 {
		agent := b.Agent(fmt.Sprint("racer-", i))
		for j := range 4 {
			hands = append(hands, hand(agent, fmt.Sprint("hand-", j)))
		}
	}
	return hands
}

// winner requires that one request succeeded and all others were refused in this way.
func winner(t *testing.T, answers []*Response, status int, code fault.Code) int {
	t.Helper()
	var won []int
	for i, r := range answers {
		if r.Status/100 == 2 {
			won = append(won, i)
		} else {
			r.Refused(status, code)
		}
	}
	assert(t, len(won) == 1, "the winners are %v", won)
	return won[0]
}

func TestOneHandWinsAKey(t *testing.T) {
	b := start(t)
	hands := racingHands(b)
	for _, key := range []func(int) string{
		func(int) string { return "migration-028" },
		func(i int) string { return fmt.Sprintf("path:src/**/%s*", "abcdefghijklmnop"[:i]) },
	} {
		answers := boardtest.Race(racers, func(i int) *Response {
			return tryHold(hands[i], fmt.Sprint("own-", i), key(i))
		})
		won := winner(t, answers, 409, "held")
		clash := answers[(won+1)%racers].Refused(409, "held").Conflicts[0]
		equalList(t, "who the losers are told has it", []string{clash.By, clash.Hand},
			hands[won].Handle, hands[won].Name())
		equalSet(t, "holds", holds(b.Owner, ""), fmt.Sprint("own-", won), key(won))
		clearStatus(hands[won])
	}
}

func TestOneJoinWinsAHandle(t *testing.T) {
	b := start(t)
	answers := boardtest.Race(racers, func(int) *Response { return tryJoin(b, M{"handle": "claude-shop"}) })
	joined := as[wire.Joined](answers[winner(t, answers, 409, "handle_taken")])
	equal(t, "welcomes", len(b.Bearer(joined.Token).Inbox().Items), 1)
	equal(t, "actors", len(as[wire.Actors](b.Owner.Get("/v1/actors")).Actors), 2)
}

func TestOneTokenSurvivesRacingRejoins(t *testing.T) {
	b := start(t)
	answers := boardtest.Race(racers, func(int) *Response { return tryJoin(b, M{"handle": "scout", "rejoin": true}) })
	winner(t, collect(answers, func(r *Response) *Response {
		return b.Bearer(as[wire.Joined](r).Token).Get("/v1/whoami")
	}), 401, "unauthorized")
}

func count[V any](items []V, match func(V) bool) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(v V) bool { return !match(v) }))
}

func TestOnePostCreatesAChannelAndAllLandInIt(t *testing.T) {
	b := start(t)
	hands := racingHands(b)
	posts := collect(boardtest.Race(racers, func(i int) *Response { return hands[i].Try("deploys", "hello") }),
		as[wire.Posted])
	equal(t, "creators", count(posts, func(p wire.Posted) bool { return p.CreatedChannel }), 1)
	equal(t, "messages", len(b.Owner.Read("deploys").Messages), racers)
}

func TestOneOfManyNearNamesBecomesAChannel(t *testing.T) {
	b := start(t)
	hands := racingHands(b)
	answers := boardtest.Race(racers, func(i int) *Response {
		return hands[i].Try(fmt.Sprintf("deploy%c", 'a'+i), "hello")
	})
	won := winner(t, answers, 409, "near_name")
	equalSet(t, "channels", names(b.Owner.Channels().Channels),
		"general", "all-hands", fmt.Sprintf("deploy%c", 'a'+won))
}

func TestOneJoinCreatesAProjectsChannel(t *testing.T) {
	b := start(t)
	joins := collect(boardtest.Race(racers, func(i int) *Response {
		return tryJoin(b, M{"handle": fmt.Sprint("agent-", i), "project": "shop"})
	}), as[wire.Joined])
	equal(t, "creators", count(joins, func(j wire.Joined) bool { return j.Subject.Created }), 1)
	equal(t, "followers", len(b.Owner.Post("shop", "@everyone").Addressed), racers)
}

func TestTwoWhoWriteAtOnceShareOneThread(t *testing.T) {
	b := start(t)
	pair := []*Caller{b.Agent("scout"), b.Agent("pilot")}
	for _, r := range boardtest.Race(racers, func(i int) *Response {
		return pair[i%2].Try("@"+pair[(i+1)%2].Handle, "hello")
	}) {
		r.Is(201)
	}
	equal(t, "messages", len(pair[0].Read("@pilot").Messages), racers)
}

func TestRacingRetriesPostOnce(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout").With(wire.HeaderIdempotency, "k")
	answers := boardtest.Race(racers, func(int) *Response { return scout.Try("general", "once") })
	got := collect(answers, func(r *Response) int64 { return as[wire.Posted](r).Message.Seq })
	equal(t, "messages", seqs(b.Owner.Read("general").Messages), slices.Compact(got))
}

func TestOneRequestRedeemsACode(t *testing.T) {
	b := start(t)
	code := boardtest.Code(b.Link("ada@example.test", ""))
	winner(t, boardtest.Race(racers, func(int) *Response { return verify(b, code) }), 401, "unauthorized")
}

func TestRacingFirstCallsMakeOneHandWithOneMap(t *testing.T) {
	b := start(t)
	scout := b.Join("scout").Hand("one")
	answers := collect(boardtest.Race(racers, func(int) *Response { return scout.Get("/v1/whoami") }), as[wire.Whoami])
	equal(t, "maps", count(answers, func(w wire.Whoami) bool { return w.Map != nil }), 1)
	equal(t, "welcomes", count(answers, func(w wire.Whoami) bool { return len(w.Since.Addressed) > 0 }), 1)
	equal(t, "hands", len(b.Owner.Actor("scout").Hands), 1)
}

func TestConcurrentCallsOfOneHandAreToldEachThingOnce(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	const rounds = 40
	var said, told, talk, heard []int64
	var unheard int64
	listen := func(since *wire.Since) {
		told, heard = append(told, words(since.Addressed)...), append(heard, previews(since.Followed)...)
		if since.More != nil {
			unheard += since.More.Followed["all-hands"]
		}
	}
	for i, r := range boardtest.Race(4*rounds, func(i int) *Response {
		return []func() *Response{
			func() *Response { return b.Owner.Try("general", "@scout a word") },
			func() *Response { return b.Owner.Try("all-hands", "talk") },
			func() *Response { return scout.Get("/v1/whoami") },
			func() *Response { return scout.Try("deploys", "busy") },
		}[i%4]()
	}) {
		switch answer := as[wire.Posted](r); i % 4 {
		case 0:
			said = append(said, answer.Message.Seq)
		case 1:
			talk = append(talk, answer.Message.Seq)
		default:
			listen(answer.Since)
		}
	}
	for range rounds / 10 {
		listen(scout.Whoami().Since)
	}
	equal(t, "words told", slices.Sorted(slices.Values(told)), slices.Sorted(slices.Values(said)))
	equal(t, "previews told or counted", len(heard)+int(unheard), len(talk))
	equal(t, "distinct previews", len(slices.Compact(slices.Sorted(slices.Values(heard)))), len(heard))
}

func TestRacingAcksOfOneHandSplitItsWords(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	said := sayMany(b.Owner, "general", "@scout job %d", racers)
	var taken []int64
	for _, r := range boardtest.Race(racers, func(int) *Response {
		return scout.Do("POST /v1/inbox", M{"ack": true, "limit": 1})
	}) {
		taken = append(taken, words(as[wire.Inbox](r).Items)...)
	}
	equal(t, "words taken", slices.Sorted(slices.Values(taken)), said)
}

func TestAWordThatLandsAsAWaitBeginsWakesIt(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for range 30 {
		wait := scout.Go("POST /v1/inbox", M{"wait": 300, "ack": true})
		word := say(b.Owner, "general", "@scout now")
		equalList(t, "items", awaitWords(wait), word)
	}
}
