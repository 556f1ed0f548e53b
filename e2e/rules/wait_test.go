package rules

import (
	"context"
	"testing"
	"time"

	"aboard/internal/wire"
)

func awaitWords(wait func() *Response) []int64 { return words(as[wire.Inbox](wait()).Items) }

// assertWaitBlocks requires that nothing already on the board ends a wait: the wait starts, and it returns a word that
// is sent afterwards.
func assertWaitBlocks(t *testing.T, b *Board, c *Caller, before ...int64) {
	t.Helper()
	wait := c.Wait(wire.InboxQuery{Ack: true})
	waker := say(b.Owner, "wake-up", handTag(c)+" wake up")
	equal(t, "what the wait returned", awaitWords(wait), append(before, waker))
}

func TestAWaitReturnsAtOnceIfAWordIsWaiting(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	word := say(b.Owner, "general", "@scout hello")
	scout.Since()
	equalList(t, "a word that was shown", words(inbox(scout, M{"wait": 300}).Items), word)
}

func TestOnlyAWordEndsAWait(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	wait := scout.Wait(wire.InboxQuery{Ack: true})
	talk := say(b.Owner, "all-hands", "talk")
	b.Owner.Status("a step")
	b.Owner.DM(b.Agent("pilot").Handle, "for another")
	word := say(b.Owner, "general", "@scout hello")

	answer := as[wire.Inbox](wait())
	equalList(t, "items", words(answer.Items), word)
	equal(t, "waiting", answer.Waiting, 0)
	equalList(t, "previews", previews(answer.Since.Followed), talk)
	equalList(t, "words repeated", answer.Since.Addressed)
}

func TestAWaitThatRunsOutAnswersWithTheNews(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	talk := say(b.Owner, "all-hands", "talk")
	answer := inbox(scout, M{"wait": 0.05})
	equalList(t, "items", answer.Items)
	equalList(t, "previews", previews(answer.Since.Followed), talk)
}

func TestAPlainWordWakesEveryHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	first, second := one.Wait(wire.InboxQuery{Ack: true}), two.Wait(wire.InboxQuery{Ack: true})
	word := say(b.Owner, "general", "@scout hello")
	equalList(t, "the first hand", awaitWords(first), word)
	equalList(t, "the second hand", awaitWords(second), word)
}

func TestAfterSkipsTheWordsThatAWaiterKnowsOf(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	known := say(b.Owner, "general", "@scout known")
	wait := scout.Quiet().Wait(wire.InboxQuery{After: known})
	fresh := say(b.Owner, "general", "@scout fresh")
	equalList(t, "items", awaitWords(wait), fresh)
	equalList(t, "told afterwards", words(scout.Since().Addressed), known, fresh)
}

func TestAWordAimedAtASiblingOrAnsweredByOneEndsNoWait(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	answered := say(b.Owner, "general", "@scout anyone")
	one.Reply("general", answered, "done")
	aimed := say(b.Owner, "deploys", handTag(one)+" yours")
	b.Advance(5*time.Minute - time.Second)

	timedOut := inbox(two, M{"wait": 0.05})
	equalList(t, "listed when the wait runs out", words(timedOut.Items), answered, aimed)
	equal(t, "waiting", timedOut.Waiting, 1)
	assertWaitBlocks(t, b, two, answered, aimed)
}

func TestAWordAimedAtASiblingWakesTheOthersInTheEnd(t *testing.T) {
	t.Parallel()
	for when, then := range map[string]func(*Board, *Caller){
		"it is five minutes old": func(b *Board, _ *Caller) { b.Advance(5 * time.Minute) },
		"the sibling closes":     func(_ *Board, c *Caller) { c.Do("DELETE /v1/hand", nil).OK() },
		"an admin closes it": func(b *Board, c *Caller) {
			b.Owner.Do("DELETE /v1/actors/scout/hands/"+c.Name(), nil).OK()
		},
	} {
		t.Run(when, func(t *testing.T) {
			b := start(t)
			one, two := twoHands(b, "scout")
			aimed := say(b.Owner, "deploys", handTag(one)+" yours")
			wait := two.Wait(wire.InboxQuery{Wait: 300})
			then(b, one)
			equalList(t, "items", awaitWords(wait), aimed)
		})
	}
}

func TestAWordThatATokenMayNotSeeEndsNoWait(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Owner.DM("scout", "private")
	b.Owner.Post("old-news", "@scout archived")
	archive(b, "old-news")
	b.Owner.Delete(say(b.Owner, "general", "@scout deleted"))
	assertWaitBlocks(t, b, scout.Scoped("read"))
}

func TestAnAbandonedWaitMovesNoCursor(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	talk := say(b.Owner, "all-hands", "talk")
	ctx, abandon := context.WithCancel(t.Context())
	defer abandon()
	go scout.DoContext(ctx, "POST /v1/inbox", M{"wait": 300, "ack": true})
	b.AwaitLive("scout", true)
	abandon()
	b.AwaitLive("scout", false)
	word := say(b.Owner, "general", "@scout hello")

	me := scout.Whoami()
	equal(t, "waiting", me.Waiting, 1)
	equalList(t, "words", words(me.Since.Addressed), word)
	equalList(t, "previews", previews(me.Since.Followed), talk)
}

func TestAShutdownAnswersAWaitAndLosesNoNews(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	talk := say(b.Owner, "all-hands", "talk")
	wait := scout.Wait(wire.InboxQuery{Wait: 300})
	b.Restart()
	told := scout.Since().Followed
	if r := wait(); r.Status == 200 {
		told = append(told, as[wire.Inbox](r).Since.Followed...)
	} else {
		r.Refused(503, "unavailable")
	}
	equalList(t, "previews, by one answer or the other", previews(told), talk)
}

func TestRestoringAChannelWakesThoseWhoseWordsItHolds(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	word := say(b.Owner, "deploys", "@scout old business")
	archive(b, "deploys")
	wait := scout.Wait(wire.InboxQuery{Wait: 300})
	b.Owner.Do("POST /v1/channels/deploys/restore", nil).OK()
	equalList(t, "items", awaitWords(wait), word)
}

func TestAWaitSaysWhyItEnded(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	say(b.Owner, "general", handTag(one)+" yours")
	equal(t, "with no wait", one.Inbox().Ended, "")
	equal(t, "for its own word", inbox(one, M{"wait": 300}).Ended, "word")
	equal(t, "for its sibling's", inbox(two, M{"wait": 0.05}).Ended, "timeout")
	wait := two.Wait(wire.InboxQuery{Wait: 300})
	b.Restart()
	equal(t, "when the server stops", as[wire.Inbox](wait()).Ended, "restart")
}

func TestAPositionPastTheEndSkipsNoWord(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	word := say(b.Owner, "general", "@scout hello")
	answer := inbox(scout, M{"wait": 300, "after": word + 1000})
	equalList(t, "items", words(answer.Items), word)
	equalList(t, "warnings", warnings(answer.Tail), "past_end")
}
