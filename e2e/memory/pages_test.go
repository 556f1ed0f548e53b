package memory

import (
	"fmt"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/wire"
)

func TestAPageThatIsLoadedInPartsKeepsItsOrder(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	path := "/api/v1/boards/" + b.ID + "/memory"
	var entries, notes []string
	for i := range 12 {
		note, chat := fmt.Sprint(i, strings.Repeat(" [a]", 15_000)), fmt.Sprint("chat ", i)
		b.Owner.Do("POST "+path, M{"content": note}).OK()
		b.Owner.Post("general", chat)
		entries, notes = append([]string{chat, note}, entries...), append([]string{note}, notes...)
	}
	var got []string
	page := boardtest.As[wire.Listing[wire.Entry]](b.Owner.Get("%s", path))
	for _, entry := range page.Items {
		got = append(got, entry.Content)
	}
	want(t, got, entries...)
	if page.Total != 24 {
		t.Errorf("the total is %d", page.Total)
	}
	want(t, recall(b.Owner, "limit=200"), notes...)
}

func TestVersionsComeInPages(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	var id string
	for i := range 5 {
		id = remember(b.Owner, M{"title": "Plan", "text": fmt.Sprint("draft ", i)}).ID
	}
	var pages []string
	for before, more := 0, true; more; {
		page := boardtest.As[wire.Versions](b.Owner.Get("/v1/memory/%s/versions?limit=2&before=%d", id, before))
		before, more = page.Versions[len(page.Versions)-1].Version, page.More
		pages = append(pages, fmt.Sprint(page.Versions[0].Version, "-", before))
	}
	want(t, pages, "5-4", "3-2", "1-1")
}
