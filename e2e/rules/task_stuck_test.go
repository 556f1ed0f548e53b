package rules

import (
	"fmt"
	"testing"

	"aboard/internal/wire"
)

func TestATaskForAnAgentThatHasGoneCanBeTakenByItsSeq(t *testing.T) {
	b := start(t)
	b.Agent("claude-shop")
	b.Agent("codex-shop")
	task := assign(b.Owner, "shop", "@claude-shop migrate")
	shared := assign(b.Owner, "shop", "@claude-shop @codex-shop review")
	after := assign(b.Owner, "shop", "@codex-shop deploy", task)
	retire(b, "claude-shop")
	successor := hand(b.Agent("claude-shop"), "one")
	equal(t, "the next task", takeNext(successor), 0)
	omits(t, "the refusal", tryTake(successor, shared).Refused(403, "forbidden").Detail, "@claude-shop")
	tryTake(successor, task).OK()
	tryDone(successor, "shop", task, true).OK()
	equal(t, "what needed it", taskOf(successor, after).State, "open")
}

func TestNoTaskWaitsInSilenceForOneThatIsArchived(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	first, finished := assign(b.Owner, "attic", "@scout dust"), assign(b.Owner, "attic", "@scout sweep")
	tryDone(scout, "attic", finished, true).OK()
	task := assign(b.Owner, "shop", "@scout sell", first)
	assign(b.Owner, "attic", "@scout lock up", first)
	equalList(t, "what ends", as[wire.OneChannel](b.Owner.Do("POST /v1/channels/attic/archive", M{})).Ends,
		"2 unfinished tasks", "1 dependent task")
	contains(t, "the refusal", tryTake(scout, task).Refused(409, "conflict").Detail, "#attic is archived")
	b.Owner.Try("shop", M{"body": "@scout buy", "task": true, "needs": []int64{first}}).Refused(409, "archived")
	later := assign(b.Owner, "shop", "@scout buy", finished)
	equal(t, "one that needs what is done", taskOf(scout, later).State, "open")
	b.Owner.Delete(first)
	equal(t, "once its need is deleted", taskOf(scout, task).State, "open")
}

func TestATaskThatNoAgentWillBeOfferedSaysSo(t *testing.T) {
	b := start(t)
	scout := b.Agent("claude-shop")
	warned := func(channel, body string) []string {
		return warnings(b.Owner.Post(channel, M{"body": body, "task": true}).Tail)
	}
	equalList(t, "in general", warned("general", "fix it"), "task_unheard")
	equalList(t, "in a new channel", warned("attic", "fix it"), "task_unheard")
	equal(t, "the next task", takeNext(scout), 0)
	equalList(t, "with a tag", warned("attic", "@claude-shop fix it"))
	equalList(t, "for a person", warned("attic", "@ada fix it"))
	equalList(t, "in a channel that it follows", warned("shop", "fix it"))
	equalList(t, "in all-hands", warned("all-hands", "fix it"))
	makeLead(b, "claude-shop", true)
	equalList(t, "where a lead gets a word", warned("general", "fix it"))
	retire(b, "claude-shop")
	equalList(t, "once it is retired", warned("shop", "fix it"), "task_unheard")
}

func TestAReplyWithDoneSaysWhenItDidNotCloseTheTask(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	task, other := assign(b.Owner, "shop", "@scout migrate"), say(b.Owner, "shop", "good morning")
	warned := func(c *Caller, seq int64, done bool) []string {
		return warnings(as[wire.Posted](tryDone(c, "shop", seq, done)).Tail)
	}
	tryTake(one, task).OK()
	equalList(t, "to another message", warned(one, other, true), "task_open")
	equalList(t, "to the task", warned(one, task, true))
	equalList(t, "when it is done already", warned(two, task, true), "task_done")
	equalList(t, "when it reopens it", warned(two, task, false), "task_open")
	equalList(t, "when it is open", warned(two, task, false))
}

func TestAHandThatIsGivenWhatItReleasedIsToldOfOtherWork(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	first, second := assign(b.Owner, "shop", "@scout migrate"), assign(b.Owner, "shop", "@scout review")
	third := assign(b.Owner, "shop", "@scout deploy")
	takeAndRelease := func(c *Caller, seq int64) wire.OneTask {
		taken := as[wire.OneTask](tryTake(c, seq))
		c.Do("POST /v1/tasks/release", M{"seq": taken.Task.Seq}).OK()
		return taken
	}
	equalList(t, "the first time", warnings(takeAndRelease(one, 0).Tail))
	takeAndRelease(one, second)
	equalList(t, "when it names the task", warnings(takeAndRelease(one, first).Tail))
	again := takeAndRelease(one, 0)
	equal(t, "the oldest task", again.Task.Seq, first)
	equalList(t, "the second time", warnings(again.Tail), "task_again")
	contains(t, "the warning", again.Warnings[0].Detail, fmt.Sprint("take task ", third))
	takeAndRelease(one, third)
	contains(t, "with no other work", takeAndRelease(one, 0).Warnings[0].Detail, "no other")
	equalList(t, "for a sibling", warnings(takeAndRelease(two, 0).Tail))
}

func TestEachCallerThatTakesATaskOnTheDefaultHandIsWarned(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	task := assign(b.Owner, "shop", "@scout migrate")
	for range 2 {
		equalList(t, "warnings", warnings(as[wire.OneTask](tryTake(scout, task)).Tail), "shared_hand")
	}
}
