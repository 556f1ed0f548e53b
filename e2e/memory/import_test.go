package memory

import (
	"fmt"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func importPages(c *boardtest.Caller, text string) []wire.ImportedPage {
	return boardtest.As[wire.ImportedPages](c.Do("POST /v1/memory/import", M{"name": "F", "text": text})).Pages
}

func outcomes(pages []wire.ImportedPage) (lines []string) {
	for _, p := range pages {
		lines = append(lines, p.Outcome+" "+p.Title)
	}
	return lines
}

func TestAnImportSplitsAFileAtItsHeadingsAndLosesNoText(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	paragraph := strings.Repeat("word ", 1000) + "\n\n"
	squeeze := strings.NewReplacer(" ", "", "\n", "", "\r", "", "\ufeff", "").Replace
	long := strings.Repeat("é", 200)
	for i, c := range []struct{ text, titles string }{
		{"no headings", "F"},
		{"\ufeffpreamble\r\n\r\n# Shop\r\nintro\r\n## A\r\none\r## B\r\n", "F|F: Shop|F: A|F: B"},
		{"## A\n```sh\n# not\n## nor\n```\n> ## quoted\n\n    ## code\n### Small\nx", "F: A"},
		{"## A\none\n## a\ntwo\n## A (2)\nthree\n##\nfour", "F: A|F: a (2)|F: A (2) (2)|F"},
		{"# X\nx\n## Tests\none\n\nY\n=\ny\n\nTests\n-\ntwo", "F: X|F: Tests|F: Y|F: Y / Tests"},
		{"## A\nx\n### B\n" + paragraph + "### C\n" + paragraph, "F: A|F: A / B|F: A / C"},
		{"## A\n" + paragraph + paragraph + paragraph, "F: A|F: A (2)|F: A (3)"},
		{"## A\n```\n" + strings.Repeat("# line\n", 1500) + "```", "F: A|F: A (2)"},
		{"---\npaths: src/**\n# a comment\nalways: true\n---\n\n## A\none", "F|F: A"},
		{"---\n## A\none\n\n---\n## B\ntwo", "F|F: A|F: B"},
		{"## A\none\n<!--\n## Dropped\n\nUse npm.\n-->\n## B\ntwo", "F: A|F: B"},
		{"<rules>\n## A\none\n</rules>\n## B\n<img src=x>\n\n<br>\n## C\ntwo", "F|F: A|F: B|F: C"},
		{strings.Repeat("語", 3000), "F|F (2)"},
		{"| a |\n|---|\n| b |\n## " + long + "\nx\n## " + long + "\ny",
			"F|F: " + long[:232] + "…|F: " + long[:224] + "… (2)"},
	} {
		scout := b.Agent(fmt.Sprint("claude-project", i))
		var titles []string
		var all string
		for _, p := range importPages(scout, c.text) {
			titles, all = append(titles, p.Title), all+memory(scout, p.ID).Text
		}
		want(t, titles, strings.Split(c.titles, "|")...)
		if squeeze(all) != squeeze(c.text) {
			t.Errorf("file %d became %q", i, all)
		}
	}
}

func TestImportingAgainChangesOnlyWhatTheFileDid(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	claude, codex, docs := b.Agent("claude-shop"), b.Agent("codex-shop"), b.Agent("claude-docs")
	first := importPages(claude, "# Shop\n## Same\na\n## Changed\nb\n## Gone\nc")
	want(t, outcomes(importPages(docs, "## Changed\ntheirs")), "created F: Changed")
	remember(claude, M{"title": "F: By hand", "text": "x"})

	const second = "# Shop\n## New\nd\n## Changed\nB\n## Same\na\n"
	want(t, outcomes(importPages(codex, second)),
		"created F: New", "rewritten F: Changed", "unchanged F: Same", "forgotten F: Gone")
	want(t, history(codex, first[0].ID), "claude-shop: ## Same\na")
	want(t, history(codex, first[2].ID), "claude-shop: ## Gone\nc")
	want(t, recall(docs, "title=F:+Changed"), "## Changed\ntheirs", "## Changed\nB")
	want(t, recall(codex, "title=F:+Gone"))
	want(t, outcomes(importPages(claude, second)), "unchanged F: New", "unchanged F: Changed", "unchanged F: Same")
}

func TestAPageKeepsItsTitleWhenTheOtherTopHeadingGoes(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	const stays = "# Build\na\n## Flags\nb\n"
	importPages(scout, stays+"# Style\nc")
	want(t, outcomes(importPages(scout, stays)), "unchanged F: Build", "unchanged F: Flags", "forgotten F: Style")
}

func TestAnAgentsImportKeepsAPersonsPages(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("claude-shop")
	importPages(scout, "## A\na\n## B\nb\n## C\nc")
	want(t, outcomes(importPages(b.Owner, "## A\nhers\n## B\nhers\n## C\nc")),
		"rewritten F: A", "rewritten F: B", "unchanged F: C")
	want(t, outcomes(importPages(scout, "## A\nmine\n## C\nmine")), "kept F: A", "rewritten F: C", "kept F: B")
	want(t, recall(scout, ""), "## C\nmine", "## B\nhers", "## A\nhers")
}

func TestARefusedImportWritesNothing(t *testing.T) {
	t.Parallel()
	scout := boardtest.Start(t).Agent("scout")
	importPages(scout, "## A\nold")
	for _, c := range []struct {
		name, text, named string
		code              fault.Code
	}{
		{"F", "## A\nnew\n## " + githubToken, "Line 3", fault.LooksLikeSecret},
		{"F", "## A\nnew\n## B\n\x00", "NUL", fault.Invalid},
		{"F", strings.Repeat("## A\nnew\n", 201), "201 pages", fault.Invalid},
		{"F", " \n", "empty", fault.Invalid},
		{"", "new", "name", fault.Invalid},
	} {
		detail := scout.Do("POST /v1/memory/import", M{"name": c.name, "text": c.text}).Refused(422, c.code).Detail
		if !strings.Contains(detail, c.named) || strings.Contains(detail, githubToken) {
			t.Errorf("%q does not name %q", detail, c.named)
		}
	}
	want(t, recall(scout, ""), "## A\nold")
}
