package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aboard/internal/wire"
)

func setStatus(c *Caller, body M) *Response { return c.Do("PUT /v1/status", body) }

func clearStatus(c *Caller) []string {
	return as[wire.Released](c.Do("DELETE /v1/status", nil)).Released
}

func TestEachHandHasOneStatusThatTheBoardSees(t *testing.T) {
	b := start(t)
	one, two := twoHands(b, "scout")
	one.Status("replaced")
	equal(t, "the status", one.Status("writing").Status,
		wire.Status{Text: "writing", ExpiresAt: b.Now().Add(time.Hour)})
	two.Status("testing")
	b.Restart()
	lines := map[string]string{}
	for _, h := range b.Agent("pilot").Actor("scout").Hands {
		if h.Status != nil {
			lines[h.Name] = h.Status.Text
		}
	}
	equal(t, "lines", lines, map[string]string{one.Name(): "writing", two.Name(): "testing"})
}

func TestABadStatusChangesNothing(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	setStatus(scout, M{"ttl": 60}).Refused(422, "invalid")
	keys := make([]string, 21)
	for i := range keys {
		keys[i] = fmt.Sprintf("%02d%s", i, strings.Repeat("é", 198))
	}
	setStatus(scout, M{"text": strings.Repeat("é", 200), "holds": keys[:20], "ttl": 86400}).OK()
	unchanged(t, b, func() {
		for _, body := range []M{
			{}, {"text": " "}, {"text": "two\nlines"}, {"text": "two\rlines"}, {"text": "nul\x00"},
			{"ttl": 0}, {"ttl": -1}, {"ttl": 1.5}, {"ttl": int64(1) << 55},
			{"holds": []string{" "}}, {"holds": []string{"nul\x00"}}, {"holds": "db"},
			{"holds": []string{"path:"}}, {"holds": []string{"path:../outside"}},
		} {
			setStatus(scout, body).Refused(422, "invalid")
		}
		mentionsLimit(t, setStatus(scout, M{"text": strings.Repeat("x", 201)}).Refused(422, "invalid").Detail, 200)
		mentionsLimit(t,
			setStatus(scout, M{"holds": []string{strings.Repeat("x", 201)}}).Refused(422, "invalid").Detail, 200)
		mentionsLimit(t, setStatus(scout, M{"holds": keys}).Refused(422, "invalid").Detail, 20)
		mentionsLimit(t, setStatus(scout, M{"ttl": 86401}).Refused(422, "invalid").Detail, 86400)
	})
}

func TestAStatusThatHasEndedIsReturnedByNoRoute(t *testing.T) {
	t.Parallel()
	for how, end := range map[string]func(*Board, *Caller){
		"replaced": func(_ *Board, c *Caller) { setStatus(c, M{"text": "something else", "holds": []string{}}).OK() },
		"cleared":  func(_ *Board, c *Caller) { clearStatus(c) },
		"expired":  func(b *Board, _ *Caller) { b.Advance(time.Hour + time.Second) },
		"closed":   func(_ *Board, c *Caller) { c.Do("DELETE /v1/hand", nil).OK() },
		"retired":  func(b *Board, _ *Caller) { retire(b, "claude-shop") },
	} {
		t.Run(how, func(t *testing.T) {
			b := start(t)
			holder, mate := hand(b.Agent("claude-shop"), "one"), hand(b.Agent("codex-shop"), "one")
			holder.Status("passing thought", "db")
			end(b, holder)
			for _, path := range []string{"/v1/whoami?map=true", "/v1/actors", "/v1/holds"} {
				omits(t, path, text(mate.Get("%s", path).OK()), "passing thought")
			}
			last := say(b.Owner, "general", "the end")
			omits(t, "a replay", text(mate.Stream("after=0").Through(last)), "passing thought")
			mate.Status("my turn", "db")
		})
	}
}

func TestAStatusCanBeUpdatedInPart(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	put := func(body M) wire.StatusSet { return as[wire.StatusSet](setStatus(scout, body)) }
	contains(t, "a line made from keys", put(M{"holds": []string{"db", "cache"}}).Status.Text, "db", "cache")

	kept := scout.Status("migrating", "DB", "queue")
	equalList(t, "released by a new line", kept.Released, "cache")
	b.Advance(time.Minute)
	renewed := put(M{"ttl": 7200})
	equal(t, "renewed", renewed.Status,
		wire.Status{Text: "migrating", Holds: kept.Status.Holds, ExpiresAt: b.Now().Add(2 * time.Hour)})
	equalList(t, "released by renewing", renewed.Released)

	narrowed := put(M{"holds": []string{"db"}})
	equal(t, "text with holds alone", narrowed.Status.Text, "migrating")
	equalList(t, "released by holds alone", narrowed.Released, "queue")
	put(M{"ttl": 7200})
	worded := put(M{"text": "half way"})
	equal(t, "after text alone", worded.Status,
		wire.Status{Text: "half way", Holds: []string{"db"}, ExpiresAt: b.Now().Add(2 * time.Hour)})
	equalList(t, "released by text alone", worded.Released)
	equalList(t, "released by null", put(M{"text": "nearly", "holds": nil}).Released)

	scout.Status("again", "db")
	equalList(t, "released by no holds", put(M{"holds": []string{}}).Released, "db")
	scout.Status("and again", "db")
	equalList(t, "released by clearing", clearStatus(scout), "db")
	equalList(t, "released by clearing nothing", clearStatus(scout))

	put(M{"text": "brief", "ttl": 1})
	b.Advance(2 * time.Second)
	setStatus(scout, M{"ttl": 60}).Refused(422, "invalid")
}

func TestAStatusMadeFromKeysFollowsThem(t *testing.T) {
	b := start(t)
	scout := hand(b.Agent("scout"), "one")
	setStatus(scout, M{"holds": []string{"migration-028"}}).OK()
	line := as[wire.StatusSet](setStatus(scout, M{"holds": []string{"migration-029"}})).Status.Text
	contains(t, "the line", line, "migration-029")
	omits(t, "the line", line, "migration-028")
	equalList(t, "released", as[wire.StatusSet](setStatus(scout, M{"holds": []string{}})).Released, "migration-029")
	assert(t, new(scout.Whoami()).OwnStatus() == nil, "a line that was only its keys outlived them")
}

func TestAStatusAKeyOrATopicWithACredentialIsRefused(t *testing.T) {
	b := start(t)
	scout := b.Agent("scout")
	key := "AKIA" + strings.Repeat("Q7", 8)
	unchanged(t, b, func() {
		setStatus(scout, M{"text": "using " + key}).Refused(422, "looks_like_secret")
		setStatus(scout, M{"holds": []string{key}}).Refused(422, "looks_like_secret")
		scout.Do("PATCH /v1/channels/general", M{"topic": "use " + key}).Refused(422, "looks_like_secret")
	})
}

func steps(c *Caller) []string {
	return collect(c.Since().Steps, func(s wire.Step) string {
		return strings.TrimSpace(s.Kind + " " + s.From + " " + s.Text)
	})
}

func TestStepsComeFromSiblingsTheProjectAndPeople(t *testing.T) {
	b := start(t)
	me, sibling := twoHands(b, "claude-shop")
	mate := b.Agent("codex-shop")
	outsider := b.Agent("codex-billing")
	loner := b.Agent("scout")
	otherLoner := b.Agent("pilot")
	me.Status("mine")
	sibling.Status("superseded")
	sibling.Status("writing", "api")
	mate.Status("testing")
	outsider.Status("unrelated")
	otherLoner.Status("alone")
	b.Owner.Status("at lunch")

	equalSet(t, "steps", collect(me.Since().Steps, func(s wire.Step) string { return text(s) }),
		text(wire.Step{
			Kind: "status", From: "claude-shop", Hand: sibling.Name(), Text: "writing", Holds: []string{"api"},
		}),
		text(wire.Step{Kind: "status", From: "codex-shop", Hand: mate.Name(), Text: "testing"}),
		text(wire.Step{Kind: "status", From: "ada", Human: true, Hand: b.Owner.Name(), Text: "at lunch"}))
	equalList(t, "steps, again", steps(me))
	equalList(t, "steps with no project", steps(loner), "status ada at lunch")

	mate.Status("nearly done")
	clearStatus(mate)
	equalList(t, "steps after clearing", steps(me), "cleared codex-shop")
	clearStatus(mate)
	equalList(t, "steps after clearing nothing", steps(me))
	equalList(t, "steps for a new hand", steps(me.Hand("new")))
}
