package rules

import (
	"testing"

	"aboard/internal/wire"
)

func TestARepeatedCallIsToldItsWordsAgain(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	earlier := say(b.Owner, "deck", "@scout earlier")
	equalList(t, "told before", words(scout.With(wire.HeaderCall, "a").Since().Addressed), earlier)
	word := say(b.Owner, "deck", "@scout in the lost answer")

	lost := scout.With(wire.HeaderCall, "b")
	for range 3 {
		me := lost.Whoami()
		equalList(t, "told by each try", words(me.Since.Addressed), word)
		equal(t, "waiting", me.Waiting, 2)
	}
	equalList(t, "told to another call", words(scout.With(wire.HeaderCall, "c").Since().Addressed))
	equalList(t, "told to a call with no name", words(scout.Since().Addressed))
}

func TestARepeatedAckListsItsWordsAgain(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	first := say(b.Owner, "deck", "@scout first")
	lost := scout.With(wire.HeaderCall, "a")
	equalList(t, "the first try", words(lost.Ack().Items), first)

	b.Restart()
	again := as[wire.Inbox](lost.Do("POST /v1/inbox", wire.InboxQuery{Ack: true, Wait: 300}))
	equalList(t, "the second try, which does not wait", words(again.Items), first)
	equal(t, "waiting", again.Waiting, 0)
	equalList(t, "the next call", words(scout.With(wire.HeaderCall, "b").Ack().Items))
}

func TestARepeatedPostTellsTheWordThatTheNextPostWouldAnswer(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	word := say(b.Owner, "deck", "@scout stop")
	lost := scout.With(wire.HeaderCall, "a").With(wire.HeaderIdempotency, "a")
	first, second := lost.Post("deck", "going on"), lost.Post("deck", "going on")
	equal(t, "the message", second.Message.Seq, first.Message.Seq)
	equalList(t, "told again", words(second.Since.Addressed), word)
	equal(t, "waiting", second.Waiting, 1)
	equal(t, "waiting after an answer", scout.Post("deck", "stopping").Waiting, 0)
	equalList(t, "told once it is answered", words(lost.Post("deck", "going on").Since.Addressed))
}

func TestACallIDIsScopedToItsHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	word := say(b.Owner, "deck", "@scout hello")
	equalList(t, "one is told", words(one.With(wire.HeaderCall, "a").Ack().Items), word)
	equalList(t, "two is told", words(two.With(wire.HeaderCall, "a").Ack().Items), word)
	equal(t, "waiting for one", one.Waiting(), 0)
}
