package rules

import (
	"strings"
	"testing"
	"time"

	"aboard/internal/wire"
)

func TestAHandShowsWhereItIsAndWhenItLastCalled(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	where := wire.Where{Host: "laptop", Branch: "feature/naïve", Worktree: "~/shop & co"}
	one.With(wire.HeaderWhere, where.Header()).Quiet().Whoami()
	one.Status("migrating", "db")
	name, called := one.Name(), b.Now().UTC().Truncate(time.Second)
	b.Advance(10 * time.Minute)

	listed := filter(two.Actor("scout").Hands, func(h wire.Hand) bool { return h.Name == name })[0]
	refusal := tryHold(two, "db").Refused(409, "held")
	mate := as[wire.Whoami](two.Get("/v1/whoami?map=true")).Map.Crew[0]
	equalList(t, "where", []wire.Where{listed.Where, refusal.Conflicts[0].Where, mate.Where}, where, where, where)
	equalList(t, "when", []time.Time{listed.LastSeenAt, refusal.Conflicts[0].LastSeenAt, mate.LastSeenAt},
		called, called, called)
	contains(t, "the refusal", refusal.Detail, "laptop:~/shop & co on feature/naïve", "10m")

	odd := wire.Where{
		Host: "a\nb\x00\xff", Branch: "ghp_" + strings.Repeat("a1B2", 9), Worktree: strings.Repeat("é", 999),
	}
	one.With(wire.HeaderWhere, odd.Header()).Whoami()
	equal(t, "what is kept of odd parts", as[wire.Holds](two.Get("/v1/holds")).Holds[0].Where,
		wire.Where{Host: "a b ?", Branch: "[redacted]", Worktree: strings.Repeat("é", 119) + "…"})
	one.With(wire.HeaderWhere, "host=%zz").Get("/v1/whoami").Refused(422, "invalid")
}

func TestWordsThatAnEndedHandOnlyAckedWaitOnceMore(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	first := hand(scout, "first")
	answered, acked := say(b.Owner, "attic", "@scout is it dusty?"), say(b.Owner, "shop", "@scout also check refunds")
	task := assign(b.Owner, "shop", "@scout migrate")
	first.Ack()
	first.Reply("attic", answered, "very")
	tryTake(first, task).OK()
	early := hand(scout, "early")
	early.Read("shop")
	equal(t, "waiting before", early.Waiting(), 0)

	first.Do("DELETE /v1/hand", nil).OK()
	second := scout.Hand("second")
	for _, successor := range []*Caller{early, second} {
		inbox := successor.Inbox()
		equalList(t, "the inbox", words(inbox.Items), acked, task)
		equal(t, "waiting", inbox.Waiting, 2)
	}
	equal(t, "what waits for the hand itself", first.Waiting(), 0)

	second.Ack()
	tryTake(second, task).OK()
	b.Advance(time.Hour)
	equal(t, "after a second end", scout.Hand("third").Waiting(), 0)
}

func TestAHandThatEndsWithNothingUnfinishedBringsNoWordBack(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	for key, want := range map[string]int{"done": 0, "holding": 1} {
		h := hand(scout, key)
		h.Ack()
		say(b.Owner, "general", "@scout for your information")
		h.Ack()
		h.Status("at work", []string{"db"}[:want]...)
		h.Do("DELETE /v1/hand", nil).OK()
		equal(t, "waiting after "+key, len(scout.Hand("after-"+key).Ack().Items), want)
	}
}

// askWake asks about all that a session's waiter would see.
func askWake(c *Caller) wire.Woken {
	seen := inbox(c.Quiet(), M{"steps": true})
	all := append(words(seen.Items), collect(seen.Steps, func(s wire.Step) int64 { return s.Seq })...)
	return as[wire.Woken](c.Do("POST /v1/wake", M{"seqs": all}))
}

func wakes(c *Caller) bool { return len(askWake(c).Granted) > 0 }

func TestATagWakesASecondSessionOnlyIfTheFirstDoesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		first func(*Board, *Caller)
		want  bool
	}{
		"is at work":    {func(_ *Board, c *Caller) { c.Since() }, false},
		"acks":          {func(b *Board, c *Caller) { c.Ack(); b.Advance(time.Hour) }, false},
		"is silent":     {func(b *Board, _ *Caller) { b.Advance(2 * time.Minute) }, true},
		"ends its turn": {func(_ *Board, c *Caller) { c.Do("POST /v1/wake", M{"pass": true}).OK() }, true},
		"closes":        {func(_ *Board, c *Caller) { c.Do("DELETE /v1/hand", nil).OK() }, true},
	} {
		t.Run("the first "+name, func(t *testing.T) {
			b := start(t)
			one, two := twoHands(b, "scout")
			word := say(b.Owner, "shop", "@scout look")
			equalList(t, "granted", askWake(one).Granted, word)
			equalList(t, "the second is told to ask again", askWake(two).Later, word)
			equalList(t, "its wait", words(inbox(two.Quiet(), M{"wait": 300}).Items), word)
			c.first(b, one)
			equal(t, "the second wakes", wakes(two), c.want)
		})
	}
}

func TestEachOpenTaskWakesOneSession(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "claude-shop")
	three := hand(one, "three")
	assign(b.Owner, "shop", "tidy up")
	assign(b.Owner, "shop", "@claude-shop migrate")
	equalList(t, "who wakes", []bool{wakes(one), wakes(two), wakes(three)}, true, true, false)
	takeNext(one)
	two.Ack()
	b.Advance(2 * time.Minute)
	equal(t, "for the one that nobody took", len(askWake(three).Granted), 1)
}

func TestAnAimedWordAResumeAndADoneWakeTheHandsThatTheyConcern(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	check := func(what string, want ...bool) {
		t.Helper()
		equal(t, what, []bool{wakes(one), wakes(two)}, want)
		one.Ack()
		two.Ack()
	}
	say(b.Owner, "shop", handTag(two)+" look")
	check("an aimed word", false, true)
	say(b.Owner, "all-hands", "/resume")
	check("a resume", true, true)

	task := assign(two, "shop", "@ada decide")
	stream := two.Stream("")
	tryDone(b.Owner, "shop", task, true).OK()
	check("a task that the second posted", false, true)
	stream.Close()
}

func TestANumberIsNeverGivenTwice(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "claude-shop")
	codex, other := hand(b.Agent("codex-shop"), "one"), hand(b.Agent("claude-blog"), "one")
	take := func(c *Caller, keys ...string) []string { return c.Status("", keys...).Status.Holds }
	equalList(t, "the first", take(one, "migration-028+"), "migration-028")
	equalList(t, "a sibling's", take(two, "Migration 28+", "c++"), "Migration 29", "c++")
	take(codex, "migration-031")
	for _, c := range []*Caller{one, two, codex} {
		clearStatus(c)
	}
	b.Restart()
	equalList(t, "after they are released", take(codex, "migration-028+", "migration-030+", "adr-9+"),
		"migration-030", "migration-032", "adr-9")
	equalList(t, "another project's", take(other, "migration-028+"), "migration-028")
	equalList(t, "past one that is held now", take(other, "migration-030+"), "migration-031")

	tryHold(one, "migration-001+", "adr-9").Refused(409, "held")
	retried := one.With(wire.HeaderCall, "lost")
	equalList(t, "after a refusal", take(retried, "migration-001+"), "migration-001")
	equalList(t, "a repeat of that call", take(retried, "migration-001+"), "migration-001")
	tryHold(one, "migration-"+strings.Repeat("9", 19)+"+").Refused(422, "invalid")
}

func TestAnActorWithNoProjectSharesItsNumbersWithEveryProject(t *testing.T) {
	b := start(t)
	shop, blog := hand(b.Agent("claude-shop"), "one"), hand(b.Agent("claude-blog"), "one")
	takeAndRelease := func(c *Caller) string {
		defer clearStatus(c)
		return c.Status("", "adr-1+").Status.Holds[0]
	}
	equalList(t, "the numbers", collect([]*Caller{shop, blog, b.Owner, shop, blog}, takeAndRelease),
		"adr-1", "adr-1", "adr-2", "adr-3", "adr-3")
}

func TestAWordComesBackFromDeepInABacklog(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	sayMany(b.Owner, "shop", "@scout chore %d", 270)
	last := say(b.Owner, "attic", "@scout urgent")
	first, sibling := hand(scout, "first"), hand(scout, "sibling")
	ackLast := func(c *Caller) []int64 { return words(inbox(c, M{"ack": true, "after": last - 1}).Items) }
	equalList(t, "what the first acks", ackLast(first), last)
	sibling.Read("attic")
	first.Status("at work", "db")
	first.Do("DELETE /v1/hand", nil).OK()

	before := sibling.Waiting()
	equalList(t, "what its sibling acks", ackLast(sibling), last)
	equal(t, "waiting", sibling.Waiting(), before-1)
}
