package rules

import (
	"testing"
	"time"

	"aboard/internal/wire"
)

func inbox(c *Caller, query M) wire.Inbox { return as[wire.Inbox](c.Do("POST /v1/inbox", query)) }

func TestAWordWaitsUntilItIsHandled(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	said := sayMany(b.Owner, "general", "@scout word %d", 22)
	scout.Since()
	page := scout.Inbox()
	equal(t, "the default page", words(page.Items), said[:20])
	assert(t, page.More && page.Waiting == 22, "more is %t and %d wait", page.More, page.Waiting)

	acked := inbox(scout, M{"ack": true, "limit": 2})
	equal(t, "acked", words(acked.Items), said[:2])
	equal(t, "waiting after the ack", acked.Waiting, 20)
	equal(t, "acked past a seq", words(inbox(scout, M{"ack": true, "after": said[19]}).Items), said[20:])

	b.Restart()
	rest := scout.Inbox()
	equal(t, "the rest", words(rest.Items), said[2:20])
	equal(t, "more", rest.More, false)
	equalList(t, "the newest handled", words(inbox(scout, M{"handled": true, "limit": 3}).Items),
		said[1], said[20], said[21])
	equal(t, "an inbox call with no body", len(as[wire.Inbox](scout.Do("POST /v1/inbox", nil)).Items), 18)
}

func TestReadingTheNewestPageHandlesItsWordsAndThoseShownBefore(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Owner.Post("deploys", "@scout shown before")
	elsewhere := say(b.Owner, "general", "@scout elsewhere")
	scout.Since()
	unseen := say(b.Owner, "deploys", "@scout off the page and never shown")
	b.Owner.Post("deploys", "@scout on the page")

	page := as[wire.Page](scout.Get("/v1/channels/deploys/messages?limit=1"))
	equal(t, "waiting", page.Waiting, 2)
	equalList(t, "told beside the page", words(page.Since.Addressed), unseen)
	equalList(t, "the inbox", words(scout.Inbox().Items), elsewhere, unseen)
}

func TestOlderPagesShowAWordAndHandleNothing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	word := say(b.Owner, "deploys", "@scout hello")
	later := sayMany(b.Owner, "deploys", "talk %d", 3)
	scout.Get("/v1/channels/deploys/messages?before=%d", later[0]).OK()
	scout.Get("/v1/channels/deploys/messages?after=0&limit=1").OK()
	scout.Get("/v1/channels/deploys/messages?around=%d&limit=1", word).OK()
	equalList(t, "waiting and unread", []int{scout.Waiting(), int(scout.Channel("deploys").Unread)}, 1, 4)
	equal(t, "waiting after a post", scout.Post("deploys", "seen it").Waiting, 0)
}

func TestAPostAnswersOnlyWhatTheHandWasShownThere(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Owner.Post("deploys", "@scout shown")
	elsewhere := say(b.Owner, "general", "@scout shown, elsewhere")
	scout.Since()
	late := say(b.Owner, "deploys", "@scout wait, stop!")

	posted := scout.Post("deploys", "shipping now")
	equalList(t, "told with the post", words(posted.Since.Addressed), late)
	equalList(t, "the inbox", words(scout.Quiet().Inbox().Items), elsewhere, late)
	equal(t, "waiting after another post", scout.Post("deploys", "stopped").Waiting, 1)
}

func TestCitingAWordAnswersItShownOrNot(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	original := say(b.Owner, "deploys", "a plan")
	word := b.Owner.Reply("deploys", original, "@scout your view?").Message.Seq
	equal(t, "waiting", one.Reply("deploys", word, "fine by me").Waiting, 0)
	equal(t, "waiting for a sibling", two.Waiting(), 0)
}

func TestAnAckClearsAWordForLaterHandsOnly(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	word := say(b.Owner, "general", "@scout hello")
	between := hand(one, "between") // It begins after the word, and before the ack.
	one.Ack()
	equalList(t, "waiting", []int{one.Waiting(), two.Waiting(), between.Waiting(), hand(one, "later").Waiting()},
		0, 1, 1, 0)
	equalList(t, "told to the sibling", words(two.Since().Addressed), word)
	equalList(t, "a later hand's inbox", one.Hand("later").Inbox().Items)
}

func TestAWordThatASiblingAnsweredIsMarkedAndStopsCounting(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	word := say(b.Owner, "deploys", "@scout who takes this?")
	one.Ack()
	one.Post("deploys", "I do")

	me := two.Whoami()
	equal(t, "waiting", me.Waiting, 0)
	equal(t, "answered, in the news", me.Since.Addressed[0].Answered, one.Name())
	equal(t, "answered, in the inbox", two.Inbox().Items[0].Answered, one.Name())
	two.Post("deploys", "thanks")
	equal(t, "the first to answer keeps the mark", inbox(two, M{"handled": true, "after": word - 1}).Items[0].Answered,
		one.Name())
	equalList(t, "the inbox once handled", two.Inbox().Items)
}

func TestAPostDoesNotAnswerAWordAimedAtASibling(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	word := say(b.Owner, "deploys", handTag(one)+" yours")
	two.Since()
	two.Post("deploys", "unrelated")
	equalList(t, "waiting after a post", []int{one.Waiting(), two.Waiting()}, 1, 0)
	two.Reply("deploys", word, "I will cover for it")
	equal(t, "waiting after a citation", one.Waiting(), 0)

	b.Owner.Post("deploys", handTag(one)+" yours again")
	one.Do("DELETE /v1/hand", nil).OK()
	two.Since()
	two.Post("deploys", "it has left, so this is mine")
	equal(t, "waiting once the hand had closed", one.Waiting(), 0)
}

func TestAnActorHasOneReadMarkAChannel(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	one.Post("deploys", "mine")
	unread := func() int64 { return two.Channel("deploys").Unread }
	equal(t, "after its own post", unread(), 0)
	said := sayMany(b.Owner, "deploys", "talk %d", 3)
	one.Since()
	one.Quiet().Read("deploys")
	equal(t, "after previews and a program's read", unread(), 3)
	b.Owner.Delete(said[1])
	equal(t, "after a deletion", unread(), 2)
	one.Read("deploys")
	equal(t, "after a sibling read", unread(), 0)

	b.Owner.Post("deploys", "@scout a word")
	b.Owner.Post("deploys", "talk")
	one.Ack()
	equal(t, "after an ack", unread(), 1)
	one.Post("deploys", "mine")
	equal(t, "after a post", unread(), 0)
	two.Ack()
	equal(t, "after an ack of an older word", unread(), 0)
}

func TestAPersonsPostAnswersEveryEarlierWordThere(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	said := sayMany(scout, "deploys", "@ada question %d", 2)
	scout.Post("general", "@ada elsewhere")
	equal(t, "waiting", b.Owner.Post("deploys", "yes to both").Waiting, 1)
	equalList(t, "the receipt", scout.Message(said[0]).Receipts, wire.Receipt{Handle: "ada", State: "answered"})
}

func TestANoticeSaysWhoWroteAndHowToReply(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Owner.Post("deploys", "@scout ready?")
	equal(t, "unasked", scout.Inbox().Items[0].Notice, "")
	contains(t, "the notice", inbox(scout, M{"notice": true}).Items[0].Notice,
		b.Owner.Whoami().Board.Name, "ada", "@scout ready?", "/v1/channels/deploys/messages")
}

func TestAWordIsAsideWhileASiblingHasItInHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	aside := func() []bool { return collect(two.Quiet().Inbox().Items, func(w wire.Word) bool { return w.Aside }) }
	one.Reply("general", say(b.Owner, "general", "@scout answered"), "done")
	say(b.Owner, "general", handTag(one)+" acked")
	one.Ack()
	say(b.Owner, "general", handTag(one)+" not taken up")
	say(b.Owner, "general", "@scout for any hand")
	equalList(t, "at first", aside(), true, true, true, false)
	b.Advance(5 * time.Minute)
	equalList(t, "five minutes on", aside(), true, true, false, false)
}

func TestAPostWithSinceOffAnswersOnlyWhatWasCitedOrSeen(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	word := say(b.Owner, "deploys", "@scout look")
	scout.Since()
	scout.Quiet().Post("deploys", "a subagent reports")
	equal(t, "waiting for the agent", scout.Waiting(), 1)
	scout.Quiet().Reply("deploys", word, "@ada seen")
	equal(t, "waiting once cited", scout.Waiting(), 0)

	b.Owner.Quiet().Post("deploys", "typed without looking")
	equal(t, "waiting for the person", b.Owner.Waiting(), 1)
	equal(t, "unread", b.Owner.Channel("deploys").Unread, 2)
}
