package rules

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"aboard/internal/wire"
)

func numbered(format string, n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func TestAWordToALargeCrewIsAWordLikeAnyOther(t *testing.T) {
	b := start(t)
	var crew []*Caller
	for _, handle := range numbered("agent-%d", 110) {
		crew = append(crew, b.Agent(handle))
	}
	waits, reads, sleeps := hand(crew[0], "one"), crew[1], crew[2]
	woken := waits.Wait(wire.InboxQuery{Wait: 30})
	posted := b.Owner.Post("general", "@everyone stand by")
	first := posted.Message.Seq
	equal(t, "listed as addressed", len(posted.Addressed), 100)
	equal(t, "left out", posted.More.Addressed, 10)
	equalList(t, "the wait", words(as[wire.Inbox](woken()).Items), first)

	deleted, tagged := say(b.Owner, "general", "@everyone a slip"), say(b.Owner, "general", "@agent-1 @agent-2 you two")
	say(b.Owner, "old", "@everyone in a channel that ends")
	last := say(b.Owner, "general", "@everyone go")
	b.Owner.Delete(deleted)
	archive(b, "old")
	latecomer := b.Agent("latecomer")
	b.Restart()

	equalList(t, "in order", words(reads.Ack().Items), first, tagged, last)
	equal(t, "waiting for a new hand", sleeps.Hand("new").Waiting(), 3)
	equal(t, "waiting for an agent that joined later", latecomer.Waiting(), 0)
	states := map[string]int{}
	for _, receipt := range b.Owner.Message(last).Receipts {
		states[receipt.State]++
	}
	equal(t, "receipts that say read", states["read"], 1)
	equal(t, "receipts that say stored", states["stored"], 109)
}

func TestAnswersAboutManyHoldsAreBounded(t *testing.T) {
	b := start(t)
	holder, asker := b.Agent("claude-shop"), hand(b.Agent("codex-shop"), "one")
	for i := range 60 {
		holder.Hand(fmt.Sprint(i)).Quiet().Status("working", numbered(fmt.Sprintf("path:d%%d/f%d.go", i), 20)...)
	}
	since := asker.Since()
	assert(t, len(text(since.Steps)) <= 8100, "steps take %d bytes", len(text(since.Steps)))
	equal(t, "steps, told or counted", len(since.Steps)+since.More.Steps, 60)
	contains(t, "the latest step", text(since.Steps[len(since.Steps)-1]), "f59.go")

	refusal := tryHold(asker, numbered("path:d%d/", 20)...).Refused(409, "held")
	var directories []string
	for _, c := range refusal.Conflicts {
		directories = append(directories, c.Key[:strings.Index(c.Key, "/")+1])
	}
	equalList(t, "one conflict for each key", directories, numbered("path:d%d/", 20)...)
	equal(t, "conflicts left out", refusal.MoreConflicts, 100)
	equal(t, "conflicts left out for one key", tryHold(asker, "path:d0/").Refused(409, "held").MoreConflicts, 40)

	all := as[wire.Holds](asker.Get("/v1/holds"))
	equal(t, "holds listed and left out", [2]int{len(all.Holds), all.More}, [2]int{1000, 200})
	equalList(t, "a hold that was left out", holds(asker, "path=d9/f9.go"), "path:d9/f9.go")

	for i := range 60 {
		equal(t, "keys freed early", len(stepsOfKind(asker, wire.StepFreed)), 0)
		holder.Hand(fmt.Sprint(i)).Do("DELETE /v1/status", nil).OK()
	}
	equal(t, "keys freed", len(stepsOfKind(asker, wire.StepFreed)), 20)
}

func TestCostlyQuestionsAboutPathsAreRefused(t *testing.T) {
	b := start(t)
	holder, asker := b.Agent("claude-shop"), b.Agent("codex-billing")
	for _, name := range []string{"one", "two"} {
		holder.Hand(name).Status("working", numbered("path:"+name+"/*"+strings.Repeat("a", 150)+"%d*", 20)...)
	}
	ask := func(paths ...string) *Response {
		return b.Owner.Get("/v1/holds?%s", url.Values{"path": paths}.Encode())
	}
	contains(t, "a long path", ask(strings.Repeat("a", 4097)).Refused(422, "invalid").Detail, "4096")
	costly := slices.Repeat([]string{"one/" + strings.Repeat("a", 4000)}, 2)
	contains(t, "costly paths", ask(costly...).Refused(422, "invalid").Detail, "too much work")
	ask(numbered("one/src/a%d.go", 500)...).OK()
	asker.Status("working", "path:one/a.go")
}

func TestPreviewsComeFromTheLatestHundredChannels(t *testing.T) {
	b := start(t)
	reader := hand(b.Agent("claude-shop"), "one")
	channels := numbered("room-%d", 105)
	for _, name := range channels {
		b.Owner.Post(name, wire.Post{Body: "first", Create: true})
		reader.Quiet().Follow(name)
	}
	reader.Since()
	var last int64
	for _, name := range channels {
		last = say(b.Owner, name, "news")
	}
	since := reader.Since()
	equal(t, "the latest preview", since.Followed[9].Seq, last)
	equal(t, "channels counted, and left out", [2]int{len(since.More.Followed), since.More.Channels}, [2]int{90, 5})
}
