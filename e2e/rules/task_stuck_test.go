package rules

import (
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
