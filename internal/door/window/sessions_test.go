package window_test

import (
	"fmt"
	"testing"
	"time"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func setActivity(hand *boardtest.Caller, activity string) {
	hand.Do("PUT /v1/activity", wire.SetActivity{Activity: activity}).OK()
}

func TestAHandAtAPromptNeedsItsOwnerAloneAfterTwoMinutes(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner, member := b.Agent("claude-shop"), browser(b, b.Owner), browser(b, b.Invite("grace", "member"))
	first := agent.Hand("first").With(wire.HeaderWhere, wire.Where{Host: "laptop", Branch: "refunds"}.Header())
	setActivity(first, wire.ActivityWaiting)
	b.Advance(time.Minute)
	setActivity(agent.Hand("second"), wire.ActivityWaiting)
	b.Advance(59 * time.Second)
	page := html(owner, "/needs")
	expect(t, page, "Nothing needs you", true)
	expect(t, page, `data-prompt-in="1000"`, true)

	b.Advance(time.Second)
	page = html(owner, "/needs")
	for _, part := range []string{"<title>(1) ", "Waiting at a prompt", "laptop", `data-prompt-in="60000"`} {
		expect(t, page, part, true)
	}
	expect(t, html(member, "/needs"), "<title>Needs you", true)
	expect(t, html(member, "/needs"), "Nothing needs you", true)

	b.Advance(time.Minute)
	expect(t, html(owner, "/crew"), "<title>(2) ", true)
	setActivity(first, wire.ActivityWorking)
	expect(t, html(owner, "/crew"), "<title>(1) ", true)
	// Its request is a flag, so the hand is not counted again.
	agent.Hand("second").Do("POST /v1/approvals", wire.AskApproval{Text: "make"}).OK()
	expect(t, html(owner, "/needs"), "<title>(1) ", true)
	expect(t, html(owner, "/needs"), "Waiting at a prompt", false)
}

func TestARequestShowsTheDecisionThatItsClientGets(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	reply := func(text string) func(int64) {
		return func(seq int64) { b.Owner.Reply("@claude-shop", seq, text) }
	}
	remove := func(c *boardtest.Caller, route string) func(int64) {
		return func(seq int64) { c.Do(fmt.Sprintf(route, seq), nil).OK() }
	}
	for _, test := range []struct {
		question bool
		end      func(seq int64)
		want     string
	}{
		{false, reply("allow!"), "<b>Allowed</b> by ada<"},
		{false, reply("Deny"), "<b>Denied</b> by ada<"},
		{false, reply("yes, go ahead"), "<b>Denied</b> by ada: <bdi>yes, go ahead<"},
		{false, remove(agent, "DELETE /v1/approvals/%d?reason=timeout"), "asked.</b> <bdi>Nobody answered here"},
		{false, remove(b.Owner, "DELETE /v1/flags/%d"), "<b>No longer asked.</b><"},
		{true, reply("Allow"), `chosen" disabled>Allow<`},
		{true, remove(b.Owner, "DELETE /v1/flags/%d"), `<span class="chip">closed<`},
	} {
		asked := wire.AskApproval{Text: "make", Question: test.question, Options: []string{"Allow", "Deny"}}
		seq := boardtest.As[wire.Approval](agent.Do("POST /v1/approvals", asked)).Seq
		path := fmt.Sprintf("/part/messages/@claude-shop?after=%d&limit=1", seq-1)
		expect(t, html(owner, path), "data-option", true)
		expect(t, html(owner, path), `class="metadata"`, false)
		test.end(seq)
		expect(t, html(owner, path), test.want, true)
		expect(t, html(owner, path), "data-option", false)
	}
}
