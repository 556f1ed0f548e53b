package memory

import (
	"fmt"
	"slices"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// forceIndexing posts enough messages that a search indexes the earlier ones, and does not just scan them.
func forceIndexing(c *boardtest.Caller) {
	for _, r := range boardtest.Race(30, func(i int) (r *boardtest.Response) {
		for j := range 10 {
			r = c.Quiet().Try("crowd", fmt.Sprint("filler ", i*10+j))
		}
		return r
	}) {
		r.OK()
	}
	search(c, "q=filler")
}

func TestSearchAndRecallTakePlainQuestions(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	answers := map[string]string{
		"Why did we drop the Redis cache?": "Dropped redis: the caching hid a race.",
		"resume cafe":                      "Le résumé est au Café.",
		"数据库":                              "我们昨天把数据库迁移了",
		"データベース":                           "昨日データベースを移行しました",
		"migration-028":                    "Taking migration-028 now",
		"who owns auth/token.go?":          "I rewrote `internal/auth/token.go`",
	}
	texts := []string{"migration-029 is next", "the token is for auth"}
	for _, text := range answers {
		texts = append(texts, text)
	}
	for _, text := range slices.Sorted(slices.Values(texts)) {
		scout.Post("general", text)
		remember(scout, M{"text": text})
	}
	for question, answer := range answers {
		for _, got := range [][]string{search(scout, q(question)), recall(scout, q(question))} {
			if len(got) == 0 || got[0] != answer {
				t.Errorf("%q finds %q", question, got)
			}
		}
	}
	for _, odd := range []string{`"unclosed`, `a AND (b OR`, `NEAR(`, `*`, `%_\`, `x:* & !y`, `';--`, "\u0301"} {
		search(scout, q(odd))
		recall(scout, q(odd))
	}
	scout.Get("/v1/search?q=+").Refused(422, fault.Invalid)
}

func TestSearchFindsOnlyWhatTheCallerMayRead(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot, third, grace := b.Agent("scout"), b.Agent("pilot"), b.Agent("third"), b.Invite("grace", "member")
	scout.Post("old", "walnut archived")
	b.Owner.Do("POST /v1/channels/old/archive", nil).OK()
	scout.DM("pilot", "walnut crew")
	scout.DM("grace", "walnut private")
	scout.Delete(scout.Post("general", "walnut deleted").Message.Seq)
	later := scout.Post("general", "walnut deleted later").Message.Seq
	forceIndexing(third)
	scout.Delete(later)

	for _, question := range []string{"q=walnut", "q=the+walnut+deleted"} {
		want(t, sorted(search(scout, question)), "walnut archived", "walnut crew", "walnut private")
		want(t, sorted(search(grace, question)), "walnut archived", "walnut crew", "walnut private")
		want(t, sorted(search(b.Owner, question)), "walnut archived", "walnut crew")
		want(t, sorted(search(pilot, question)), "walnut archived", "walnut crew")
		want(t, search(third, question), "walnut archived")
		want(t, search(scout.Scoped("read"), question), "walnut archived")
	}
	if found := boardtest.As[wire.Found](third.Get("/v1/search?q=walnut&limit=1")); found.More {
		t.Error("more counts what cannot be read")
	}
	want(t, search(pilot, "q=walnut&channel=@scout"), "walnut crew")
	want(t, search(third, "q=walnut&channel=@scout"))
	b.Owner.Get("/v1/search?q=walnut&channel=%s", grace.Channel("@scout").ID).Refused(404, fault.NotFound)
}

func TestFiltersAndPagesCoverEveryMatchOnce(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	forceIndexing(scout)
	pilot.Post("general", "filler by pilot")
	want(t, search(scout, "q=filler&from=@Pilot"), "filler by pilot")
	want(t, search(scout, "q=filler&channel=general"), "filler by pilot")
	scout.Get("/v1/search?q=filler&from=nobody").Refused(404, fault.NotFound)

	var seqs []int64
	for more := true; more; {
		page := boardtest.As[wire.Found](scout.Get("/v1/search?q=some+filler&limit=45&offset=%d", len(seqs)))
		for _, m := range page.Messages {
			seqs = append(seqs, m.Seq)
		}
		more = page.More
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(seqs)))); distinct != 301 || len(seqs) != 301 {
		t.Errorf("%d results, %d distinct", len(seqs), distinct)
	}
}

func TestSearchHandlesNoWordAndWritesNothing(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	b.Owner.Post("general", "@scout walnuts?")
	found := boardtest.As[wire.Found](scout.Get("/v1/search?q=walnuts"))
	if len(found.Messages) != 1 || found.Waiting != 1 || len(found.Since.Addressed) != 0 {
		t.Errorf("got %+v with %+v", found, found.Since)
	}
	before := b.Commits()
	search(scout, "q=walnuts")
	recall(scout, "q=walnuts")
	if after := b.Commits(); after != before {
		t.Errorf("%d commits", after-before)
	}
}

func TestNewerTextsHideNeitherAPhraseNorASpelling(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	const best = "after a long look at the graphs we are deploying a larger connection pool to every region"
	save := func(text string) {
		scout.Quiet().Post("general", text)
		remember(scout, M{"text": text})
	}
	save(best)
	for i := range 80 {
		save(fmt.Sprint("deployed pool ", i, ", connection deployed"))
	}
	for _, question := range []string{`"connection pool"`, "deploying"} {
		for _, got := range [][]string{search(scout, q(question)), recall(scout, q(question))} {
			if len(got) != 10 || got[0] != best {
				t.Errorf("%s finds %q", question, got)
			}
		}
		for offset, more := range map[int]bool{70: true, 71: false} {
			page := boardtest.As[wire.Found](scout.Get("/v1/search?%s&offset=%d", q(question), offset))
			if len(page.Messages) != 10 || page.More != more {
				t.Errorf("%s from %d has %d results, and more is %v", question, offset, len(page.Messages), page.More)
			}
		}
	}
}

func TestAVersionOrACommitIsFoundInEachOfItsFormsAndNoOther(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	const (
		whole, short = "merged 4f1c9a7be2d08c3e5a6b7d9f0123456789abcdef", "reverted 4f1c9a7"
		tagged, bare = "tagged v7.2.3", "7.2.3 is live"
		address      = "10.0.0.12 is down"
	)
	for _, text := range []string{
		whole, short, tagged, bare, address, "4f1c9a8 is next", "v3.2.7 has 7 fix", "12 of 10.0.0.22's disks",
		"order 202401011", "order 202401012", "on Ubuntu 22.04",
	} {
		scout.Post("general", text)
		remember(scout, M{"text": text})
	}
	for question, found := range map[string][]string{
		"4f1c9a7": {short, whole}, whole[len("merged "):]: {whole, short},
		"7.2.3": {bare, tagged}, "v7.2.3": {tagged, bare}, "v7": {tagged},
		"10.0.0.12": {address}, "202401011": {"order 202401011"}, "ubuntu-22.04": {"on Ubuntu 22.04"},
	} {
		want(t, search(scout, q(question)), found...)
		want(t, recall(scout, q(question)), found...)
	}
	want(t, sorted(search(scout, q("4f1c9a7be2"))), whole, short)
}
