package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

// assign posts a task and returns its seq.
func assign(c *Caller, channel, body string, needs ...int64) int64 {
	return c.Post(channel, M{"body": body, "task": true, "needs": needs}).Message.Seq
}

// tryTake asks for a task, or with 0 for the next.
func tryTake(c *Caller, seq int64) *Response {
	if seq == 0 {
		return c.Do("POST /v1/tasks/take", nil)
	}
	return c.Do("POST /v1/tasks/take", M{"seq": seq})
}

// takeNext returns the seq of the task that a hand is given, or 0.
func takeNext(c *Caller) int64 {
	if task := as[wire.OneTask](tryTake(c, 0)).Task; task != nil {
		return task.Seq
	}
	return 0
}

func tryDone(c *Caller, channel string, seq int64, done bool) *Response {
	return c.Try(channel, M{"body": "reporting back", "replyTo": seq, "done": done})
}

func taskOf(c *Caller, seq int64) wire.Task { return *c.Quiet().Message(seq).Message.Task }

func tasks(c *Caller, query string) []int64 {
	return seqs(as[wire.Tasks](c.Quiet().Get("/v1/tasks?%s", query)).Tasks)
}

// taskSteps gives the steps about tasks, as "ready 12".
func taskSteps(steps []wire.Step) []string {
	return collect(filter(steps, func(s wire.Step) bool { return s.Task != 0 }),
		func(s wire.Step) string { return step(s.Kind, s.Task) })
}

func step(kind string, task int64) string { return fmt.Sprint(kind, " ", task) }

func TestATaskIsForWhoeverItTags(t *testing.T) {
	b := start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	makeLead(b, "pilot", true)
	for _, c := range []struct {
		channel, body string
		want          []string
	}{
		{"shop", "@pilot @ada fix it", []string{"pilot", "ada"}},
		{"shop", "fix it", nil},
		{"shop", "@everyone fix it", nil},
		{"general", "fix it", nil},
		{"shop", "@lead fix it", []string{"pilot"}},
		{"shop", "@scout fix it tomorrow", []string{"scout"}},
		{"@pilot", "fix it", []string{"pilot"}},
	} {
		posted := scout.Post(c.channel, M{"body": c.body, "task": true})
		equal(t, c.body, *posted.Message.Task, wire.Task{State: "open", For: c.want})
		equalList(t, "warnings", warnings(posted.Tail))
	}
	equal(t, "a plain post", scout.Post("shop", "@pilot hello").Message.Task, nil)
	equal(t, "the task in its word", pilot.Inbox().Items[0].Task.State, "open")
}

func TestOneOfManyHandsGetsATask(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	task := assign(b.Owner, "shop", "@scout migrate")
	var won []wire.OneTask
	for _, r := range boardtest.Race(12, func(i int) *Response { return tryTake(scout.Hand(fmt.Sprint(i)), task) }) {
		if r.Status == 200 {
			won = append(won, as[wire.OneTask](r))
		} else {
			equal(t, "what is held", r.Refused(409, "held").Conflicts[0].Key, fmt.Sprint("task ", task))
		}
	}
	equal(t, "winners", len(won), 1)
	equal(t, "its text", *won[0].Task.Body, "@scout migrate")
	equal(t, "its state", taskOf(b.Owner, task),
		wire.Task{State: "taken", For: []string{"scout"}, By: "scout", Hand: won[0].Task.Task.Hand})
	equal(t, "what waits for a sibling", scout.Hand("late").Waiting(), 0)
}

func TestTheNextTaskIsTheOldestForThisAgentAndThenForAnyone(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	b.Agent("pilot")
	anyone, unfollowed := assign(b.Owner, "shop", "tidy up"), assign(b.Owner, "attic", "dust")
	others := assign(b.Owner, "shop", "@pilot steer")
	aimed, own := assign(b.Owner, "shop", handTag(two)+" go on"), assign(b.Owner, "attic", "@scout look")
	one.Follow("shop")
	equalList(t, "the order", []int64{takeNext(one), takeNext(one), takeNext(one)}, own, anyone, 0)
	equal(t, "the hand that it is aimed at", takeNext(two), aimed)
	contains(t, "the refusal", tryTake(one, others).Refused(403, "forbidden").Detail, "@pilot")
	tryTake(one, unfollowed).OK()
	tryTake(one, unfollowed).OK()
}

func TestARepeatedTakeTakesNoSecondTask(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one").With("Idempotency-Key", "lost")
	first, second := assign(b.Owner, "shop", "@scout one"), assign(b.Owner, "shop", "@scout two")
	equalList(t, "both answers", []int64{takeNext(scout), takeNext(scout)}, first, first)
	equalList(t, "open", tasks(scout, "state=open"), second)
}

func TestOnlyAReplyWithDoneClosesATask(t *testing.T) {
	b := start(t)
	lead, scout, pilot := hand(b.Agent("boss"), "one"), hand(b.Agent("scout"), "one"), b.Agent("pilot")
	task := assign(lead, "shop", "@scout migrate")
	scout.Ack()
	tryTake(scout, task).OK()
	progress := scout.Reply("shop", task, "half way").Message.Seq
	stray := as[wire.Posted](tryDone(scout, "shop", progress, true))
	equalList(t, "warnings", warnings(stray.Tail), "task_open")
	unchanged(t, b, func() { tryDone(pilot, "shop", task, true).Refused(403, "forbidden") })
	tryDone(pilot, "shop", task, false).OK()
	equal(t, "its state", taskOf(lead, task).State, "taken")

	wait := lead.Wait(wire.InboxQuery{})
	reply := as[wire.Posted](tryDone(scout, "shop", task, true)).Message.Seq
	woken := as[wire.Inbox](wait())
	equal(t, "why the author's wait ended", woken.Ended, "step")
	equalList(t, "its steps", taskSteps(woken.Since.Steps), step("done", task))
	equal(t, "the task", taskOf(lead, task),
		wire.Task{State: "done", For: []string{"scout"}, DoneBy: "scout", DoneIn: reply})
	equal(t, "the taker's status", b.Owner.Actor("scout").Hands[0].Status, nil)
	tryTake(scout, task).Refused(409, "conflict")

	tryDone(pilot, "shop", task, false).Refused(403, "forbidden")
	tryDone(b.Owner, "shop", task, false).OK()
	equalList(t, "the taker's steps", taskSteps(scout.Since().Steps), step("ready", task))
	equal(t, "the task", taskOf(lead, task), wire.Task{State: "open", For: []string{"scout"}})
}

func TestAPendingTaskWakesNobodyUntilItIsReady(t *testing.T) {
	b := start(t)
	scout, pilot := hand(b.Agent("scout"), "one"), hand(b.Agent("pilot"), "one")
	first, second := assign(b.Owner, "shop", "@pilot schema"), assign(b.Owner, "shop", "@pilot seed")
	last := assign(b.Owner, "shop", "@scout endpoints", first, second)
	equal(t, "waiting", scout.Waiting(), 0)
	assertWaitBlocks(t, b, scout)
	contains(t, "the refusal", tryTake(scout, last).Refused(409, "conflict").Detail, fmt.Sprint(first))
	equal(t, "the next task", takeNext(scout), 0)

	tryDone(pilot, "shop", first, true).OK()
	equal(t, "with one need left", taskOf(scout, last).State, "pending")
	wait := scout.Wait(wire.InboxQuery{})
	b.Owner.Delete(second)
	woken := as[wire.Inbox](wait())
	equal(t, "why the wait ended", woken.Ended, "step")
	equalList(t, "steps", taskSteps(woken.Since.Steps), step("ready", last))
	equalList(t, "words", words(woken.Items), last)
	equal(t, "the deleted one", b.Owner.Message(second).Message.Task, nil)

	tryDone(b.Owner, "shop", first, false).OK()
	equal(t, "after a need is reopened", taskOf(scout, last).State, "pending")
	equal(t, "waiting", scout.Waiting(), 0)
}

func TestATaskIsOpenAgainWhenItsStatusEnds(t *testing.T) {
	for name, end := range map[string]func(*Board, *Caller){
		"cleared": func(_ *Board, c *Caller) { clearStatus(c) },
		"closed":  func(_ *Board, c *Caller) { c.Do("DELETE /v1/hand", nil).OK() },
		"expired": func(b *Board, _ *Caller) { b.Advance(time.Hour) },
		"closed by an admin": func(b *Board, c *Caller) {
			b.Owner.Do("DELETE /v1/actors/scout/hands/"+c.Name(), nil).OK()
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t)
			one, two := twoHands(b, "scout")
			where := wire.Where{Host: "laptop", Branch: "refunds", Worktree: "~/shop 2"}
			one = one.With(wire.HeaderWhere, where.Header())
			task, name := assign(b.Owner, "shop", "@scout migrate"), one.Name()
			tryTake(one, task).OK()
			equal(t, "the status", one.Status("half way").Status.Tasks, []int64{task})
			stream, wait := b.Owner.Stream(""), two.Wait(wire.InboxQuery{})
			end(b, one)

			got := stream.Next("task.updated").Message.Task
			equal(t, "the task", *got, wire.Task{State: "open", For: []string{"scout"}, Last: &wire.LastHand{
				By: "scout", Hand: name, Where: where, Status: "half way", At: b.Now().UTC().Truncate(time.Second),
			}})
			equalList(t, "the sibling's steps", taskSteps(as[wire.Inbox](wait()).Since.Steps),
				step("left", task), step("ready", task))
			equal(t, "what it takes", takeNext(two), task)
		})
	}
}

func TestAHandIsToldWhenItLosesATask(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	for _, c := range []struct {
		kind string
		lose func(task int64)
	}{
		{"expired", func(int64) { b.Advance(time.Hour) }},
		{"expired", func(task int64) { b.Owner.Delete(task) }},
		{"expired", func(task int64) { b.Owner.Do("POST /v1/tasks/release", M{"seq": task}).OK() }},
		{"done", func(task int64) { tryDone(b.Owner, "shop", task, true).OK() }},
		{"expired", func(int64) { archive(b, "shop") }},
	} {
		task := assign(b.Owner, "shop", "@scout migrate")
		tryTake(scout, task).OK()
		c.lose(task)
		equalList(t, "steps", taskSteps(scout.Since().Steps), step(c.kind, task))
		equal(t, "its status", new(scout.Whoami()).OwnStatus(), nil)
	}
}

func TestATaskOutlastsChangesToItsStatusAndIsRenewed(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	task := assign(b.Owner, "shop", "@scout migrate")
	tryTake(scout, task).OK()
	scout.Status("", "db")
	status := as[wire.StatusSet](setStatus(scout, M{"holds": []string{}})).Status
	equal(t, "the text", status.Text, fmt.Sprint("working on task ", task))
	for range 3 {
		b.Advance(50 * time.Minute)
		inbox(scout.Quiet(), M{"renew": true})
	}
	commits := b.Commits()
	inbox(scout.Quiet(), M{"renew": true})
	equal(t, "commits of a second renewal", b.Commits(), commits)
	b.Advance(56 * time.Minute)
	contains(t, "the warning", text(scout.Whoami().Warnings), "hold_expiring", fmt.Sprint("task ", task))
	equal(t, "its state", taskOf(scout, task).State, "taken")

	tryDone(scout, "shop", task, true).OK()
	until := scout.Status("tidying", "db").Status.ExpiresAt
	b.Advance(30 * time.Minute)
	inbox(scout.Quiet(), M{"renew": true})
	equal(t, "a status with no task", as[wire.Holds](scout.Get("/v1/holds")).Holds[0].Until, until)
}

func TestAReleasedTaskKeepsItsNote(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	task := assign(b.Owner, "shop", "@scout migrate")
	release := func(c *Caller, note string) *Response {
		return c.Do("POST /v1/tasks/release", M{"seq": task, "note": note})
	}
	release(one, "").Refused(409, "conflict")
	tryTake(one, task).OK()
	release(two, "").Refused(409, "held")
	release(one, strings.Repeat("x", 1001)).Refused(422, "invalid")
	release(one, "use ghp_"+strings.Repeat("a1B2", 9)).Refused(422, "looks_like_secret")
	released := as[wire.OneTask](release(one, "The lock is\nin marmalade-7."))
	equalList(t, "its own steps", taskSteps(released.Since.Steps))
	equal(t, "the note", as[wire.OneTask](tryTake(two, 0)).Task.Task.Last.Note, "The lock is\nin marmalade-7.")

	counts := as[wire.Redacted](one.Do("POST /v1/redactions", M{"text": "marmalade-7"}))
	equal(t, "what a redaction counts", counts.Statuses, 1)
	omits(t, "the task", text(taskOf(one, task)), "marmalade")
}

func TestATaskIsSeenOnlyByThoseWhoCanReadIt(t *testing.T) {
	b := start(t)
	scout, pilot := hand(b.Agent("claude-shop"), "one"), hand(b.Agent("codex-shop"), "one")
	bo := b.Invite("bo", "member")
	task := assign(bo, "@claude-shop", "the surprise party")
	stream := pilot.Stream("")
	tryTake(scout, task).OK()
	scout.Do("DELETE /v1/hand", nil).OK()
	tryTake(scout, task).OK()
	for _, other := range []*Caller{pilot, b.Owner} {
		equalList(t, "the list", tasks(other, "state=all"))
		tryTake(other, task).Refused(404, "not_found")
		other.Try("shop", M{"body": "next", "task": true, "needs": []int64{task}}).Refused(422, "invalid")
		told := string(other.Get("/v1/whoami?map=true").Body) + string(other.Get("/v1/directory").Body)
		omits(t, "what they are told", told, "party", `"task`, fmt.Sprint("task ", task))
	}
	equalList(t, "events", eventsNamed(stream.Through(say(b.Owner, "shop", "the end")), "task.updated"))
	narrow := scout.Scoped("read", "post")
	equalList(t, "without the dm scope", tasks(narrow, ""))
	tryTake(narrow, task).Refused(403, "missing_scope")
}

func TestAPersonClosesATaskWhereNothingElseCanBePosted(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	b.Agent("pilot")
	crew := scout.Post("@pilot", M{"body": "steer", "task": true}).Message
	b.Owner.Try(crew.ChannelID, M{"body": "hello", "replyTo": crew.Seq}).Refused(404, "not_found")
	equalList(t, "addressed", addressed(as[wire.Posted](tryDone(b.Owner, crew.ChannelID, crew.Seq, true))))
	equal(t, "who closed it", taskOf(scout, crew.Seq).DoneBy, "ada")
	equalSet(t, "the person's threads", names(b.Owner.Channels().Threads), "@scout", "@pilot")

	direct := b.Owner.Post("@pilot", M{"body": "land", "task": true}).Message
	ends := as[wire.OneActor](b.Owner.Do("DELETE /v1/agents/pilot", nil)).Ends
	contains(t, "what ends", text(ends), "1 unfinished task")
	tryDone(b.Owner, direct.ChannelID, direct.Seq, true).OK()
	equalList(t, "unfinished", tasks(b.Owner, ""))
}

func TestTheTasksOfAnArchivedChannelWaitForItsRestoring(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	first := assign(b.Owner, "shop", "plan")
	task := assign(b.Owner, "attic", "@scout dust", first)
	archive(b, "attic")
	tryDone(b.Owner, "shop", first, true).OK()
	equal(t, "news", scout.Since(), wire.Since{})
	equalList(t, "the list", tasks(scout, ""))
	equalList(t, "that channel's", tasks(scout, "channel=attic"), task)
	tryTake(scout, task).Refused(409, "archived")
	b.Owner.Do("POST /v1/channels/attic/restore", nil).OK()
	equal(t, "waiting", scout.Waiting(), 1)
	equal(t, "the next task", takeNext(scout), task)
}

func TestTasksAreListedByChannelStateAndAssignee(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	done, taken := assign(b.Owner, "shop", "@scout one"), assign(b.Owner, "shop", "@scout two")
	open := assign(b.Owner, "attic", "three")
	pending := assign(b.Owner, "shop", "@ada four", open)
	tryDone(scout, "shop", done, true).OK()
	tryTake(scout, taken).OK()
	for query, want := range map[string][]int64{
		"": {taken, open, pending}, "state=done": {done}, "state=Open,+pending": {open, pending},
		"state=all&for=@Scout": {done, taken}, "for=me": {taken}, "for=anyone": {open}, "channel=%23attic": {open},
		"limit=1": {taken}, fmt.Sprint("after=", open): {pending},
	} {
		equal(t, query, tasks(scout, query), want)
	}
	equal(t, "more", as[wire.Tasks](scout.Get("/v1/tasks?limit=2")).More, true)
	scout.Get("/v1/tasks?state=closed").Refused(422, "invalid")
	scout.Get("/v1/tasks?for=nobody").Refused(404, "not_found")
}

func TestABadTaskIsRefusedWithNothingWritten(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	plain, task := say(scout, "shop", "hello"), assign(scout, "shop", "one")
	scout.With("Idempotency-Key", "k").Post("shop", "two")
	unchanged(t, b, func() {
		for _, post := range []M{
			{"needs": []int64{task}}, {"task": true, "needs": []int64{plain}}, {"task": true, "needs": []int64{-1}},
			{"task": true, "needs": make([]int64, 201)}, {"done": true},
		} {
			post["body"] = "two"
			scout.Try("shop", post).Refused(422, "invalid")
		}
		scout.With("Idempotency-Key", "k").Try("shop", M{"body": "two", "task": true}).Refused(409, "conflict")
		tryTake(scout, plain).Refused(404, "not_found")
		scout.Do("POST /v1/tasks/release", nil).Refused(422, "invalid")
	})
}

func TestTasksAndTheirNewsAreBounded(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("claude-shop"), "one")
	var last int64
	for i := range 60 {
		last = assign(b.Owner, "shop", fmt.Sprint(i, strings.Repeat(" long", 700)))
	}
	since := scout.Since()
	equal(t, "steps, and those left out", []int{len(since.Steps), since.More.Steps}, []int{10, 50})
	boardMap := as[wire.Whoami](scout.Get("/v1/whoami?map=true")).Map
	equal(t, "the map's tasks, and those left out", len(boardMap.Tasks)+boardMap.More["tasks"], 60)
	assert(t, len(text(boardMap)) < 4100, "the map has %d bytes", len(text(boardMap)))
	for range 20 {
		takeNext(scout)
	}
	tryTake(scout, 0).Refused(409, "conflict")

	b.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4940)
		INSERT INTO tasks SELECT board, seq + 1000 + i, channel, author, assignees, needs, state, taker, hand,
			hand_name, last_actor, last_hand, last_host, last_branch, last_worktree, last_status, last_note, last_at,
			ready_at, done_by, done_in, 0, 0, 0, 0, 0, '', '' FROM tasks, n WHERE seq = $1`, last)
	contains(t, "the refusal",
		b.Owner.Try("shop", M{"body": "one more", "task": true}).Refused(409, "conflict").Detail, "5000")
}

func TestAFreshAgentLearnsANightOfWorkFromItsMap(t *testing.T) {
	b := start(t)
	claude, left := b.Agent("claude-shop"), map[int64]string{}
	for i := range 20 {
		task := assign(b.Owner, "shop", fmt.Sprintf("@claude-shop job %d: %s", i, strings.Repeat("in detail ", 60)))
		where := wire.Where{Host: "build-server", Branch: fmt.Sprint("job-", i), Worktree: fmt.Sprint("~/shop-", i)}
		session := claude.Hand(fmt.Sprint(i)).With(wire.HeaderWhere, where.Header())
		tryTake(session, task).OK()
		session.Status(fmt.Sprintf("job %d: the tests are written, and the handler is not", i))
		if i%3 == 2 {
			left[task] = where.Branch
		} else {
			session.Post("shop", M{"body": strings.Repeat("It is merged. ", 30), "replyTo": task, "done": true})
		}
	}
	b.Advance(8 * time.Hour)
	answer := hand(b.Agent("codex-shop"), "morning").Get("/v1/whoami?map=true")
	found := map[int64]string{}
	for _, line := range as[wire.Whoami](answer).Map.Tasks {
		found[line.Seq] = line.Last.Where.Branch
	}
	equal(t, "the six that were left", found, left)
	t.Logf("the answer has %d bytes", len(answer.Body))
	assert(t, len(answer.Body) < 4000, "the answer has %d bytes: %s", len(answer.Body), answer.Body)
}

func TestATaskThatOneHandAimsAtAnotherIsLeftToThatHand(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	three, runner := hand(one, "three"), putOnCall(one, "runner")
	task := assign(one, "shop", handTag(two)+" migrate")
	equalList(t, "who wakes", []bool{wakes(three), wakes(two)}, false, true)
	b.Advance(3 * time.Minute)
	equalList(t, "what the others get", []int64{takeNext(one), takeNext(three), nextRun(runner)}, 0, 0, 0)
	b.Advance(2 * time.Minute)
	equal(t, "after five minutes", takeNext(three), task)
}

func TestAKeyThatClosedOneTaskDoesNotPassForClosingAnother(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one").With("Idempotency-Key", "k")
	first, second := assign(b.Owner, "shop", "@scout one"), assign(b.Owner, "shop", "@scout two")
	for range 2 {
		tryDone(scout, "shop", first, true).OK()
	}
	tryDone(scout, "shop", second, true).Refused(409, "conflict")
	tryDone(scout, "shop", first, false).Refused(409, "conflict")
}

func TestARedactionOfATasksNoteNamesItsMessageOnTheStream(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	seq := b.Owner.Post("shop", M{"body": "@scout migrate", "task": true}).Message.Seq
	scout.Do("POST /v1/tasks/take", M{"seq": seq}).OK()
	scout.Do("POST /v1/tasks/release", M{"seq": seq, "note": "log in with marmalade-7"}).OK()
	stream := b.Owner.Stream("")
	scout.Do("POST /v1/redactions", M{"text": "marmalade-7"}).OK()
	equalList(t, "the messages to fetch again", stream.Next(wire.EventRedacted).Messages, seq)
}
