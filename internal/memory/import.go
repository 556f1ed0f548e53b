package memory

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/markup"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

const (
	// maxFileName leaves room in a title for a heading. It is in characters.
	maxFileName = 90
	// maxImport is in pages, and bounds the time that one import takes in the writer.
	maxImport = 200
)

// Import makes a place's pages from a markdown file equal to its sections, all at once or not at all.
// It leaves a page that the caller may not change as it is, and erases no text.
func (s *Service) Import(ctx context.Context, c board.Caller, r wire.ImportPages) (*wire.ImportedPages, error) {
	if err := board.Posters(c); err != nil {
		return nil, err
	}
	drafts, err := draftsOf(trim(r.Name), r.Text)
	if err != nil {
		return nil, err
	}
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, answer *wire.ImportedPages) error {
		place, err := placeFor(op, wire.Remember{Channel: r.Channel, Shelf: r.Shelf, Owner: r.Owner})
		if err != nil {
			return err
		}
		inFile := map[string]bool{}
		report := func(m *Memory, outcome string) {
			inFile[m.ID] = true
			answer.Pages = append(answer.Pages, wire.ImportedPage{ID: m.ID, Title: m.Title, Outcome: outcome})
		}
		for _, draft := range drafts {
			report(s.importPage(op, draft.by(op, place)))
		}
		for _, m := range listImported(op.Tx, place, drafts[0].source) {
			// Another project may have imported a file of the same name.
			if own := known(op.Tx, m.by(op, place), false); inFile[m.ID] || own == nil || own.ID != m.ID {
				continue
			}
			if checkPerson(op, m) != nil {
				report(m, wire.PageKept)
				continue
			}
			report(m, wire.PageForgotten)
			forget(op, m, false)
		}
		return nil
	})
}

func (s *Service) importPage(op *board.Op, draft *Memory) (page *Memory, outcome string) {
	page = known(op.Tx, draft, false)
	switch {
	case page == nil:
		s.insert(op.Tx, draft)
		return draft, wire.PageCreated
	case page.says(draft):
		return page, wire.PageUnchanged
	case checkPerson(op, page) != nil:
		return page, wire.PageKept
	}
	s.rewrite(op, page, draft)
	return page, wire.PageRewritten
}

// draftsOf validates a file and returns its pages, of which there is at least one.
func draftsOf(name, text string) (drafts []*Memory, err error) {
	if length := utf8.RuneCountInString(name); length == 0 || length > maxFileName {
		return nil, fault.New(fault.Invalid,
			"The name that starts each page's title has %d characters, and must have 1 to %d.", length, maxFileName)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if err := checkFile(text); err != nil {
		return nil, err
	}
	sections := sectionsOf(text)
	if len(sections) > maxImport {
		return nil, fault.New(fault.Invalid,
			"The file would make %d pages, and the limit is %d. Split it into files.", len(sections), maxImport)
	}
	taken := map[string]bool{}
	for _, part := range sections {
		var draft *Memory
		for n := 1; draft == nil || taken[draft.address()]; n++ {
			if draft, err = newDraft(titleOf(name, part.headings, n), part.text); err != nil {
				return nil, err
			}
		}
		taken[draft.address()], draft.source = true, asJSON(name)
		drafts = append(drafts, draft)
	}
	return drafts, nil
}

// checkFile checks all of a file's text, since a cut could hide a credential, and says where one is.
func checkFile(text string) error {
	if trim(text) == "" {
		return fault.New(fault.Invalid, "The file is empty, so nothing was imported.")
	}
	err := checkTexts(false, text)
	if fault.Is(err, fault.LooksLikeSecret) {
		for i, line := range strings.Split(text, "\n") {
			if _, found := secret.Detect(line); found {
				return fault.New(fault.LooksLikeSecret, "Line %d: %s", i+1, fault.From(err).Detail)
			}
		}
	}
	return err
}

// titleOf names the nth page under the same headings.
func titleOf(name string, headings []string, n int) string {
	title, number := name, ""
	if len(headings) > 0 {
		title += ": " + strings.Join(headings, " / ")
	}
	if n > 1 {
		number = fmt.Sprintf(" (%d)", n)
	}
	return markup.Preview(title, MaxTitle-len(number)) + number
}
