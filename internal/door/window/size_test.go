package window_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"aboard/internal/boardtest"
)

func TestAPageDoesNotGrowWithTheBoard(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	agent, owner := b.Agent("claude-shop"), browser(b, b.Owner)
	agent.Post("shop", "@ada the oldest, and it still waits")
	grow := func(from, to int) (sizes []int) {
		boardtest.Race(8, func(worker int) (last *boardtest.Response) {
			for n := from + worker; n < to; n += 8 {
				b.Owner.Do("POST /v1/agents", boardtest.M{"handle": fmt.Sprintf("agent-%04d", n)})
				last = b.Owner.Try(fmt.Sprintf("room-%04d", n), boardtest.M{"body": "hello", "create": true})
			}
			return last
		})
		for _, path := range slices.Concat(memberPages, adminPages, []string{"/admin/webhooks"}) {
			sizes = append(sizes, len(html(owner, path)))
		}
		return sizes
	}
	small, large := grow(0, 160), grow(160, 320)
	for i := range small {
		if large[i] > small[i]+1000 {
			t.Errorf("page %d grew from %d to %d bytes", i, small[i], large[i])
		}
	}
	expect(t, html(owner, "/settings"), `href="/c/shop"`, true)
	expect(t, html(owner, "/channels?find=room-0319"), "<b>#room-0319</b>", true)
	expect(t, html(owner, "/admin/agents?agents=300"), "<b>agent-0319</b>", true)
	expect(t, html(owner, "/search?in=room-0000"), "selected>#room-0000<", true)
}

func TestNestedMetadataIsNotMostlySpaces(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	nested := `{"a":` + strings.Repeat("[", 29) + strings.Repeat("1,", 3000) + "1" + strings.Repeat("]", 29) + "}"
	for metadata, want := range map[string]string{nested: "[[[[", `{"a":[1]}`: "[\n    1\n  ]"} {
		b.Owner.Post("general", boardtest.M{"body": "see", "metadata": json.RawMessage(metadata)})
		row := html(browser(b, b.Owner), "/part/messages/general?limit=1")
		if expect(t, row, want, true); len(row) > 3000+2*len(metadata) {
			t.Errorf("%d bytes of metadata make a row of %d", len(metadata), len(row))
		}
	}
}

func TestAPageThatCannotBeShownSaysSoInAPersonsWords(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	for path, want := range map[string]string{
		"/m/999":       "<p>There is no such message.</p>",
		"/memory/nope": "<p>There is no such memory.</p>",
		"/c/My%20Shop": "<h1>That cannot be opened</h1>",
	} {
		answer := browser(b, b.Owner).Do("GET "+path, nil)
		expect(t, string(answer.Body), want, true)
		expect(t, string(answer.Body), http.StatusText(answer.Status), false)
	}
}
