// Package search ranks a board's texts against a plain question.
//
// Service.Search does so for messages. Another feature makes its own texts searchable by defining a Corpus,
// and calling Service.Written after it adds one and Corpus.Rewrite around a change.
//
// The index is an ordinary table, so both engines rank alike, and it trails the texts: a post writes nothing
// to it. A search reads the index and then the few texts past its checkpoint, so it sees every text that has committed.
package search

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	defaultResults = 10
	maxOffset      = 100_000
)

// Service has the package's operation, and indexes in the background.
type Service struct {
	core    *board.Core
	backlog backlog
}

// New returns the service.
func New(core *board.Core) *Service { return &Service{core: core} }

// Feature is the package's part in the kernel's work.
func (s *Service) Feature() board.Feature {
	const derived, hashed = "it is derived from the texts", "it holds only hashes, which change with the texts"
	return board.Feature{
		Name: "search",
		Tables: []store.Table{
			{Name: "search_terms", NotExported: derived, NotRedacted: hashed, NotSwept: derived},
			{Name: "search_marks", NotExported: derived, NotRedacted: store.NoText, NotSwept: store.Bounded},
		},
		Run:       func(ctx context.Context) { s.core.Every(ctx, indexEvery, "index for search", s.indexDue) },
		OnMessage: func(tx *board.Tx, _ *store.Message) { s.Written(tx, Transcript(tx.BoardID)) },
		EditMessages: func(tx *board.Tx, seqs []int64, edit func()) {
			Transcript(tx.BoardID).Rewrite(tx.DB, seqs, edit)
		},
	}
}

// Page is the part of a ranking that a caller asked for.
type Page struct{ limit, offset int }

// NewPage checks a question's length, and the page asked for.
func NewPage(question string, limit *int, offset int) (Page, error) {
	if length := utf8.RuneCountInString(question); length > input.MaxBody {
		return Page{}, fault.New(fault.Invalid,
			"The question has %d characters, and the limit is 4,000. Keep its telling words.", length)
	}
	if offset < 0 || offset > maxOffset {
		return Page{}, fault.New(fault.Invalid, "offset must be 0 to 100,000.")
	}
	size, err := input.PageSize(limit, defaultResults)
	return Page{size, offset}, err
}

// Needs is how many results of the ranking Cut needs.
func (p Page) Needs() int { return p.offset + p.limit + 1 }

// Cut returns the page's part of a ranking, and whether more follow.
func (p Page) Cut(ranking []int64) (seqs []int64, more bool) {
	end := p.offset + p.limit
	return ranking[min(p.offset, len(ranking)):min(end, len(ranking))], len(ranking) > end
}

// Authors lists those whom a question may name.
func Authors(tx *board.Tx) (authors []Author) {
	for _, a := range tx.ListActors() {
		authors = append(authors, Author{ID: a.ID, Handle: a.Handle})
	}
	return authors
}

// Search gives the messages that best answer a plain question. It handles no word.
func (s *Service) Search(ctx context.Context, c board.Caller, q wire.SearchQuery) (*wire.Found, error) {
	if err := board.Readers(c); err != nil {
		return nil, err
	}
	if strings.TrimSpace(q.Q) == "" {
		return nil, fault.New(fault.Invalid, "q is empty. Ask a plain question, or give a word or an identifier.")
	}
	page, err := NewPage(q.Q, q.Limit, q.Offset)
	if err != nil {
		return nil, err
	}
	corpus := Transcript(c.BoardID)
	s.Refresh(ctx, corpus)
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, found *wire.Found) error {
		scope, err := messageScope(op, q)
		if err != nil {
			return err
		}
		seqs, more := page.Cut(corpus.Find(op.DB, q.Q, scope, page.Needs()))
		messages := op.ListMessages(seqs)
		slices.SortFunc(messages,
			func(a, b *store.Message) int { return slices.Index(seqs, a.Seq) - slices.Index(seqs, b.Seq) })
		op.Carry(messages...)
		found.Messages, found.More = op.ShapeMessages(messages), more
		return nil
	})
}

func messageScope(op *board.Op, q wire.SearchQuery) (Scope, error) {
	scope, only := Scope{Places: map[string]bool{}, Authors: Authors(op.Tx)}, ""
	if q.Channel != "" {
		c, err := op.FindReadable(q.Channel)
		if err != nil {
			return scope, err
		}
		only = c.ID
	}
	if q.From != "" {
		from, err := op.FindActor(q.From)
		if err != nil {
			return scope, err
		}
		scope.Author = from.ID
	}
	for _, c := range op.ListChannels() {
		if op.Viewer.Sees(c) {
			scope.Places[c.ID] = only == "" || only == c.ID
		}
	}
	return scope, nil
}
