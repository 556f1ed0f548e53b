package window_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func postTask(c *boardtest.Caller, body string, needs ...int64) int64 {
	return c.Post("shop", wire.Post{Body: body, Task: true, Needs: needs}).Message.Seq
}

func closeTask(c *boardtest.Caller, seq int64, body string) int64 {
	return c.Post("shop", boardtest.M{"body": body, "replyTo": seq, "done": true}).Message.Seq
}

func take(c *boardtest.Caller, seq int64) { c.Do("POST /v1/tasks/take", boardtest.M{"seq": seq}).OK() }

func leave(c *boardtest.Caller, seq int64) {
	take(c, seq)
	c.Do("DELETE /v1/status", nil).OK()
}

// matches gives the first group of each match in a page.
func matches(page, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, strings.ReplaceAll(match[1], "&amp;", "&"))
	}
	return found
}

// list gives one section of the Work page.
func list(page, name string) string {
	_, section, _ := strings.Cut(page, `class="stack tasks" id="`+name+`"`)
	section, _, _ = strings.Cut(section, "</section>")
	return section
}

func TestWorkSaysWhatBecameOfEachTask(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	expect(t, html(owner, "/work"), "No tasks yet", true)

	where := wire.Where{Host: "<laptop>", Branch: "refunds"}
	first, second := agent.Hand("a").With(wire.HeaderWhere, where.Header()), agent.Hand("b")
	done, left, taken := postTask(b.Owner, "Cents"), postTask(b.Owner, "Refunds"), postTask(b.Owner, "Coupons")
	postTask(b.Owner, "Invoices")
	postTask(b.Owner, "@claude-shop Release", done, left)
	reply := closeTask(second, done, "Merged as **4f1c**")
	take(first, left)
	first.Status("<half> way")
	first.Do("POST /v1/tasks/release", boardtest.M{"seq": left, "note": "needs <staging>"}).OK()
	take(first, taken)
	first.Status("on <coupons>")

	page, place := html(owner, "/work"), "&lt;laptop&gt; on refunds"
	for name, parts := range map[string][]string{
		"done":  {"Cents", "Done by <b>claude-shop", fmt.Sprintf(`href="/m/%d"`, reply), "Merged as 4f1c"},
		"left":  {"Refunds", "Left by <b>claude-shop", place, "&lt;half&gt; way", "needs &lt;staging&gt;"},
		"taken": {"Coupons", ":" + first.Name(), place, "last called", "on &lt;coupons&gt;"},
		"open":  {"Invoices", "for anyone"},
		"pending": {
			"for claude-shop", fmt.Sprintf("task %d</a> (done)", done), fmt.Sprintf("task %d</a> (left)", left),
		},
	} {
		if rows := matches(list(page, name), `id="task-(\d+)"`); len(rows) != 1 {
			t.Errorf("%s has the tasks %v, want one", name, rows)
		}
		for _, part := range parts {
			expect(t, list(page, name), part, true)
		}
	}
	for _, path := range []string{"/crew", "/c/general"} {
		for _, part := range []string{place, "last called", fmt.Sprintf(`<a href="/m/%d">task %[1]d</a>`, taken)} {
			expect(t, html(owner, path), part, true)
		}
	}
	for _, path := range []string{"/c/shop", "/part/messages/shop", "/search?q=cents"} {
		expect(t, html(owner, path), ">Merged as 4f1c</a>", true)
	}
	b.Owner.Delete(reply)
	expect(t, html(owner, "/work"), "deleted reply", true)
	owner.Do("GET /work?list=nope&since=0", nil).Is(http.StatusNotFound)
}

func TestAPendingTaskSaysWhatBecameOfThoseThatAreNotOnThePage(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("claude-shop")
	b.Invite("grace", "member")
	done, deleted := postTask(agent, "Cents"), postTask(agent, "Coupons")
	private := agent.Post("@grace", wire.Post{Body: "Sign the contract", Task: true}).Message.Seq
	pending := postTask(agent, "Release", done, deleted, private)
	closeTask(agent, done, "Did it")
	agent.Delete(deleted)
	page := html(browser(b, b.Owner), "/work?list=pending")
	expect(t, page, fmt.Sprintf(`id="task-%d"`, pending), true)
	expect(t, page, "contract", false)
	for seq, state := range map[int64]string{done: "done", deleted: "deleted", private: "private"} {
		expect(t, page, fmt.Sprintf("task %d</a> (%s)", seq, state), true)
	}
}

func TestLongListsOfTasksLeadToTheirEnds(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	owner := browser(b, b.Owner)
	want := map[string][]string{}
	for n := range 160 {
		seq, name := postTask(b.Owner, fmt.Sprint("Job ", n)), "open"
		if n%3 == 0 {
			closeTask(b.Owner, seq, "Did it")
			name = "done"
		}
		want[name] = append(want[name], fmt.Sprint(seq))
	}
	for name, seqs := range want {
		var got []string
		for next := []string{"/work"}; next != nil; {
			section := list(html(owner, next[0]), name)
			// Seeing a later page alone must not pass over the first.
			expect(t, section, "data-up-to", name == "done" && got == nil)
			got = append(got, matches(section, `id="task-(\d+)"`)...)
			next = matches(section, `href="([^"]+)">(?:More|Next)`)
		}
		if !slices.Equal(got, seqs) {
			t.Errorf("%s has %v, want %v", name, got, seqs)
		}
	}
}

func TestNeedsYouHasEachLeftTaskOnceAndMatchesItsCount(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, other := b.Agent("claude-shop"), b.Agent("codex-shop")
	blocked := agent.Post("shop", boardtest.M{"body": "Stuck", "task": true, "metadata": boardtest.M{"blocked": true}})
	postTask(agent, "Nobody has had this")
	seqs := []int64{blocked.Message.Seq, postTask(agent, "Plain"), postTask(agent, "@ada or @codex-shop")}
	for _, seq := range seqs {
		leave(other, seq)
	}
	seqs = append(seqs, agent.Post("shop", "@ada hello").Message.Seq)

	page := html(browser(b, b.Owner), "/needs")
	if got := matches(page, `id="need-(\d+)"`); fmt.Sprint(got) != fmt.Sprint(seqs) {
		t.Errorf("it lists %v, want %v", got, seqs)
	}
	expect(t, page, "<title>(4) ", true)
}

func TestAQuotationTagsNobodyAndKeepsCodeAsItIs(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("claude-shop")
	b.Agent("codex-shop")
	for body, want := range map[string]string{
		"@codex-shop:one look\r\n\r\nand **@ada**":   "\\@codex-shop:one look\n> \n> and **\\@ada**",
		"＠codex-shop @ada/@codex-shop":               `\@codex-shop \@ada/\@codex-shop`,
		"`@ada` a@example.com @types/node @everyone": "`@ada` a@example.com @types/node \\@everyone",
		"```\n@codex-shop\n```\n@ada":                "```\n> @codex-shop\n> ```\n> \\@ada",
	} {
		path := fmt.Sprint("/part/quote/", agent.Post("shop", body).Message.Seq)
		var answer struct{ Quote string }
		if err := json.Unmarshal([]byte(html(browser(b, b.Owner), path)), &answer); err != nil {
			t.Fatal(err)
		}
		if want = "> claude-shop wrote:\n> \n> " + want; answer.Quote != want {
			t.Errorf("got %q, want %q", answer.Quote, want)
		}
		posted := b.Owner.Post("shop", wire.Post{Body: answer.Quote, Task: true})
		if len(posted.Message.Task.For)+len(posted.Addressed) > 0 {
			t.Errorf("%q is for %v, and addresses %v", answer.Quote, posted.Message.Task.For, posted.Addressed)
		}
	}
}

func TestFetchingWorkMarksNothingAsSeen(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	reply := closeTask(agent, postTask(agent, "Cents"), "@ada it is merged")
	before := agent.Message(reply).Receipts
	for range 2 {
		expect(t, html(owner, "/work"), "it is merged", true)
	}
	if after := agent.Message(reply).Receipts; len(after) != 1 || !slices.Equal(before, after) {
		t.Errorf("the receipts went from %v to %v", before, after)
	}
}
