package memory

import (
	"fmt"
	"testing"

	"aboard/internal/boardtest"
)

func TestTheCallersProjectComesFirstHoweverManyFactsAreNewer(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	shop, docs := b.Agent("claude-shop"), b.Agent("claude-docs")
	const own, persons = "Tests: make check", "Never deploy on a Friday"
	remember(shop, M{"text": own})
	remember(b.Owner, M{"text": persons})
	for i := range 45 {
		remember(docs, M{"text": fmt.Sprint("Run the tests with pnpm ", i)})
	}
	facts := b.Agent("codex-shop").Hand("new").Whoami().Map.Facts
	if facts[0].Text != own || facts[0].Project != "shop" || facts[1].Text != persons || facts[2].Project != "docs" {
		t.Errorf("got %+v", facts)
	}
	want(t, recall(shop, "limit=3"), own, persons, "Run the tests with pnpm 44")
	want(t, recall(b.Owner, "limit=1"), "Run the tests with pnpm 44")

	question := q("how do I run the tests")
	want(t, recall(shop, question+"&limit=1"), own)
	if got := recall(docs, question+"&limit=1"); got[0] == own {
		t.Errorf("got %q", got)
	}
	var paged []string
	for offset := 0; offset < 50; offset += 7 {
		paged = append(paged, recall(shop, fmt.Sprint(question, "&limit=7&offset=", offset))...)
	}
	want(t, paged, recall(shop, question+"&limit=200")...)
}

func TestAFarBetterMatchOfAnotherProjectStaysFirst(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	shop, docs := b.Agent("claude-shop"), b.Agent("claude-docs")
	const rotate, kafka = "Rotate the staging database password with vault", "Kafka is on port 9092"
	remember(docs, M{"text": rotate})
	remember(docs, M{"text": kafka})
	remember(shop, M{"text": "The staging database is small"})
	for i := range 12 {
		remember(shop, M{"text": fmt.Sprint("Worker ", i, " has port ", 80+i)})
	}
	want(t, recall(shop, q("how do I rotate the staging database password")+"&limit=1"), rotate)
	if got := recall(shop, q("kafka port")+"&limit=2"); got[0] != kafka && got[1] != kafka {
		t.Errorf("got %q", got)
	}
}

func TestEachProjectHasItsOwnFactsAndTitlesOnTheBoard(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	shop, docs, blog := b.Agent("claude-shop"), b.Agent("claude-docs"), b.Agent("claude-blog")
	fact := remember(shop, M{"text": "Use pnpm"})
	b.Agent("codex-shop").Do("POST /v1/memory", M{"text": "Use pnpm"}).Is(200)
	docs.Do("POST /v1/memory", M{"text": "Use pnpm"}).Is(201)
	docs.Do("PATCH /v1/memory/"+fact.ID, M{"text": "Use yarn"}).OK()
	if got := memory(docs, fact.ID); got.Project != "shop" {
		t.Errorf("got %+v", got)
	}

	remember(shop, M{"title": "Setup", "text": "shop 1"})
	docs.Do("POST /v1/memory", M{"title": "Setup", "text": "docs 1"}).Is(201)
	shop.Do("POST /v1/memory", M{"title": "setup", "text": "shop 2"}).Is(200)
	want(t, recall(docs, "title=setup"), "docs 1", "shop 2")
	// With a version, the page is the one that a recall gave first.
	want(t, recall(blog, "title=setup"), "shop 2", "docs 1")
	blog.Do("POST /v1/memory", M{"title": "Setup", "text": "shop 3", "ifVersion": 2}).Is(200)
	b.Owner.Do("POST /v1/memory", M{"title": "Setup", "text": "everyone's"}).Is(201)
	want(t, recall(shop, "title=setup"), "shop 3", "everyone's", "docs 1")
	want(t, shop.Hand("new").Whoami().Map.Pages, "Setup")

	remember(shop, M{"title": "Plan", "text": "one", "channel": "shop"})
	docs.Do("POST /v1/memory", M{"title": "Plan", "text": "two", "channel": "shop"}).Is(200)
	remember(shop, M{"title": "Roster", "text": "one"})
	b.Agent("scout").Do("POST /v1/memory", M{"title": "Roster", "text": "two"}).Is(200)
}
