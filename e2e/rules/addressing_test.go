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
		"@ada", "@ADA", "hi @ada", "(@ada)", "**@ada**", "_@ada_", "*@ada*", "__@ada__", "~~@ada~~",
		"@ada,", "@ada.", "@ada's", "@ada-", "@ada--", "@ada: look", "@ada/", "@ada_", "@ada @ada",
		"> @ada", "- @ada", "# @ada", "one\r\n@ada", "`code` @ada", "`unclosed @ada", "\"@ada\"",
		"[@ada](https://x.test)", "你好，@ada", "🚢@ada",
		"```\ncode\n```\n@ada", "<b>@ada</b>", "| a |\n|---|\n| @ada |",
		"麻烦@ada检查", "レビューを@adaさんへ", "＠ada",
		"Merged.@ada your turn", "@scout/@ada", `Done.\n\n@ada review`,
	}
	for _, body := range tags {
		equalSet(t, "addressed by "+body, addressed(scout.Post("deploys", body)), "ada")
	}
	for _, body := range []string{
		"ada", "@ ada", "bob@ada.dev", "https://x.test/@ada", "@ada/pkg", "@ada_x", "@ada-x", "@adam", "@ada2",
		"@@ada", `\@ada`, "x_@ada", "x.@ada.dev", "x-@ada", "josé@ada", "7@ada", "é@ada", "`@ada`", "``a ` @ada``",
		"```\n@ada\n```", "~~~\n@ada\n~~~", "```\n@ada", "text\n\n    @ada", "- item\n  ```\n  @ada\n  ```",
	} {
		equalList(t, "addressed by "+body, addressed(scout.Post("deploys", body)))
	}
	equal(t, "words", b.Owner.Waiting(), len(tags))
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
		equalList(t, "addressed in "+channel, posted.Addressed, wire.Addressee{Handle: "scout"})
		said = append(said, posted.Message.Seq)
	}
	since := scout.Since()
	equalList(t, "words", words(since.Addressed), said...)
	equalList(t, "previews", since.Followed)
}

func TestATagThatMatchesNobodyWarnsTheSender(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	posted := b.Owner.Post("general", "@scuot hello")
	equalList(t, "addressed", posted.Addressed)
	equalList(t, "warnings", warnings(posted.Tail), "unknown_handle")
	contains(t, "the warning", posted.Warnings[0].Detail, "scuot", "scout")

	for _, body := range []string{"@here", "@channel", "@lead", "@agent-lead", "@latecomer"} {
		posted := scout.Post("general", body)
		equalList(t, "addressed by "+body, posted.Addressed)
		equalList(t, "warnings for "+body, warnings(posted.Tail), "unknown_handle")
	}
	equal(t, "words for one who joins later", b.Agent("latecomer").Waiting(), 0)
	equalList(t, "warnings for clean text", scout.Post("general", "@ada `@nobody` me@nobody.test").Warnings)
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
		equalSet(t, tag, addressed(author.Post("deploys", tag)), "follower", "ada", "grace")
	}
	outsider.Follow("deploys")
	equal(t, "words for a later follower", outsider.Waiting(), 0)
	equalSet(t, "with a tag too", addressed(author.Post("deploys", "@all @muter @ada")),
		"follower", "outsider", "muter", "ada", "grace")
	equalSet(t, "in a new channel", addressed(author.Post("fresh", "@all")), "ada", "grace", "linus")
	equalSet(t, "in general", addressed(author.Post("general", "@all")), "follower", "outsider", "ada", "grace")
	equalSet(t, "in all-hands", addressed(author.Post("all-hands", "@all")),
		"follower", "outsider", "muter", "ada", "grace", "linus")
}

func TestADirectMessageAddressesOnlyTheOtherMember(t *testing.T) {
	b := start(t)
	scout, _ := b.Agent("scout"), b.Agent("pilot")
	makeLead(b, "pilot", true)
	for _, body := range []string{"plain", "@pilot", "@everyone", "@lead", "/pause"} {
		posted := scout.DM("ada", body)
		equalSet(t, "addressed by "+body, addressed(posted), "ada")
		assert(t, posted.Paused == nil, "%s paused the board", body)
	}
}

func TestAWordCanBeAimedAtOneHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	for _, channel := range []string{"deploys", "@scout"} {
		posted := b.Owner.Post(channel, handTag(one)+", yours")
		equalSet(t, "addressed", addressed(posted), "scout")
		equalList(t, "warnings", posted.Warnings)
		equal(t, "for, to that hand", one.Since().Addressed[0].For, "you")
		equal(t, "for, to its sibling", two.Since().Addressed[0].For, one.Name())
	}
	equalList(t, "waiting", []int{one.Waiting(), two.Waiting()}, 2, 2)
}

func TestAWordCanBeAimedAtTwoHands(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	b.Owner.Post("deploys", handTag(one)+" take the API, "+handTag(two)+" take the window")
	equalList(t, "for", []string{one.Since().Addressed[0].For, two.Since().Addressed[0].For}, "you", "you")
}

func TestAnUnknownOrStaleHandMakesAPlainTag(t *testing.T) {
	b := start(t)
	stale, two := twoHands(b, "scout")
	staleTag := handTag(stale)
	b.Advance(61 * time.Minute)
	two.Whoami()
	for _, tag := range []string{"@scout:no-such-hand", staleTag} {
		posted := b.Owner.Post("deploys", tag+" hello")
		equalList(t, "warnings for "+tag, warnings(posted.Tail), "unknown_hand")
		equal(t, "for", two.Since().Addressed[0].For, "")
	}
}

func TestAnActorAddressesItselfOnlyByNamingAnotherHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	three := hand(one, "three")
	for _, body := range []string{"@scout", handTag(one), "@scout:no-such-hand"} {
		equalList(t, "addressed by "+body, one.Post("deploys", body).Addressed)
	}
	two.Since()
	three.Since()

	posted := one.Post("deploys", handTag(two)+" over to you")
	seq := posted.Message.Seq
	equalSet(t, "addressed", addressed(posted), "scout")
	told := two.Since()
	equalList(t, "the named hand's words", words(told.Addressed), seq)
	equal(t, "for", told.Addressed[0].For, "you")
	equalList(t, "the named hand's previews", told.Followed)
	equalList(t, "another hand's previews", previews(three.Since().Followed), seq)
	equalList(t, "waiting", []int{one.Waiting(), two.Waiting(), three.Waiting(), hand(one, "later").Waiting()},
		0, 1, 0, 0)
}

func TestLeadsHearGeneralAndTheirTitle(t *testing.T) {
	b := start(t)
	chief, _, scout := b.Agent("chief"), b.Agent("mate"), b.Agent("scout")
	equal(t, "lead", makeLead(b, "chief", true).Lead, true)
	makeLead(b, "mate", true)
	chief.Mute("general")

	equalSet(t, "in general", addressed(scout.Post("general", "no tag")), "chief", "mate")
	equalSet(t, "from a lead", addressed(chief.Post("general", "no tag")), "mate")
	equalList(t, "in all-hands", addressed(scout.Post("all-hands", "no tag")))
	equalList(t, "elsewhere", addressed(scout.Post("deploys", "no tag")))
	equalSet(t, "by @lead", addressed(scout.Post("deploys", "@Lead @chief")), "chief", "mate")
	equalSet(t, "by @agent-lead", addressed(scout.Post("all-hands", "@agent-lead")), "chief", "mate")

	makeLead(b, "mate", false)
	retire(b, "chief")
	equalList(t, "with no lead left", addressed(scout.Post("general", "no tag")))
}

func TestATagThatReachesNobodySaysWhoMayHaveBeenMeant(t *testing.T) {
	b := start(t)
	scout, codex := b.Agent("scout"), hand(b.Agent("codex-shop"), "one")
	for body, meant := range map[string]string{
		"@codex look":                  "@codex-shop",
		"@shop look":                   "@codex-shop",
		"@" + codex.Name():             handTag(codex),
		"@scout note to self":          "is you",
		handTag(scout) + " and myself": "is you",
	} {
		posted := scout.Post("deploys", body)
		equalList(t, "addressed by "+body, posted.Addressed)
		equalList(t, "warnings for "+body, warnings(posted.Tail), "unknown_handle")
		contains(t, "the warning for "+body, posted.Warnings[0].Detail, meant)
	}
	for _, body := range []string{"ask @codex-shop", "ask @lead"} {
		equalList(t, "warnings in a thread for "+body, warnings(scout.DM("ada", body).Tail), "unknown_handle")
	}
}

func TestAPostToAnActorsNameSuggestsItsThread(t *testing.T) {
	b := start(t)
	b.Agent("scout")
	pilot := b.Agent("pilot")
	unchanged(t, b, func() {
		equalList(t, "for a post", pilot.Try("scout", "hello").Refused(409, "near_name").Suggestions, "@scout")
		equalList(t, "for a read", pilot.Get("/v1/channels/scout/messages").Refused(404, "not_found").Suggestions,
			"@scout")
	})
	assert(t, pilot.Post("scout", M{"body": "hello", "create": true}).CreatedChannel, "create made no channel")
	equal(t, "the next post", pilot.Post("scout", "again").Message.Channel, "scout")
}

func TestADirectMessageCanBeAimedAtAHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "codex-shop")
	b.Owner.DM("codex-shop:"+one.Name(), "by dm")
	b.Owner.Post(handTag(one), "by the thread's name")
	for h, want := range map[*Caller]string{one: "you", two: one.Name()} {
		equalList(t, "for", collect(h.Inbox().Items, func(w wire.Word) string { return w.For }), want, want)
	}
	posted := b.Owner.DM("codex-shop:nowhere", "to a hand that has gone")
	equalSet(t, "addressed", addressed(posted), "codex-shop")
	equalList(t, "warnings", warnings(posted.Tail), "unknown_hand")
}

func TestTheReceiptOfAnAimedWordIsThatHands(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	seq := say(b.Owner, "general", handTag(one)+" yours")
	receipt := func() string { return b.Owner.Message(seq).Receipts[0].State }
	two.Ack()
	equal(t, "once its sibling has acked", receipt(), "stored")
	one.Since()
	equal(t, "once it was told", receipt(), "shown")
	one.Ack()
	equal(t, "once it has acked", receipt(), "read")
	one.Post("general", "done")
	equal(t, "once it has answered", receipt(), "answered")
}

func TestWhatIsNearlyATagOfAnActorWarnsTheSender(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Agent("codex-shop")
	for _, body := range []string{
		"@codex_shop review", "@ada or (@Codex_Shop)", "@codex-shop/scout review", "Done.\n\n    @codex-shop review",
		"\t@codex-shop review", "```go\nreturn nil\n@codex-shop review",
	} {
		posted := scout.Post("shop", body)
		equalList(t, "warnings for "+body, warnings(posted.Tail), "unknown_handle")
		contains(t, "the warning", posted.Warnings[0].Detail, "@codex-shop")
	}
	for _, body := range []string{
		"@codex-shop/pkg", "`@codex_shop`", "@snake_case", "    @property", "```\n@codex-shop\n```",
		"me@codex_shop.test",
		"@codex-shop look:\n\n    @codex-shop said so", "https://x.test/@codex_shop",
	} {
		equalList(t, "warnings for "+body, scout.Post("shop", body).Warnings)
	}
}
