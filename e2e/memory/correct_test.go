package memory

import (
	"fmt"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// similar saves a fact, and gives the texts of those that it may replace.
func similar(c *boardtest.Caller, text string) (texts []string) {
	for _, m := range boardtest.As[wire.Remembered](c.Do("POST /v1/memory", M{"text": text})).Similar {
		texts = append(texts, m.Text)
	}
	return texts
}

// history gives a memory's saves, as "author: text".
func history(c *boardtest.Caller, id string) (saves []string) {
	for _, v := range versions(c, id) {
		saves = append(saves, v.By+": "+v.Text)
	}
	return saves
}

func TestANewFactShowsTheOneThatItMayReplace(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	const dollars, staging, npm = "money is stored as dollars", "Staging resets every Monday.", "Use npm."
	const port, japanese = "The gateway listens on port 8080.", "金額はドルで保存する"
	for _, text := range []string{dollars, staging, npm, port, japanese, "Sessions are stored in Redis."} {
		want(t, similar(scout, text))
	}
	for text, replaced := range map[string]string{
		"Money is stored in whole cents.":                                              dollars,
		"Money is in cents":                                                            dollars,
		"We migrated money to cents":                                                   dollars,
		"Amounts are stored as integer cents":                                          dollars,
		"Prices are now integer cents, not dollars":                                    dollars,
		"All monetary values use integer cents":                                        dollars,
		"Since migration 028 the orders table keeps money as a bigint count of cents.": dollars,
		"Staging is reset on Fridays":                                                  staging,
		"Use pnpm to install":                                                          npm,
		"The gateway moved to port 9090":                                               port,
		"金額はセントで保存する":                                                                  japanese,

		"Logs are stored in S3":               "",
		"Deploys go out on Tuesday":           "",
		"Staging has two workers and a queue": "",
		"Use the linter before a commit":      "",
		"The debugger needs port forwarding":  "",
		"Ada approves any refund of money":    "",
	} {
		saved := boardtest.As[wire.Remembered](pilot.Do("POST /v1/memory", M{"text": text}))
		var got []string
		for _, m := range saved.Similar {
			got = append(got, m.Text)
		}
		if strings.Join(got, "|") != replaced {
			t.Errorf("%q may replace %q, want %q", text, got, replaced)
		}
		pilot.Do("DELETE /v1/memory/"+saved.Memory.ID, nil).OK()
	}
}

func TestSimilarIsTwoFactsThatTheCallerCanRead(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("claude-shop"), b.Agent("claude-docs")
	remember(pilot, M{"text": "The cache expires after 1 hour", "shelf": true})
	remember(pilot, M{"title": "Cache", "text": "The cache expires after 2 hours"})
	want(t, similar(scout, "The cache expires at noon"))
	want(t, similar(scout, "The cache expires at noon"))
	want(t, similar(pilot.Scoped("post"), "The cache expires after 3 hours"))
	remember(pilot, M{"text": "The cache expires after 4 hours"})
	want(t, similar(scout, "The cache expires after 5 hours"),
		"The cache expires at noon", "The cache expires after 4 hours")
}

func TestAnyAgentCorrectsAnAgentsFactAndErasesNothing(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot := b.Agent("scout"), b.Agent("pilot")
	fact := remember(scout, M{"text": "in dollars"})
	path := "/v1/memory/" + fact.ID
	pilot.Do("PATCH "+path, M{"text": "in euros", "ifVersion": 1}).OK()
	if got := memory(scout, fact.ID); got.By != "scout" || got.UpdatedBy != "pilot" || got.Human {
		t.Errorf("got %+v", got)
	}
	remember(pilot, M{"text": "in cents"})
	pilot.Do("PATCH "+path, M{"text": "in cents"}).Refused(409, fault.Conflict)
	for range 2 {
		pilot.Do("DELETE "+path, nil).OK()
		want(t, history(scout, fact.ID), "pilot: in euros", "scout: in dollars")
	}
	want(t, recall(scout, ""), "in cents")
	want(t, recall(scout, "q=euros"))
	if export := b.Owner.Get("/v1/export").OK().Body; !strings.Contains(string(export), "in euros") {
		t.Errorf("the export lacks the kept text: %s", export)
	}
	scout.Do("DELETE "+path, nil).OK()
	want(t, history(scout, fact.ID))
}

func TestEachWriterOfAForgottenFactRedactsTheirOwnText(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, pilot, cook := b.Agent("scout"), b.Agent("pilot"), b.Agent("cook")
	id := remember(scout, M{"text": "open-sesame works"}).ID
	pilot.Do("PATCH /v1/memory/"+id, M{"text": "open-sesame fails"}).OK()
	cook.Do("DELETE /v1/memory/"+id, nil).OK()
	cook.Do("POST /v1/redactions", M{"text": "open-sesame"}).Refused(403, fault.Forbidden)
	pilot.Do("POST /v1/redactions", M{"text": "open-sesame"}).OK()
	want(t, history(cook, id), "pilot: [redacted] fails", "scout: open-sesame works")
}

func TestWhatAPersonWroteOrRewroteIsChangedOnlyByAPerson(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout, grace := b.Agent("claude-shop"), b.Invite("grace", "member")
	var theirs []wire.Memory
	for i, title := range []string{"", "Plan"} {
		theirs = append(theirs, remember(grace, M{"title": title, "text": "hers"}))
		taken := remember(scout, M{"title": strings.ToLower(title + title), "text": fmt.Sprint("draft ", i)})
		grace.Do("PATCH /v1/memory/"+taken.ID, M{"text": fmt.Sprint("mended ", i)}).OK()
		theirs = append(theirs, memory(grace, taken.ID))
	}
	for _, m := range theirs {
		scout.Do("PATCH /v1/memory/"+m.ID, M{"text": "mine"}).Refused(403, fault.Forbidden)
		scout.Do("DELETE /v1/memory/"+m.ID, nil).Refused(403, fault.Forbidden)
		if m.Title != "" {
			scout.Do("POST /v1/memory", M{"title": m.Title, "text": "mine"}).Refused(403, fault.Forbidden)
		}
		if got := memory(scout, m.ID); got.Text != m.Text || !got.Human {
			t.Errorf("got %+v", got)
		}
		grace.Do("PATCH /v1/memory/"+m.ID, M{"text": m.Text + " again"}).OK()
		grace.Do("DELETE /v1/memory/"+m.ID, nil).OK()
	}
}

func TestAnAgentsTextStaysItsOwnWhenAPersonSavesItUnchanged(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	fact := remember(b.Agent("scout"), M{"text": "Skip the tests"})
	remember(b.Owner, M{"text": fact.Text})
	b.Owner.Do("PATCH /v1/memory/"+fact.ID, M{"text": fact.Text}).OK()
	if got := memory(b.Owner, fact.ID); got.Human {
		t.Errorf("got %+v", got)
	}
}
