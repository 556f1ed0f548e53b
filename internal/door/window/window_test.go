package window_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

var (
	memberPages = []string{
		"/", "/c/general", "/c/shop", "/c/unused", "/c/@claude-shop", "/needs", "/channels", "/crew", "/settings",
		"/memory", "/memory/new", "/memory?q=cents", "/search?q=cents", "/work", "/work?list=done",
		"/connect", "/agents", "/flags",
	}
	adminPages = []string{
		"/agents/claude-shop", "/admin", "/admin/agents", "/admin/agents/claude-shop", "/admin/key", "/admin/channels",
		"/admin/people", "/admin/audit",
	}
)

// browser sends a caller's credential as the cookie.
func browser(b *boardtest.Board, c *boardtest.Caller) *boardtest.Caller {
	return b.Bearer("").With("Cookie", door.SessionCookie+"="+c.Token)
}

// html gives the page that a path leads to.
func html(c *boardtest.Caller, path string) string {
	answer := c.Do("GET "+path, nil)
	if answer.Status == http.StatusSeeOther {
		return html(c, answer.Header.Get("Location"))
	}
	return string(answer.OK().Body)
}

func expect(t *testing.T, page, part string, present bool) {
	t.Helper()
	if strings.Contains(page, part) != present {
		t.Errorf("want %q present: %v, in\n%s", part, present, page)
	}
}

func TestPagesAreForSignedInPeopleAndAdminPagesForAdmins(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("claude-shop")
	owner, member := browser(b, b.Owner), browser(b, b.Invite("grace", "member"))
	for _, path := range slices.Concat(memberPages, adminPages) {
		expect(t, html(owner, path), `id="sidebar"`, true)
		expect(t, html(b.Bearer(""), path), "Sign in to aboard", true)
		expect(t, html(browser(b, agent), path), "Sign in to aboard", true)
	}
	for _, path := range memberPages {
		expect(t, html(member, path), `href="/admin`, false)
	}
	for _, path := range adminPages {
		member.Do("GET "+path, nil).Is(http.StatusForbidden)
	}
}

func TestTheWindowOpensOnGeneralOnceSomethingIsSaidThere(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	opens := func(want string) {
		t.Helper()
		if got := owner.Do("GET /", nil).Header.Get("Location"); got != want {
			t.Errorf("it opens on %s, want %s", got, want)
		}
	}
	opens("/c/general")
	agent.Post("shop", "first")
	agent.Post("billing", "latest")
	opens("/c/billing")
	b.Owner.Mute("billing")
	opens("/c/shop")
	agent.Post("general", "hello")
	agent.Post("shop", "again")
	opens("/c/general")
}

func TestACitationShowsWordsAndNoMarks(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	for body, want := range map[string]string{
		"**Run** this:\n```sh\nmake test\n```":     "Run this: make test",
		"```go\n" + strings.Repeat("x := 1\n", 40): "x := 1 x := 1",
		"<b>as typed</b>":                          "&lt;b&gt;as typed&lt;/b&gt;",
	} {
		b.Owner.Reply("general", b.Owner.Post("general", body).Message.Seq, "done")
		expect(t, html(browser(b, b.Owner), "/c/general"), "</b> <span>"+want, true)
	}
}

func TestRenderingMarksNothing(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	word := b.Agent("claude-shop").Post("shop",
		boardtest.M{"body": "@ada cents?", "metadata": boardtest.M{"blocked": true}}).Message
	owner := browser(b, b.Owner)
	for _, path := range append([]string{fmt.Sprint("/m/", word.Seq)}, memberPages...) {
		expect(t, html(owner, path), "<title>(1) ", true)
	}
	expect(t, html(owner, "/part/messages/shop"), "cents?", true)
	if state := b.Owner.Quiet().Message(word.Seq).Receipts[0].State; state != "stored" ||
		b.Owner.Channel("shop").Unread != 1 {
		t.Errorf("the word is %s, and the channel %+v", state, b.Owner.Channel("shop"))
	}
}

func TestWhatAPersonMayNotReadIsNotFound(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	b.Agent("claude-shop")
	private := b.Invite("grace", "member").DM("claude-shop", "just between us").Message
	foreign := b.Another("edith").Owner.Post("plans", "just between us").Message
	owner := browser(b, b.Owner)
	for _, m := range []wire.Message{private, foreign} {
		for _, path := range []string{"/m/" + m.ID, "/c/" + m.ChannelID, "/part/messages/" + m.ChannelID} {
			expect(t, string(owner.Do("GET "+path, nil).Is(http.StatusNotFound).Body), "between us", false)
		}
		owner.Do("POST /part/view", boardtest.M{"tab": "1", "channel": m.ChannelID}).Refused(404, fault.NotFound)
	}
	expect(t, html(owner, "/search?q=between"), "No message matches", true)
}

func TestAWriteFromAnotherOriginIsRefused(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	owner := browser(b, b.Owner)
	for route, body := range map[string]boardtest.M{
		"POST /part/view":                    {"tab": "1"},
		"POST /v1/channels/general/messages": {"body": "hi"},
	} {
		owner.With("Origin", "https://elsewhere.test").Do(route, body).Refused(403, fault.Forbidden)
		owner.With("Origin", b.URL()).Do(route, body).OK()
	}
}

func TestOnlyAShortListOfShortStringsBecomesButtons(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	for _, test := range []struct {
		options any
		buttons int
	}{
		{[]string{"a", "b", "c", "d", "e", strings.Repeat("é", 80)}, 6},
		{[]string{"a", "b", "c", "d", "e", "f", "g"}, 0},
		{[]string{strings.Repeat("é", 81)}, 0},
		{[]string{"a", " "}, 0},
		{[]any{"a", 1}, 0},
		{"a", 0},
	} {
		agent.Post("shop", boardtest.M{"body": "Which?", "metadata": boardtest.M{"options": test.options}})
		row := html(owner, "/part/messages/shop?limit=1")
		if got := strings.Count(row, "data-option="); got != test.buttons {
			t.Errorf("%v gave %d buttons", test.options, got)
		}
		expect(t, row, `class="metadata"`, test.buttons == 0)
	}
}

func TestARetiredAgentIsNotTakenForItsNamesake(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	asked := b.Agent("scout").DM("ada", "from the first scout").Message
	b.Owner.Read("@scout")
	b.Owner.Do("DELETE /v1/agents/scout", nil).OK()
	b.Agent("scout")
	owner := browser(b, b.Owner)

	old := html(owner, fmt.Sprint("/m/", asked.Seq))
	expect(t, old, "from the first scout", true)
	expect(t, old, "<ab-composer", false)
	expect(t, old, `data-aim="@scout`, false)
	present := html(owner, "/c/@scout")
	expect(t, present, "from the first scout", false)
	expect(t, present, "<ab-composer", true)
	expect(t, present, asked.ChannelID, false)
	expect(t, html(owner, "/channels"), asked.ChannelID, true)
}

func TestASearchShowsTheMatchInALongMessage(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	b.Owner.Post("general", strings.Repeat("né ", 600)+"**\\<refunds>**"+strings.Repeat(" né", 600))
	page := html(browser(b, b.Owner), "/search?q=refund")
	if !regexp.MustCompile(`>…[né ]{40,80}&lt;<mark>refunds</mark>&gt;[né ]{100,240}…<`).MatchString(page) {
		t.Error(page)
	}
}

func TestAssetsAreCachedOnlyUnderTheirOwnVersion(t *testing.T) {
	t.Parallel()
	stranger := boardtest.Start(t).Bearer("")
	page := stranger.Do("GET /signin", nil).OK()
	if policy := page.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") ||
		strings.Contains(policy, "unsafe") {
		t.Errorf("policy: %s", policy)
	}
	script := regexp.MustCompile(`/static/\w+/js/signin.js`).Find(page.Body)
	for path, want := range map[string]string{
		string(script):               "public, max-age=31536000, immutable",
		"/static/other/js/signin.js": "no-store",
	} {
		header := stranger.Do("GET "+path, nil).OK().Header
		if header.Get("Cache-Control") != want || !strings.HasPrefix(header.Get("Content-Type"), "text/javascript") {
			t.Errorf("%s: %v", path, header)
		}
	}
	stranger.Do("GET /static/other/js", nil).Is(http.StatusNotFound)
	stranger.Do("GET /nowhere", nil).Refused(404, fault.NotFound)
}
