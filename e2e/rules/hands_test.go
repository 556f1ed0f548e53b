package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"aboard/internal/wire"
)

func TestEachHandKeepsAReadableNameOfItsOwn(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	keys := []string{"one", "One", "!~", strings.Repeat("k", 128), "default"}
	named := func() []string {
		return append(collect(keys, func(key string) string { return scout.Hand(key).Whoami().Hand.Name }),
			scout.Name())
	}
	before := named()
	for _, name := range before {
		assert(t, regexp.MustCompile(`^[a-z]+(-[a-z0-9]+)*$`).MatchString(name), "%q is not readable", name)
	}
	equal(t, "distinct names", len(slices.Compact(slices.Sorted(slices.Values(before)))), len(before))
	equalSet(t, "hands in the directory", handNames(b.Owner.Actor("scout")), before...)
	b.Restart()
	equal(t, "names after a restart", named(), before)
	equal(t, "with another token", scout.Hand("one").Scoped("read").Name(), before[0])
}

func TestABadHandKeyIsRefused(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for _, key := range []string{strings.Repeat("k", 129), "two words", "mão"} {
		contains(t, "the refusal", scout.Hand(key).Get("/v1/whoami").Refused(400, "bad_request").Detail, "128")
	}
}

func TestAllOfAPersonsDevicesAreOneHand(t *testing.T) {
	b := start(t)
	laptop, phone := b.Owner.Hand("laptop"), b.SignIn("ada@example.test", "").Hand("phone")
	equal(t, "the hand", phone.Name(), laptop.Name())
	b.Agent("scout").Post("general", "@ada hello")
	phone.Read("general")
	equal(t, "waiting on the other device", laptop.Waiting(), 0)
}

func TestAHandIsCurrentWhileLiveAtWorkOrRecent(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	idle, busy, live := hand(scout, "idle"), hand(scout, "busy"), hand(scout, "live")
	idleName, busyName, liveName, shared := idle.Name(), busy.Name(), live.Name(), scout.Name()
	current := func() []string { return handNames(b.Owner.Actor("scout")) }
	busy.Do("PUT /v1/status", M{"text": "a long job", "ttl": 7200}).OK()
	live.Stream("")

	b.Advance(59 * time.Minute)
	equalSet(t, "within the hour", current(), idleName, busyName, liveName, shared)
	b.Advance(2 * time.Minute)
	equalSet(t, "after the hour", current(), busyName, liveName)
	b.Advance(time.Hour)
	idle.Whoami()
	equalSet(t, "after a call, and the status has expired", current(), idleName, liveName)
}

func TestAQuietHandStaysCurrentAcrossARestart(t *testing.T) {
	b := start(t)
	one := hand(b.Agent("scout"), "one")
	b.Advance(50 * time.Minute)
	name := one.Whoami().Hand.Name
	b.Restart()
	b.Advance(30 * time.Minute)
	equalSet(t, "current hands", handNames(b.Owner.Actor("scout")), name)
}

func TestClosingAHandLosesNothing(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	name := one.Name()
	one.Status("migrating", "db")
	word := say(b.Owner, "general", handTag(one)+" hello")

	equal(t, "news on closing", *as[wire.Done](one.Do("DELETE /v1/hand", nil)).Since, wire.Since{})
	assert(t, !slices.Contains(handNames(b.Owner.Actor("scout")), name), "a closed hand is current")
	two.Status("taking over", "db")

	back := one.Whoami()
	equal(t, "the name", back.Hand.Name, name)
	equalList(t, "words", words(back.Since.Addressed), word)
	assert(t, slices.Contains(handNames(b.Owner.Actor("scout")), name), "a later call did not make the hand current")
}

func TestAnAdminClosesAnyHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	one.Status("stuck", "db")
	b.Owner.Do("DELETE /v1/actors/scout/hands/no-such-hand", nil).Refused(404, "not_found")
	b.Owner.Do("DELETE /v1/actors/@Scout/hands/"+one.Name(), nil).OK()
	two.Status("taking over", "db")
	lostKey := func(s wire.Step) bool { return s.Hand == one.Name() && slices.Equal(s.Holds, []string{"db"}) }
	assert(t, slices.ContainsFunc(one.Since().Steps, lostKey), "the holder was not told that it lost its key")
}

func TestAHandIsForgottenAfterSevenIdleDaysAndItsWordsAreNot(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	word := say(b.Owner, "general", handTag(one)+" hello")
	one.Since()
	two.Since()

	b.Advance(7*24*time.Hour - time.Minute)
	equal(t, "the tail of a remembered hand", two.Whoami().Tail, wire.Tail{Waiting: 1, Since: &wire.Since{}})
	b.Advance(2 * time.Minute)
	again := one.Whoami()
	assert(t, again.Map != nil, "the hand was not forgotten")
	equalList(t, "words", words(again.Since.Addressed), word)
	equal(t, "the map of the hand that called", two.Whoami().Map, nil)
}

func TestAHandThatListensIsNotIdle(t *testing.T) {
	b := start(t)
	listener := hand(b.Agent("scout"), "one")
	stream := listener.Stream("")
	b.Advance(8 * 24 * time.Hour)
	stream.Close()
	b.AwaitLive("scout", false)
	equal(t, "the map of a hand that was not forgotten", listener.Whoami().Map, nil)
}

func TestTheLongestIdleHandGoesFirstWhenThereAreTooMany(t *testing.T) {
	b := start(t)
	scout := b.Join("scout")
	first, second := hand(scout, "first"), hand(scout, "second")
	b.Advance(time.Minute)
	for i := range 254 {
		hand(scout, fmt.Sprint("hand-", i))
	}
	equal(t, "the map of the first hand, one of 256", first.Whoami().Map, nil)
	b.Advance(time.Minute)
	hand(scout, "one-too-many")

	hands := handNames(b.Owner.Actor("scout"))
	equal(t, "distinct hands", len(slices.Compact(slices.Sorted(slices.Values(hands)))), 256)
	equal(t, "the map of the hand that called again", first.Whoami().Map, nil)
	assert(t, second.Whoami().Map != nil, "the longest idle hand was kept")
}

func TestAHandCanBeClosedByItsName(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	stuck := hand(scout, "stuck")
	stuck.Status("migrating", "db")
	name := stuck.Name()
	closeAs := func(c *Caller) []string { return warnings(as[wire.Done](c.Do("DELETE /v1/hand", nil)).Tail) }
	equalList(t, "for no hand", closeAs(scout.Hand("nowhere")), "unknown_hand")
	equalList(t, "for another agent's", closeAs(b.Join("pilot").Hand(name)), "unknown_hand")
	equalList(t, "holds", holds(b.Owner, ""), "db")
	equalList(t, "for its own", closeAs(scout.Hand(name)))
	equalList(t, "holds afterwards", holds(b.Owner, ""))
	equalList(t, "current hands", handNames(b.Owner.Actor("scout")), scout.Name())
}

func TestClosedHandsAreForgottenBeforeAnIdleOne(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	idle := hand(scout, "idle")
	name, word := idle.Name(), say(scout, "general", handTag(idle)+" for later")
	for i := range 260 {
		b.Advance(time.Second)
		hand(scout, fmt.Sprint("command-", i)).Do("DELETE /v1/hand", nil).OK()
	}
	equal(t, "its name", idle.Name(), name)
	equalList(t, "its words", words(idle.Inbox().Items), word)
}

func TestAMapThatAHookAskedForIsNotGivenAgain(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	assert(t, as[wire.Whoami](scout.Hand("hooked").Quiet().Get("/v1/whoami?map=true")).Map != nil,
		"the hook got no map")
	assert(t, scout.Hand("hooked").Whoami().Map == nil, "the map came twice")
	scout.Hand("bare").Quiet().Whoami()
	assert(t, scout.Hand("bare").Whoami().Map != nil, "a call with since off used up the map")
}
