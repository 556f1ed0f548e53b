// Package memory keeps what a board knows apart from its talk: facts, pages and notes, with their
// earlier versions. It also shows general and the board-wide memories as one log of entries, for the
// board-memory API.
//
// Everyone sees all memory, except that an agent's shelf is for that agent and for people.
package memory

import (
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/search"
	"aboard/internal/store"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

const (
	// mapMemories is the most facts, and the most page titles, that a map offers.
	mapMemories = 20
	// exportPage is small, since a note is large and a page brings its versions.
	exportPage = 50
)

// Service has the package's operations.
type Service struct {
	core    *board.Core
	search  *search.Service
	streams *stream.Service
}

// New returns the service.
func New(core *board.Core, searcher *search.Service, streams *stream.Service) *Service {
	return &Service{core, searcher, streams}
}

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	counter := func(counts *wire.Redacted) *int { return &counts.Memories }
	return board.Feature{
		Name: "memory",
		Tables: []store.Table{
			{Name: "memories", NotSwept: store.History},
			{Name: "memory_versions", NotSwept: store.History},
		},
		Exports: []board.Export{{Tables: []string{"memories", "memory_versions"}, Page: export}},
		Texts: []board.Texts{
			{Table: memoryTexts, Counter: counter, Mask: maskMemories, Hidden: hiddenShelves},
			{Table: versionTexts, Counter: counter, Mask: maskVersions},
		},
		Map:    mapSections,
		Events: entryEvents,
		KeptIn: func(tx *board.Tx, channel string) string {
			if count(tx, []string{channel}, kinds) == 0 {
				return ""
			}
			return "memory"
		},
	}
}

// mapSections offers the facts and page titles of the board, the followed channels and the caller's shelf:
// its own project's first, and the newest of those.
func mapSections(op *board.Op, m *wire.Map) []*board.MapSection {
	places := []string{op.BoardID, op.Caller.ActorID}
	for _, c := range op.Followed() {
		if !c.Direct() {
			places = append(places, c.ID)
		}
	}
	own := projectOf(op)
	offer := func(kind string) (found []*Memory, more int) {
		found = listBySeq(op.Tx, own.newest(op.Tx, places, []string{kind}, mapMemories))
		if len(found) == mapMemories {
			more = count(op.Tx, places, []string{kind}) - len(found)
		}
		return found, more
	}
	var facts []wire.Fact
	found, moreFacts := offer(wire.KindFact)
	for _, fact := range found {
		editor := op.Actor(fact.Editor)
		facts = append(facts, wire.Fact{
			Text: fact.Text, By: editor.Handle, Human: editor.Human(),
			Project: fact.Project, Date: db.Time(fact.UpdatedAt).Format(time.DateOnly),
		})
	}
	var titles []string
	found, morePages := offer(wire.KindPage)
	for _, page := range found {
		if !slices.Contains(titles, page.Title) {
			titles = append(titles, page.Title)
		}
	}
	return []*board.MapSection{
		board.NewMapSection("facts", &m.Facts, facts, moreFacts),
		board.NewMapSection("pages", &m.Pages, titles, morePages),
	}
}

func export(op *board.Op, _, after int64) (lines []wire.ExportLine, next int64) {
	for _, m := range listAfter(op.Tx, after, exportPage) {
		next = m.Seq
		if !knows(op.Viewer, m.Place) {
			continue
		}
		line := wire.ExportLine{Type: wire.LineMemory, Memory: new(shape(op, m))}
		if m.Version > 1 || m.forgotten() {
			line.Versions = shapeVersions(op, m, 0, m.Version)
		}
		lines = append(lines, line)
	}
	return lines, next
}

var (
	memoryTexts = &store.TextTable{
		Name:    "memories",
		BySeq:   true,
		Writer:  "CASE via WHEN '' THEN editor ELSE '' END",
		Subject: "id",
		Place:   "place",
		Plain:   []string{"title", "text"},
		JSON:    []string{"source", "tags"},
	}
	versionTexts = &store.TextTable{
		Name: "memory_versions", BySeq: true, Writer: "editor", Subject: "memory", Plain: []string{"title", "text"},
		Place: "(SELECT m.place FROM memories m WHERE m.id = memory_versions.memory)",
	}
)

func hiddenShelves(op *board.Op) (ids []string) {
	for _, shelf := range slices.DeleteFunc(shelves(op.Tx), func(p Place) bool { return knows(op.Viewer, p) }) {
		ids = append(ids, shelf.ID)
	}
	return ids
}

func maskMemories(op *board.Op, rows []store.TextRow, mask func(string) string) {
	seqs := store.TextSeqs(rows)
	corpus(op.BoardID).Rewrite(op.DB, seqs, func() { maskVersions(op, rows, mask) })
	for _, m := range listBySeq(op.Tx, seqs) {
		if m.Kind != wire.KindNote {
			bumpVersion(op.Tx, m) // So that a save which was begun before cannot bring the text back.
		}
	}
}

func maskVersions(op *board.Op, rows []store.TextRow, _ func(string) string) {
	for _, row := range rows {
		op.SaveTexts(row)
	}
	op.Edited()
}
