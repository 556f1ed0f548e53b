package rules

import (
	"slices"
	"testing"
	"time"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

func tryHold(c *Caller, keys ...string) *Response {
	return setStatus(c, M{"text": "working", "holds": keys})
}

func holds(c *Caller, query string) []string {
	return collect(as[wire.Holds](c.Quiet().Get("/v1/holds?%s", query)).Holds, func(h wire.Hold) string {
		return h.Key
	})
}

func stepsOfKind(c *Caller, kind string) []wire.Step {
	return slices.DeleteFunc(c.Since().Steps, func(s wire.Step) bool { return s.Kind != kind })
}

func TestAHeldKeyRefusesTheWholeCall(t *testing.T) {
	b := start(t)
	holder, sibling := twoHands(b, "claude-shop")
	outsider := hand(b.Agent("codex-billing"), "one")
	until := holder.Status("migrating", "migration-028", "été").Status.ExpiresAt
	sibling.Status("earlier work", "kept")
	b.Restart()

	unchanged(t, b, func() {
		for _, rival := range []*Caller{sibling, outsider, b.Owner} {
			refusal := tryHold(rival, "free", " MIGRATION-028 ").Refused(409, "held")
			equalList(t, "conflicts", refusal.Conflicts, fault.Clash{
				Key: "migration-028", By: "claude-shop", Hand: holder.Name(), Project: "shop", Until: until,
				Status: "migrating", LastSeenAt: b.Now().UTC().Truncate(time.Second),
			})
			contains(t, "the detail", refusal.Detail, "migration-028", "claude-shop", holder.Name(), "migrating")
		}
		equal(t, "conflicts over two keys", len(tryHold(outsider, "ÉTÉ", "kept").Refused(409, "held").Conflicts), 2)
	})
	equalSet(t, "holds", holds(outsider, ""), "migration-028", "été", "kept")
	equal(t, "a key named twice", len(outsider.Status("mine", "free", " Free").Status.Holds), 1)
}

func TestAHoldLastsExactlyAsLongAsItsStatus(t *testing.T) {
	b := start(t)
	holder, rival := twoHands(b, "scout")
	setStatus(holder, M{"holds": []string{"db"}, "ttl": 60}).OK()
	b.Advance(59 * time.Second)
	tryHold(rival, "db").Refused(409, "held")
	setStatus(holder, M{"ttl": 60}).OK()
	b.Advance(59 * time.Second)
	tryHold(rival, "db").Refused(409, "held")
	b.Advance(time.Second)
	equalList(t, "holds", holds(rival, ""))
	tryHold(rival, "db").OK()
	setStatus(holder, M{"ttl": 60}).Refused(422, "invalid")
}

func TestHoldingOnTheDefaultHandWarnsThatItIsShared(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	equalList(t, "with keys", warnings(scout.Status("working", "db").Tail), "shared_hand")
	equalList(t, "with none", scout.Status("working").Warnings)
	equalList(t, "on a named hand", scout.Hand("one").Status("working", "queue").Warnings)
	equalList(t, "for a person", b.Owner.Status("working", "cache").Warnings)
}

func TestPathHoldsConflictWhenSomePathMatchesBoth(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	for _, c := range []struct {
		a, b     string
		conflict bool
	}{
		{"src/a.go", "src/a.go", true},
		{"src/a.go", "./src/a.go", true},
		{"src/", "src/deep/down/a.go", true},
		{"src/**", "**/*.go", true},
		{"src/a*", "src/*z", true},
		{"src/?.go", "src/a.*", true},
		{"**/a.go", "a.go", true},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true},
		{"src/auth", "src/auth/login.go", true},
		{"src/auth", "src/**/*.go", true},
		{"db", "db/migrations/", true},
		{"db", "db/", true},
		{"web/chart.js", "web/chart.js/*.ts", true},
		{".github", "**/*.yml", true},
		{"src/README.md", "src/**/*.go", false},
		{"Makefile", "**/*.go", false},
		{".gitignore", "**/*.go", false},
		{"src/auth", "src/authz/a.go", false},
		{"src/auth", "src/*.go", false},
		{"app/[id]/page.tsx", "app/i/page.tsx", false},
		{"src/a.go", "src/A.go", false},
		{"src/", "src2/a.go", false},
		{"src/*.go", "src/deep/a.go", false},
		{"src/*.go", "src/*.js", false},
		{"src/?.go", "src/ab.go", false},
	} {
		for _, order := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			equalList(t, "the key", one.Status("editing", "path:"+order[0]).Status.Holds[:1], holds(two, "")...)
			r := tryHold(two, "path:"+order[1])
			equal(t, order[0]+" against "+order[1], r.Status, map[bool]int{true: 409, false: 200}[c.conflict])
			clearStatus(two)
		}
	}
	one.Status("editing", "path:src/", "path:src/a.go")
	tryHold(two, " PATH:src/b.go").Refused(409, "held")
}

func TestKeysConflictHoweverTheyAreSpelled(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	for _, c := range []struct {
		a, b     string
		conflict bool
	}{
		{"migration-002", "migration-2", true},
		{"migration-002", "migration_002", true},
		{"migration-002", "Migration 002", true},
		{"migration-002", "migration2", true},
		{"issue #12", "issue-012", true},
		{"release-1.0", "release_01_00", true},
		{"path:db/migrations/", "db/migrations/002.sql", true},
		{"path:db/migrations/", `db\migrations\002.sql`, true},
		{"path:*.md", "README.md", true},
		{"db/migrations", "./db/migrations/002.sql", true},
		{"migration-002", "migration-200", false},
		{"migration-100", "migration-10", false},
		{"step-1-23", "step-12-3", false},
		{"v1.2", "v12", false},
		{"c", "c++", false},
		{"---", "___", false},
		{"path:**", "migration-002", false},
		{"path:**", "release-1.4", false},
		{"path:**", "fix the a/b test", false},
		{"path:db/1.sql", "path:db/01.sql", false},
	} {
		for _, order := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			equalList(t, "the key as typed", one.Status("working", order[0]).Status.Holds, order[0])
			equal(t, order[0]+" against "+order[1], tryHold(two, order[1]).Status,
				map[bool]int{true: 409, false: 200}[c.conflict])
			clearStatus(two)
		}
	}
	one.Status("working", "db/migrations/002.sql", "path:src/auth")
	equalSet(t, "in the way of files", holds(two, "path=db/migrations/002.sql&path=src/auth/login.go"),
		"db/migrations/002.sql", "path:src/auth")
}

func TestAKeyWithAnotherWordForPathHoldsItsFiles(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	for _, key := range []string{"file:src/a.go", "File: src/a.go", "dir:src", "files:src/*.go"} {
		one.Status("at work", key)
		tryHold(two, "path:src/a.go").Refused(409, "held")
		tryHold(two, "path:docs/a.md").OK()
	}
}

func TestAPathThatProbablyNamesNoFileIsWarnedOf(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	for _, path := range []string{
		"a.go,b.go", "src/a.go src/b.go", "src/**, path:docs/**", "a.go:12", "a.go#L3-L9", "db/030+", `"src"`,
	} {
		equalList(t, path, warnings(scout.Status("at work", "path:"+path).Tail), "odd_key")
	}
	for _, path := range []string{"src/a.go", "My Notes/v1.2 plan.md", "app/[id]/page.tsx", "src/c++", "a,b.csv"} {
		equalList(t, path, warnings(scout.Status("at work", "path:"+path).Tail))
	}
}

func TestPathHoldsOfDifferentProjectsDoNotConflict(t *testing.T) {
	b := start(t)
	shop, mate := hand(b.Agent("claude-shop"), "one"), hand(b.Agent("codex-shop"), "one")
	billing, loner := hand(b.Agent("codex-billing"), "one"), hand(b.Agent("scout"), "one")
	shop.Status("editing", "path:src/", "path:docs/*.md", "db")

	equalList(t, "in the way of a mate", holds(mate, "path=src/a.go&path=README.md"), "path:src/")
	equalSet(t, "in the way of one with no project", holds(loner, "path=src/a.go&path=src/b.go&path=docs/x.md"),
		"path:src/", "path:docs/*.md")
	equalList(t, "in the way of another project", holds(billing, "path=src/a.go"))
	equalList(t, "in the holder's own way", holds(shop, "path=src/a.go"))
	equalList(t, "in the way of a file named like a key", holds(mate, "path=db"))

	tryHold(mate, "path:src/a.go").Refused(409, "held")
	tryHold(billing, "path:src/").OK()
	equal(t, "conflicts with no project", len(tryHold(loner, "path:src/a.go").Refused(409, "held").Conflicts), 2)
}

func TestAHolderIsWarnedOnceBeforeItsStatusEndsAndToldAfter(t *testing.T) {
	b := start(t)
	holder := hand(b.Agent("scout"), "one")
	holder.Status("migrating", "db")
	b.Advance(54 * time.Minute)
	equalList(t, "with six minutes left", holder.Whoami().Warnings)
	b.Advance(2 * time.Minute)
	holder.Quiet().Whoami()
	equalList(t, "for a hook that asks", warnings(inbox(holder.Quiet(), M{"steps": true}).Tail), "hold_expiring")
	warned := holder.Whoami()
	equalList(t, "with four minutes left", warnings(warned.Tail), "hold_expiring")
	contains(t, "the warning", warned.Warnings[0].Detail, "db")
	equalList(t, "a second time", holder.Whoami().Warnings)

	setStatus(holder, M{"ttl": 600}).OK()
	b.Advance(6 * time.Minute)
	equalList(t, "after renewing", warnings(holder.Whoami().Tail), "hold_expiring")

	b.Advance(5 * time.Minute)
	b.Restart()
	holder.Quiet().Whoami()
	equalList(t, "steps", holder.Since().Steps,
		wire.Step{Kind: "expired", From: "scout", Hand: holder.Name(), Holds: []string{"db"}})
	equalList(t, "steps, again", holder.Since().Steps)
}

func TestAShortStatusOrOneWithNoKeysGivesNoWarning(t *testing.T) {
	b := start(t)
	short, plain := hand(b.Agent("scout"), "one"), hand(b.Agent("pilot"), "one")
	equalList(t, "on setting", as[wire.StatusSet](setStatus(short, M{"holds": []string{"db"}, "ttl": 300})).Warnings)
	setStatus(plain, M{"text": "thinking", "ttl": 400}).OK()
	b.Advance(200 * time.Second)
	equalList(t, "for a short line", short.Whoami().Warnings)
	equalList(t, "with no keys", plain.Whoami().Warnings)
}

func TestAnExpiryIsToldWhateverHappensNext(t *testing.T) {
	b := start(t)
	holder, rival := hand(b.Agent("scout"), "one"), hand(b.Agent("pilot"), "one")
	setStatus(holder, M{"holds": []string{"db"}, "ttl": 60}).OK()
	b.Advance(2 * time.Minute)
	rival.Status("mine now", "db")
	next := holder.Status("something new")
	equalList(t, "steps", next.Since.Steps,
		wire.Step{Kind: "expired", From: "scout", Hand: holder.Name(), Holds: []string{"db"}})
	equalList(t, "holds", holds(holder, ""), "db")
}

func TestARefusedHandIsToldWhenTheKeyIsFree(t *testing.T) {
	t.Parallel()
	for how, end := range map[string]func(*Board, *Caller){
		"replaced": func(_ *Board, c *Caller) { c.Status("something else", "other") },
		"cleared":  func(_ *Board, c *Caller) { clearStatus(c) },
		"expired":  func(b *Board, _ *Caller) { b.Advance(time.Hour) },
		"closed":   func(_ *Board, c *Caller) { c.Do("DELETE /v1/hand", nil).OK() },
		"retired":  func(b *Board, _ *Caller) { retire(b, "scout") },
	} {
		t.Run(how, func(t *testing.T) {
			b := start(t)
			holder := hand(b.Agent("scout"), "one")
			rival, bystander := twoHands(b, "pilot")
			name := holder.Name()
			holder.Status("editing", "path:src/")
			tryHold(rival, "path:src/a.go").Refused(409, "held")
			tryHold(rival, "path:src/a.go").Refused(409, "held")
			holder.Status("still editing", "path:src/")
			equalList(t, "while it is held", rival.Since().Steps)

			end(b, holder)
			equalList(t, "steps", rival.Since().Steps,
				wire.Step{Kind: "freed", From: "scout", Hand: name, Holds: []string{"path:src/a.go"}})
			equalList(t, "steps, again", rival.Since().Steps)
			equalList(t, "a bystander's steps", bystander.Since().Steps)
		})
	}
}

func TestAKeyIsNotCalledFreeWhileAnotherHoldIsInTheWay(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	rival := hand(b.Agent("pilot"), "one")
	one.Status("editing", "path:src/a.go")
	two.Status("editing", "path:src/b.go")
	tryHold(rival, "path:src/").Refused(409, "held")
	clearStatus(one)
	equalList(t, "with one hold left", stepsOfKind(rival, "freed"))
	clearStatus(two)
	equal(t, "with none left", len(stepsOfKind(rival, "freed")), 1)

	one.Status("migrating", "db")
	tryHold(rival, "db").Refused(409, "held")
	clearStatus(one)
	equalList(t, "on taking it", rival.Status("mine", "db").Since.Steps)
	equalList(t, "on giving it up", as[wire.Released](rival.Do("DELETE /v1/status", nil)).Since.Steps)
}

func TestAHandsFirstCallCanBeRefusedAndStillBeToldOfTheKey(t *testing.T) {
	b := start(t)
	holder, rival := hand(b.Agent("scout"), "one"), b.Agent("pilot").Hand("new")
	holder.Status("migrating", "db")
	tryHold(rival, "db").Refused(409, "held")
	clearStatus(holder)
	first := rival.Whoami()
	assert(t, first.Map != nil, "the refusal used up the map")
	equalList(t, "steps", collect(first.Since.Steps, func(s wire.Step) string { return s.Kind }), "freed")
}

func stepKinds(steps []wire.Step) []string {
	return collect(steps, func(s wire.Step) string { return s.Kind })
}

func TestAFreedKeyEndsAWait(t *testing.T) {
	t.Parallel()
	for how, end := range map[string]func(*Board, *Caller){
		"released": func(_ *Board, c *Caller) { setStatus(c, M{"holds": []string{}}).OK() },
		"cleared":  func(_ *Board, c *Caller) { clearStatus(c) },
		"expired":  func(b *Board, _ *Caller) { b.Advance(time.Second) },
		"closed":   func(_ *Board, c *Caller) { c.Do("DELETE /v1/hand", nil).OK() },
		"rejoined": func(b *Board, _ *Caller) { rejoin(b, "scout") },
		"retired":  func(b *Board, _ *Caller) { retire(b, "scout") },
	} {
		t.Run(how, func(t *testing.T) {
			b := start(t)
			holder, rival := hand(b.Agent("scout"), "one"), hand(b.Agent("pilot"), "one")
			// A wait polls only for an expiry, so every other release has to signal it.
			ttl := map[bool]int{true: 1, false: 3600}[how == "expired"]
			setStatus(holder, M{"text": "migrating", "holds": []string{"db"}, "ttl": ttl}).OK()
			wait := rival.Wait(wire.InboxQuery{Wait: 5})
			tryHold(rival, "db").Refused(409, "held")
			end(b, holder)
			answer := as[wire.Inbox](wait())
			equal(t, "why it ended", answer.Ended, "step")
			equalList(t, "steps", stepKinds(answer.Since.Steps), "freed")
			equal(t, "why the next ended", inbox(rival, M{"wait": 0.05}).Ended, "timeout")
		})
	}
}

func TestALostHoldEndsItsHoldersWait(t *testing.T) {
	b := start(t)
	holder := hand(b.Agent("scout"), "one")
	wait := holder.Wait(wire.InboxQuery{Wait: 300})
	setStatus(holder, M{"holds": []string{"db"}, "ttl": 1}).OK()
	b.Advance(time.Second)
	equalList(t, "steps", stepKinds(as[wire.Inbox](wait()).Since.Steps), "expired")
}

func TestAProgramCanWaitForNewsOfHoldsWithoutUsingItUp(t *testing.T) {
	b := start(t)
	holder, rival := hand(b.Agent("scout"), "one"), hand(b.Agent("pilot"), "one")
	hook := rival.Quiet()
	var after int64
	for range 2 {
		holder.Status("migrating", "db")
		tryHold(rival, "db").Refused(409, "held")
		wait := hook.Wait(wire.InboxQuery{Steps: true, After: after})
		clearStatus(holder)
		answer := as[wire.Inbox](wait())
		equalList(t, "steps", stepKinds(answer.Steps), "freed")
		assert(t, answer.Steps[0].Seq > after, "the step has the seq %d, after %d", answer.Steps[0].Seq, after)
		after = answer.Steps[0].Seq
		equal(t, "past that seq", inbox(hook, M{"wait": 0.05, "steps": true, "after": after}).Ended, "timeout")
		equal(t, "if it did not ask", inbox(hook, M{"wait": 0.05}).Ended, "timeout")
	}
	equalList(t, "told to the model", stepKinds(rival.Since().Steps), "freed")
	equalList(t, "once told", inbox(hook, M{"steps": true}).Steps)
}
