package window_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func upload(c *boardtest.Caller, name, content string) string {
	return boardtest.As[wire.OneFile](c.Do("POST /v1/files?name="+name, content)).File.ID
}

func TestEveryViewOfAMessageNamesItsFilesAndHoldsNoneOfTheirText(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	id := upload(agent, "%3Cb%3E.log", strings.Repeat("inside\n", 300))
	agent.Post("shop", boardtest.M{"body": "@ada refunds", "task": true, "files": []string{id}})
	link := fmt.Sprintf(`href="/v1/files/%s?board=%s" download`, id, b.Owner.Whoami().Board.ID)
	for _, path := range []string{"/c/shop", "/part/messages/shop", "/needs", "/work", "/search?q=refunds"} {
		page := html(owner, path)
		expect(t, page, `<bdi>&lt;b&gt;.log</bdi> <span class="note">2 KiB<`, true)
		expect(t, page, link, true)
		expect(t, page, "inside", false)
	}
}

func TestALongDiffComesInBoundedPartsThatAreAllHighlighted(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	const lines = 3000
	id := upload(agent, "change", "@@ -0,0 +1,3000 @@\n"+strings.Repeat("+<script>error</script>\n", lines))
	posted := agent.Post("shop", boardtest.M{"files": []string{id}})

	added, next := 0, regexp.MustCompile(`data-next="(.*?)"`)
	for path := "/part/file/" + id; path != ""; {
		part := html(owner, path)
		n := strings.Count(part, `<div class="added">&#43;&lt;script&gt;error&lt;/script&gt;</div>`)
		if added, path = added+n, ""; n == 0 || n > lines/4 {
			t.Fatalf("a part has %d of the %d lines: %.300s", n, lines, part)
		}
		if found := next.FindStringSubmatch(part); found != nil {
			path = strings.ReplaceAll(found[1], "&amp;", "&")
		}
	}
	if added != lines {
		t.Errorf("the parts have %d lines, want %d", added, lines)
	}
	agent.Delete(posted.Message.Seq)
	owner.Do("GET /part/file/"+id, nil).Is(http.StatusNotFound)
}

func TestARedactionOfAFileAloneIsAnnouncedForItsMessage(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent := b.Agent("claude-shop")
	files := []string{upload(agent, "a.log", "hunter2hunter2"), upload(agent, "hunter2hunter2.log", "fine")}
	seq := agent.Post("shop", boardtest.M{"files": files}).Message.Seq
	stream := b.Owner.Stream("")
	agent.Do("POST /v1/redactions", wire.Redaction{Text: "hunter2hunter2"}).OK()
	if got := stream.Next(wire.EventRedacted).Messages; len(got) != 1 || got[0] != seq {
		t.Errorf("the event lists %v, want only %d", got, seq)
	}
}
