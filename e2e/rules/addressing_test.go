package rules

import (
	"testing"
	"time"

	"aboard/internal/wire"
)

func TestWhatCountsAsATag(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	tags := []string{
		"@ada", "@ADA", "hi @ada", "(@ada)", "**@ada**", "_@ada_", "*@ada*", "__@ada__", "~~@ada~~", "@ada,", "@ada.", "@ada's", "@ada-", "@ada--",
		"@ada: look", "@ada/", "@ada_", "@ada @ada", "> @ada", "- @ada", "# @ada", "one\r\n@ada", "`code` @ada", "`unclosed @ada", "\"@ada\"",
		"[@ada](https://x.test)", "你好，@ada", "🚢@ada", "```\ncode\n```\n@ada", "<b>@ada</b>", "| a |\n|---|\n| @ada |",
		"麻烦@ada检查", "レビューを@adaさんへ", "＠ada", "Merged.@ada your turn", "@scout/@ada", `Done.\n\n@ada review`,
	}
	for _, body := range tags {
		set(t, "addressed by "+body, addressed(scout.Post("deploys", body)), "ada")
	}
	for _, body := range []string{
		"ada", "@ ada", "bob@ada.dev", "https://x.test/@ada", "@ada/pkg", "@ada_x", "@ada-x", "@adam", "@ada2", "@@ada", `\@ada`, "x_@ada", "x.@ada.dev", "x-@ada", "josé@ada",
		"7@ada", "é@ada", "`@ada`", "``a ` @ada``", "```\n@ada\n```", "~~~\n@ada\n~~~", "```\n@ada", "text\n\n    @ada", "- item\n  ```\n  @ada\n  ```",
	} {
		list(t, "addressed by "+body, addressed(scout.Post("deploys", body)))
	}
	same(t, "words", b.Owner.Waiting(), len(tags))
}

func TestATagReachesAnActorWhoIsAwayMutedOrNotFollowing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	scout.Post("muted", "hello")
	scout.Mute("muted")
	b.Advance(2 * time.Hour)
	var said []int64
	for _, channel := range []string{"muted", "unfollowed", "all-hands"} {
		posted := b.Owner.Post(channel, "@scout hello")
		list(t, "addressed in "+channel, posted.Addressed, wire.Addressee{Handle: "scout"})
		said = append(said, posted.Message.Seq)
	}
	since := scout.Since()
	list(t, "words", words(since.Addressed), said...)
	list(t, "previews", since.Followed)
}

func TestATagThatMatchesNobodyWarnsTheSender(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	posted := b.Owner.Post("general", "@scuot hello")
	list(t, "addressed", posted.Addressed)
	list(t, "warnings", warnings(posted.Tail), "unknown_handle")
	contains(t, "the warning", posted.Warnings[0].Detail, "scuot", "scout")

	for _, body := range []string{"@here", "@channel", "@lead", "@agent-lead", "@latecomer"} {
		posted := scout.Post("general", body)
		list(t, "addressed by "+body, posted.Addressed)
		list(t, "warnings for "+body, warnings(posted.Tail), "unknown_handle")
	}
	same(t, "words for one who joins later", b.Agent("latecomer").Waiting(), 0)
	list(t, "warnings for clean text", scout.Post("general", "@ada `@nobody` me@nobody.test").Warnings)
}

func TestEveryoneMeansTheChannelAsItIsNow(t *testing.T) {
	b := start(t)
	author, follower, muter, outsider := b.Agent("author"), b.Agent("follower"), b.Agent("muter"), b.Agent("outsider")
	b.Invite("grace", "member")
	deaf := b.Invite("linus", "member")
	follower.Post("deploys", "hello")
	b.Agent("gone").Follow("deploys")
	retire(b, "gone")
	for _, c := range []*Caller{muter, deaf} {
		c.Mute("deploys")
		c.Mute("general")
	}
	for _, tag := range []string{"@everyone", "@ALL", "@todos", "@todas", "@todes"} {
		set(t, tag, addressed(author.Post("deploys", tag)), "follower", "ada", "grace")
	}
	outsider.Follow("deploys")
	same(t, "words for a later follower", outsider.Waiting(), 0)
	set(t, "with a tag too", addressed(author.Post("deploys", "@all @muter @ada")), "follower", "outsider", "muter", "ada", "grace")
	set(t, "in a new channel", addressed(author.Post("fresh", "@all")), "ada", "grace", "linus")
	set(t, "in general", addressed(author.Post("general", "@all")), "follower", "outsider", "ada", "grace")
	set(t, "in all-hands", addressed(author.Post("all-hands", "@all")), "follower", "outsider", "muter", "ada", "grace", "linus")
}

func TestADirectMessageAddressesOnlyTheOtherMember(t *testing.T) {
	b := start(t)
	scout, _ := b.Agent("scout"), b.Agent("pilot")
	makeLead(b, "pilot", true)
	for _, body := range []string{"plain", "@pilot", "@everyone", "@lead", "/pause"} {
		posted := scout.DM("ada", body)
		set(t, "addressed by "+body, addressed(posted), "ada")
		must(t, posted.Paused == nil, "%s paused the board", body)
	}
}

func TestAWordCanBeAimedAtOneHand(t *testing.T) {
	b := start(t)
	one, two := pair(b, "scout")
	for _, channel := range []string{"deploys", "@scout"} {
		posted := b.Owner.Post(channel, aim(one)+", yours")
		set(t, "addressed", addressed(posted), "scout")
		list(t, "warnings", posted.Warnings)
		same(t, "for, to that hand", one.Since().Addressed[0].For, "you")
		same(t, "for, to its sibling", two.Since().Addressed[0].For, one.Name())
	}
	list(t, "waiting", []int{one.Waiting(), two.Waiting()}, 2, 2)
}

func TestAWordCanBeAimedAtTwoHands(t *testing.T) {
	b := start(t)
	one, two := pair(b, "scout")
	b.Owner.Post("deploys", aim(one)+" take the API, "+aim(two)+" take the window")
	list(t, "for", []string{one.Since().Addressed[0].For, two.Since().Addressed[0].For}, "you", "you")
}

func TestAnUnknownOrStaleHandMakesAPlainTag(t *testing.T) {
	b := start(t)
	stale, two := pair(b, "scout")
	staleTag := aim(stale)
	b.Advance(61 * time.Minute)
	two.Whoami()
	for _, tag := range []string{"@scout:no-such-hand", staleTag} {
		posted := b.Owner.Post("deploys", tag+" hello")
		list(t, "warnings for "+tag, warnings(posted.Tail), "unknown_hand")
		same(t, "for", two.Since().Addressed[0].For, "")
	}
}

func TestAnActorAddressesItselfOnlyByNamingAnotherHand(t *testing.T) {
	b := start(t)
	one, two := pair(b, "scout")
	three := hand(one, "three")
	for _, body := range []string{"@scout", aim(one), "@scout:no-such-hand"} {
		list(t, "addressed by "+body, one.Post("deploys", body).Addressed)
	}
	two.Since()
	three.Since()

	posted := one.Post("deploys", aim(two)+" over to you")
	seq := posted.Message.Seq
	set(t, "addressed", addressed(posted), "scout")
	told := two.Since()
	list(t, "the named hand's words", words(told.Addressed), seq)
	same(t, "for", told.Addressed[0].For, "you")
	list(t, "the named hand's previews", told.Followed)
	list(t, "another hand's previews", previews(three.Since().Followed), seq)
	list(t, "waiting", []int{one.Waiting(), two.Waiting(), three.Waiting(), hand(one, "later").Waiting()}, 0, 1, 0, 0)
}

func TestLeadsHearGeneralAndTheirTitle(t *testing.T) {
	b := start(t)
	chief, _, scout := b.Agent("chief"), b.Agent("mate"), b.Agent("scout")
	same(t, "lead", makeLead(b, "chief", true).Lead, true)
	makeLead(b, "mate", true)
	chief.Mute("general")

	set(t, "in general", addressed(scout.Post("general", "no tag")), "chief", "mate")
	set(t, "from a lead", addressed(chief.Post("general", "no tag")), "mate")
	list(t, "in all-hands", addressed(scout.Post("all-hands", "no tag")))
	list(t, "elsewhere", addressed(scout.Post("deploys", "no tag")))
	set(t, "by @lead", addressed(scout.Post("deploys", "@Lead @chief")), "chief", "mate")
	set(t, "by @agent-lead", addressed(scout.Post("all-hands", "@agent-lead")), "chief", "mate")

	makeLead(b, "mate", false)
	retire(b, "chief")
	list(t, "with no lead left", addressed(scout.Post("general", "no tag")))
}

func TestATagThatReachesNobodySaysWhoMayHaveBeenMeant(t *testing.T) {
	b := start(t)
	scout, codex := b.Agent("scout"), hand(b.Agent("codex-shop"), "one")
	for body, meant := range map[string]string{
		"@codex look":              "@codex-shop",
		"@shop look":               "@codex-shop",
		"@" + codex.Name():         aim(codex),
		"@scout note to self":      "is you",
		aim(scout) + " and myself": "is you",
	} {
		posted := scout.Post("deploys", body)
		list(t, "addressed by "+body, posted.Addressed)
		list(t, "warnings for "+body, warnings(posted.Tail), "unknown_handle")
		contains(t, "the warning for "+body, posted.Warnings[0].Detail, meant)
	}
	for _, body := range []string{"ask @codex-shop", "ask @lead"} {
		list(t, "warnings in a thread for "+body, warnings(scout.DM("ada", body).Tail), "unknown_handle")
	}
}

func TestAPostToAnActorsNameSuggestsItsThread(t *testing.T) {
	b := start(t)
	b.Agent("scout")
	pilot := b.Agent("pilot")
	unchanged(t, b, func() {
		list(t, "for a post", pilot.Try("scout", "hello").Refused(409, "near_name").Suggestions, "@scout")
		list(t, "for a read", pilot.Get("/v1/channels/scout/messages").Refused(404, "not_found").Suggestions, "@scout")
	})
	must(t, pilot.Post("scout", M{"body": "hello", "create": true}).CreatedChannel, "create made no channel")
	same(t, "the next post", pilot.Post("scout", "again").Message.Channel, "scout")
}

func TestADirectMessageCanBeAimedAtAHand(t *testing.T) {
	b := start(t)
	one, two := pair(b, "codex-shop")
	b.Owner.DM("codex-shop:"+one.Name(), "by dm")
	b.Owner.Post(aim(one), "by the thread's name")
	for h, want := range map[*Caller]string{one: "you", two: one.Name()} {
		list(t, "for", each(h.Inbox().Items, func(w wire.Word) string { return w.For }), want, want)
	}
	posted := b.Owner.DM("codex-shop:nowhere", "to a hand that has gone")
	set(t, "addressed", addressed(posted), "codex-shop")
	list(t, "warnings", warnings(posted.Tail), "unknown_hand")
}

func TestTheReceiptOfAnAimedWordIsThatHands(t *testing.T) {
	b := start(t)
	one, two := pair(b, "scout")
	seq := say(b.Owner, "general", aim(one)+" yours")
	receipt := func() string { return b.Owner.Message(seq).Receipts[0].State }
	two.Ack()
	same(t, "once its sibling has acked", receipt(), "stored")
	one.Since()
	same(t, "once it was told", receipt(), "shown")
	one.Ack()
	same(t, "once it has acked", receipt(), "read")
	one.Post("general", "done")
	same(t, "once it has answered", receipt(), "answered")
}
