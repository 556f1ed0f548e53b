package rules

import (
	"fmt"
	"testing"

	"aboard/internal/wire"
)

func raiseFlag(c *Caller, channel string) int64 {
	return c.Post(channel, M{"body": "I need a decision", "metadata": M{"blocked": true}}).Message.Seq
}

func flags(c *Caller) []int64 { return seqs(as[wire.Messages](c.Get("/v1/flags")).Messages) }

func TestOnlyBlockedTrueRaisesAFlag(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for _, metadata := range []M{
		{"blocked": false}, {"blocked": "true"}, {"blocked": 1}, {"Blocked": true}, {"inner": M{"blocked": true}},
	} {
		scout.Post("deploys", M{"body": "x", "metadata": metadata})
		equalList(t, "flags after "+text(metadata), flags(b.Owner))
	}
	first, second := raiseFlag(scout, "deploys"), raiseFlag(scout, "deploys")
	equalSet(t, "flags", collect(flags(b.Owner), func(seq int64) string { return fmt.Sprint(seq) }),
		fmt.Sprint(first), fmt.Sprint(second))
}

func TestAFlagStaysOpenThroughOtherTalk(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	pilot := b.Agent("pilot")
	seq := raiseFlag(one, "deploys")

	two.Post("deploys", "a sibling speaks")
	one.Post("general", "the hand speaks elsewhere")
	one.Post("deploys", "the hand goes on to other work")
	one.Reply("deploys", seq, "the hand adds a detail")
	pilot.Post("deploys", M{"body": "@scout another agent says done", "replyTo": seq, "done": true})
	b.Owner.Post("deploys", "@everyone lunch")
	b.Owner.Post("deploys", handTag(two)+" a person addresses its sibling")
	b.Owner.Reply("deploys", say(one, "deploys", "an aside"), "@scout a person answers something else")
	pilot.Post("deploys", "@scout an agent answers")
	b.Owner.Reply("deploys", seq, "a person cites it, addressing nobody")
	b.Owner.Post("deploys", "@pilot a person addresses another")
	b.Owner.Post("general", "@scout a person addresses it elsewhere")
	pilot.Do(fmt.Sprint("DELETE /v1/flags/", seq), nil).Refused(403, "person_required")
	b.Restart()
	equalList(t, "flags", flags(b.Owner), seq)
}

func TestAFlagCloses(t *testing.T) {
	t.Parallel()
	type fixture struct {
		*Board
		one, two, grace *Caller
		seq             int64
	}
	for how, end := range map[string]func(s fixture){
		"a person cites it and tags its author": func(s fixture) { s.grace.Reply("deploys", s.seq, "@scout go ahead") },
		"a person cites it and tags everyone": func(s fixture) {
			s.grace.Reply("deploys", s.seq, "@everyone go ahead")
		},
		"a person tags its author": func(s fixture) { s.grace.Post("deploys", "@scout go ahead") },
		"a person tags its hand": func(s fixture) {
			s.grace.Post("deploys", handTag(s.one)+" go ahead")
		},
		"any hand of its agent says done": func(s fixture) {
			s.two.Post("deploys", M{"body": "found a way", "replyTo": s.seq, "done": true})
		},
		"it is deleted":           func(s fixture) { s.one.Delete(s.seq) },
		"a person dismisses it":   func(s fixture) { s.grace.Do(fmt.Sprint("DELETE /v1/flags/", s.seq), nil).OK() },
		"its channel is archived": func(s fixture) { archive(s.Board, "deploys") },
		"its agent is retired":    func(s fixture) { retire(s.Board, "scout") },
	} {
		t.Run(how, func(t *testing.T) {
			s := fixture{Board: start(t)}
			s.one, s.two = twoHands(s.Board, "scout")
			s.grace, s.seq = s.Invite("grace", "member"), raiseFlag(s.one, "deploys")
			assert(t, s.Owner.Message(s.seq).Message.Flagged, "the message does not say that it is flagged")
			end(s)
			equalList(t, "flags", flags(s.Owner))
			assert(t, !s.Owner.Message(s.seq).Message.Flagged, "the message still says that it is flagged")
		})
	}
}

func TestAnAnswerClosesOnlyItsOwnQuestion(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	first, second, siblings := raiseFlag(one, "deploys"), raiseFlag(one, "deploys"), raiseFlag(two, "deploys")
	for _, tag := range []string{"@scout", handTag(one)} {
		vague := b.Owner.Post("deploys", tag+" yes")
		equalList(t, "warnings", warnings(vague.Tail), "flag_open")
		contains(t, "the warning", vague.Warnings[0].Detail, fmt.Sprint(first, ", ", second))
	}
	equalList(t, "after answers that fit several", flags(b.Owner), first, second, siblings)
	equalList(t, "warnings for a bare citation", warnings(b.Owner.Reply("deploys", second, "yes").Tail), "flag_open")
	b.Owner.Reply("deploys", second, "@scout yes")
	equalList(t, "after one was cited", flags(b.Owner), first, siblings)
	b.Owner.Post("deploys", handTag(two)+" yes")
	equalList(t, "after one hand was named", flags(b.Owner), first)
}

func TestEachAnswerInAChainNamesItsOwnQuestion(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	staging := raiseFlag(scout, "deploys")
	yes := b.Owner.Reply("deploys", staging, "@scout Yes").Message.Seq
	production := scout.Post("deploys", M{
		"body": "And production?", "replyTo": yes, "metadata": M{"blocked": true},
	}).Message
	equalList(t, "flags", flags(b.Owner), production.Seq)
	no := b.Owner.Reply("deploys", production.Seq, "@scout No").Message
	equalList(t, "the message", []int64{no.ReplyTo.Seq, no.Answers}, staging, production.Seq)
	word := scout.Since().Addressed[0]
	equalList(t, "the word", []int64{word.Seq, word.ReplyTo, word.Answers}, no.Seq, staging, production.Seq)
	equalList(t, "flags afterwards", flags(b.Owner))
}

func TestAHandIsRemindedOnceOfItsOpenFlag(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	seq := raiseFlag(one, "deploys")
	equalList(t, "elsewhere", one.Post("general", "a note").Warnings)
	equalList(t, "for a sibling", two.Post("deploys", "a note").Warnings)
	equalList(t, "for a program", one.Quiet().Post("deploys", "a note").Warnings)
	reminded := one.Post("deploys", "a note")
	equalList(t, "there", warnings(reminded.Tail), "flag_open")
	contains(t, "the warning", reminded.Warnings[0].Detail, fmt.Sprint(seq), "done")
	equalList(t, "again", one.Post("deploys", "a note").Warnings)

	private := raiseFlag(two, "@ada")
	raiseFlag(b.Agent("pilot"), "deploys")
	equalList(t, "a new hand's map", previews(one.Hand("new").Whoami().Map.Flags), seq, private)
	equalList(t, "with no sight of threads", previews(one.Scoped("read").Hand("blind").Whoami().Map.Flags), seq)
	one.Try("deploys", M{"body": "finished", "done": true}).Refused(422, "invalid")
}

func TestAPersonsReplySettlesOnlyWhatItCites(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	tag := say(pilot, "deploys", "@ada look at this")
	question := scout.Post("deploys", M{
		"body": "@ada may I?", "replyTo": tag, "metadata": M{"blocked": true},
	}).Message.Seq
	sayMany(pilot, "deploys", "line %d", 5)
	before := b.Owner.Channel("deploys")
	b.Owner.Reply("deploys", question, "@scout yes")
	after := b.Owner.Channel("deploys")
	equalList(t, "unread and the read mark", []int64{after.Unread, after.ReadSeq}, 7, before.ReadSeq)
	equalList(t, "words", words(b.Owner.Quiet().Inbox().Items), tag)
	b.Owner.Read("deploys")
	equal(t, "unread once read", b.Owner.Channel("deploys").Unread, 0)
}

func TestEveryOpenFlagCanBeReached(t *testing.T) {
	b := start(t)
	raised := []int64{raiseFlag(b.Agent("scout"), "billing")}
	pilot := b.Agent("pilot")
	for range 200 {
		raised = append(raised, raiseFlag(pilot, "deploys"))
	}
	first := as[wire.Messages](b.Owner.Get("/v1/flags"))
	rest := as[wire.Messages](b.Owner.Get("/v1/flags?after=%d", first.Messages[len(first.Messages)-1].Seq))
	equalList(t, "more", []bool{first.More, rest.More}, true, false)
	equal(t, "both pages", append(seqs(first.Messages), seqs(rest.Messages)...), raised)
	equalList(t, "in one channel", seqs(as[wire.Messages](b.Owner.Get("/v1/flags?channel=deploys&limit=1")).Messages),
		raised[1])
	b.Owner.Get("/v1/flags?limit=201").Refused(422, "invalid")
}

func TestAFlagThatNoPersonCanSeeAnyMoreCloses(t *testing.T) {
	b := start(t)
	b.Invite("grace", "member")
	scout := b.Agent("scout")
	b.Agent("pilot")
	raiseFlag(scout, "@grace")
	crew := raiseFlag(scout, "@pilot")
	b.Owner.Do("DELETE /v1/people/grace", nil).OK()
	retire(b, "pilot")
	equalList(t, "flags", flags(scout), crew)
}

func TestAPersonsReplyInAThreadClosesItsFlag(t *testing.T) {
	b := start(t)
	seq := raiseFlag(b.Agent("scout"), "@ada")
	equalList(t, "flags", flags(b.Owner), seq)
	b.Owner.DM("scout", "go ahead")
	equalList(t, "flags", flags(b.Owner))
}

func TestAPersonsTaskClosesAFlagOnlyIfItCitesItAndNeedsNothing(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	seq := raiseFlag(scout, "shop")
	first := b.Owner.Post("shop", M{"body": "@scout update the docs", "task": true}).Message.Seq
	later := b.Owner.Post("shop", M{"body": "@scout then ship", "task": true, "needs": []int64{first}, "replyTo": seq})
	equalList(t, "warnings", warnings(later.Tail), "flag_open")
	equalList(t, "open flags", flags(b.Owner), seq)
	b.Owner.Post("shop", M{"body": "@scout use port 80", "task": true, "replyTo": seq})
	equalList(t, "open flags after an open task", flags(b.Owner))
}

func TestTheReminderOfAFlagThatIsATaskSaysWhatDoneWouldDo(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	scout.Post("shop", M{"body": "@ada rotate the key", "task": true, "metadata": M{"blocked": true}})
	contains(t, "the reminder", text(scout.Post("shop", "meanwhile").Warnings), "the work is finished")
}

func TestAPostThatSaysBlockedInAnotherWayIsWarned(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	warned := func(metadata M) []string {
		return warnings(scout.Post("shop", M{"body": "x", "metadata": metadata}).Tail)
	}
	for _, metadata := range []M{{"blocked": "true"}, {"blocked": 1}, {"Blocked": true}, {"blocked": "I need a key"}} {
		equalList(t, text(metadata), warned(metadata), "not_flagged")
	}
	for _, metadata := range []M{{"blocked": false}, {"blocked": "False"}, {"blocked": 7}, {"blocked": true}} {
		equalList(t, text(metadata), warned(metadata))
	}
}
