package window_test

import (
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func TestMemoryShowsWhatANewFactMayReplaceAndWhatAForgottenOneSaid(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	save := func(c *boardtest.Caller, text string) string {
		return boardtest.As[wire.Remembered](c.Do("POST /v1/memory", wire.Remember{Text: text})).Memory.ID
	}
	stale, fresh := save(b.Agent("claude-shop"), "Money is in dollars"), save(b.Owner, "Money is in cents")
	owner := browser(b, b.Owner)
	expect(t, html(owner, "/memory"), "project shop", true)
	expect(t, html(owner, "/memory"), "may replace", false)
	expect(t, html(owner, "/memory?saved="+fresh), `id="similar-`+stale, true)

	b.Agent("codex-shop").Do("DELETE /v1/memory/"+stale, nil).OK()
	expect(t, html(owner, "/memory?saved="+fresh), "dollars", false)
	expect(t, html(owner, "/memory/"+stale), "Money is in dollars", true)
	expect(t, html(owner, "/memory/"+stale), ">Erase<", true)
	expect(t, html(browser(b, b.Invite("grace", "member")), "/memory/"+stale), ">Erase<", false)
	b.Owner.Do("DELETE /v1/memory/"+stale, nil).OK()
	expect(t, html(owner, "/memory/"+stale), "dollars", false)
}
