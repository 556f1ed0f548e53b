package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

// putOnCall returns a hand that keeps an agent on call.
func putOnCall(agent *Caller, key string) *Caller {
	runner := agent.Hand(key).Quiet()
	runner.Stream("onCall=true")
	return runner
}

func askRun(runner *Caller, next wire.NextRun) wire.NextRunAnswer {
	return as[wire.NextRunAnswer](runner.Do("POST /v1/runs", next))
}

// nextRun returns the seq of the message to start a session for, or 0.
func nextRun(runner *Caller, running ...int64) int64 {
	if run := askRun(runner, wire.NextRun{Running: running}).Run; run != nil {
		return run.Seq
	}
	return 0
}

func endRun(runner *Caller, seq int64, failed bool) {
	runner.Do(fmt.Sprintf("POST /v1/runs/%d/end", seq), wire.EndRun{Failed: failed}).OK()
}

func TestTheDirectoryAndAPostSayThatAnAgentIsOnCall(t *testing.T) {
	b := start(t)
	stream := b.Agent("scout").Hand("runner").Stream("onCall=true")
	posted := b.Owner.Post("general", "@scout hello")
	equalList(t, "addressed", posted.Addressed, wire.Addressee{Handle: "scout", OnCall: true})
	equalList(t, "watching", posted.Watching)
	equal(t, "in the directory", b.Owner.Actor("scout").OnCall, true)
	stream.Close()
	boardtest.Eventually(t, "it to be off call", func() bool { return !b.Owner.Actor("scout").OnCall })
}

func TestOnlyItsOwnerAndTheirAgentsStartAnAgentOnCall(t *testing.T) {
	b := start(t)
	runner, mate, bo := putOnCall(b.Join("claude-shop"), "runner"), b.Agent("codex-shop"), b.Invite("bo", "admin")
	stranger := b.Bearer(as[wire.Boarded](bo.Do("POST /v1/agents", M{"handle": "bos-agent"})).Token)
	hook := as[wire.OpenedHook](b.Owner.Do("POST /v1/inbound-hooks", M{"name": "ci", "channel": "general"}))
	makeLead(b, "claude-shop", true)
	fromBo, task := say(bo, "@claude-shop", "hello"), assign(stranger, "shop", "a job")
	b.Bearer("").Do("POST "+strings.TrimPrefix(hook.URL, b.URL()), M{"text": "@claude-shop build failed"}).OK()
	say(b.Owner, "all-hands", "/pause")
	fromMate := say(mate, "shop", "@claude-shop please review")
	equal(t, "while the board is paused", nextRun(runner), 0)
	say(b.Owner, "all-hands", "/resume")
	equalList(t, "what starts it", []int64{nextRun(runner), nextRun(runner, fromMate)}, fromMate, 0)
	endRun(runner, fromMate, false)

	widened := askRun(runner, wire.NextRun{From: []string{"@Bo", "nobody"}})
	equal(t, "with a person added", *widened.Run, wire.Run{Seq: fromBo, Channel: "@bo", From: "bo"})
	equalList(t, "warnings", warnings(widened.Tail), "unknown_handle")
	endRun(runner, fromBo, false)
	anyone := wire.NextRun{From: []string{"anyone"}}
	equal(t, "with anyone", askRun(runner, anyone).Run.Seq, task)
	endRun(runner, task, false)
	equal(t, "a webhook is not anyone", askRun(runner, anyone).Run, nil)
}

func TestAMessageStartsOneSessionAndIsNotRetriedWithoutEnd(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	runner, other := putOnCall(scout, "runner"), putOnCall(scout, "elsewhere")
	word := say(b.Owner, "shop", "@scout hello")
	equalList(t, "an answer, and one that was lost", []int64{nextRun(runner), nextRun(runner)}, word, word)
	equal(t, "a second machine", nextRun(other), 0)
	equal(t, "an idle session", wakes(scout.Hand("terminal")), false)
	runner.Do("DELETE /v1/hand", nil).OK()
	equal(t, "after the first was stopped", nextRun(other), word)
	endRun(other, word, false)
	equal(t, "after it has ended", nextRun(other), 0)

	leave := func(task int64, failed bool) {
		session := scout.Hand(fmt.Sprint("session-", task))
		tryTake(session.Quiet(), task).OK()
		session.Do("DELETE /v1/hand", nil).OK()
		endRun(other, task, failed)
	}
	unfinished, failing := assign(b.Owner, "attic", "@scout one"), assign(b.Owner, "attic", "@scout two")
	for _, task := range []int64{unfinished, unfinished, failing} {
		equal(t, "the next run", nextRun(other), task)
		leave(task, task == failing)
	}
	equal(t, "after two tries, or one failure", nextRun(other), 0)
}

func TestAnOpenSessionComesBeforeAnAgentOnCall(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	runner, session := putOnCall(scout, "runner"), hand(scout, "terminal")
	session.Stream("")
	say(b.Owner, "shop", "@scout one")
	equal(t, "at first", askRun(runner, wire.NextRun{}).Later, true)
	equal(t, "the session wakes", wakes(session), true)
	b.Advance(time.Minute)
	equal(t, "while it has the word", nextRun(runner), 0)
	session.Ack()

	ignored := say(b.Owner, "shop", "@scout two")
	b.Advance(6 * time.Second)
	equal(t, "a word that it does not ask for", nextRun(runner), ignored)
}

func TestARunNamesTheHandThatItFollowsUp(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	runner, session := putOnCall(scout, "runner"), hand(scout, "session")
	follows := func(seq int64) string {
		run := askRun(runner, wire.NextRun{}).Run
		equal(t, "the run", run.Seq, seq)
		endRun(runner, seq, false)
		return run.Follows
	}
	report := say(session, "shop", "It is merged.")
	equal(t, "a citation", follows(b.Owner.Reply("shop", report, "@scout and the docs?").Message.Seq), session.Name())
	equal(t, "a new request", follows(say(b.Owner, "shop", "@scout something else")), "")
	say(session, "@ada", "Shall I deploy?")
	equal(t, "the next in a thread", follows(say(b.Owner, "@scout", "yes")), session.Name())
}

func TestActivityIsShownAndIsNoStep(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	name, since := one.Name(), b.Now().UTC().Truncate(time.Second)
	listed := func() []wire.Hand {
		return filter(b.Owner.Actor("scout").Hands, func(h wire.Hand) bool { return h.Name == name })
	}
	one.Do("PUT /v1/activity", M{"activity": "asleep"}).Refused(422, "invalid")
	for range 2 {
		one.Do("PUT /v1/activity", M{"activity": "waiting"}).OK()
		b.Advance(8 * time.Hour)
	}
	equal(t, "in the morning", []any{listed()[0].Activity, listed()[0].ActivitySince}, []any{"waiting", since})
	equal(t, "a sibling's news", two.Since(), wire.Since{})
	one.Do("DELETE /v1/hand", nil).OK()
	one.Do("PUT /v1/activity", M{"activity": "idle"}).OK()
	equal(t, "hands after a late report of its last turn's end", len(listed()), 0)
	one.Whoami()
	equal(t, "after it was closed", listed()[0].Activity, "")
}

func TestTwoHandsThatEditAFileWithNoHoldAreEachToldOnce(t *testing.T) {
	b := start(t)
	one, two := hand(b.Agent("claude-shop"), "one"), hand(b.Agent("codex-shop"), "one")
	outsider := b.Agent("claude-blog")
	edit := func(c *Caller, paths ...string) []string {
		return collect(as[wire.Overlaps](c.Do("POST /v1/edits", wire.Edits{Paths: paths})).Overlaps,
			func(o wire.Overlap) string { return o.By + " " + o.Path })
	}
	one.Status("", "path:db/")
	equalList(t, "the first", edit(one, "cart.go", "db/001.sql", "old.go"))
	equalList(t, "another project", edit(outsider, "cart.go"))
	b.Advance(4 * time.Minute)
	equalList(t, "the second", edit(two, "./cart.go", "db/001.sql"), "claude-shop cart.go")
	equalList(t, "the first, at its next call", edit(one), "codex-shop cart.go")
	b.Advance(2 * time.Minute)
	equalList(t, "again, and one from long ago", append(edit(one, "cart.go"), edit(two, "cart.go", "old.go")...))
	two.Do("POST /v1/edits", wire.Edits{Paths: make([]string, 51)}).Refused(422, "invalid")
}

func TestAStrangerCannotStartAnAgentOnCallByReopeningItsOwnersTask(t *testing.T) {
	b := start(t)
	runner, bo := putOnCall(b.Agent("scout"), "runner"), b.Invite("bo", "member")
	first := assign(b.Owner, "shop", "@ada approve the release")
	task := assign(b.Owner, "shop", "@scout deploy", first)
	tryDone(b.Owner, "shop", first, true).OK()
	tryDone(b.Owner, "shop", task, true).OK()
	tryDone(bo, "shop", task, false).OK()
	equal(t, "after a stranger reopens it", nextRun(runner), 0)
	tryDone(bo, "shop", first, false).OK()
	tryDone(bo, "shop", first, true).OK()
	equal(t, "after it is ready once more", nextRun(runner), 0)

	tryDone(b.Owner, "shop", task, true).OK()
	tryDone(b.Owner, "shop", task, false).OK()
	equal(t, "after its owner reopens it", nextRun(runner), task)
}
