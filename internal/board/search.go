package board

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"aboard/internal/board/actor"
	"aboard/internal/board/channel"
	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/search"
	"aboard/internal/wire"
)

const (
	usualResults = 10
	maxOffset    = 100_000
)

// Matches gives the byte ranges of a text that a question's words match, in order and apart.
func Matches(question, text string) [][2]int { return search.Matches(question, text) }

// results is one page of a ranking. It is ranked once: if the operation has to
// run again in the writer to move a cursor, the writer is spared that work.
type results struct {
	limit, offset int
	ranked, more  bool
	seqs          []int64
}

func newResults(question string, limit *int, offset int) (*results, error) {
	if length := utf8.RuneCountInString(question); length > message.MaxBody {
		return nil, fault.New(fault.Invalid, "The question has %d characters, and the limit is 4,000. Keep its telling words.", length)
	}
	if offset < 0 || offset > maxOffset {
		return nil, fault.New(fault.Invalid, "offset must be 0 to 100,000.")
	}
	size, err := pageSize(limit, usualResults)
	return &results{limit: size, offset: offset}, err
}

func (r *results) rank(best func(count int) []int64) {
	if !r.ranked {
		end := r.offset + r.limit
		all := best(end + 1)
		r.ranked, r.more, r.seqs = true, len(all) > end, all[min(r.offset, len(all)):min(end, len(all))]
	}
}

func (r *results) compare(a, b int64) int { return slices.Index(r.seqs, a) - slices.Index(r.seqs, b) }

// freshen indexes a long backlog before a search. If it cannot, the search reads it instead.
func (core *Core) freshen(ctx context.Context, corpus search.Corpus) {
	core.report(ctx, "index for search", core.catchUp(ctx, corpus, searchSlack))
}

func (s *scene) authors() []search.Author {
	all := actor.All(s.board)
	authors := make([]search.Author, len(all))
	for i, a := range all {
		authors[i] = search.Author{ID: a.ID, Handle: a.Handle}
	}
	return authors
}

// Search gives the messages that best answer a plain question. It handles no word.
func (core *Core) Search(ctx context.Context, c Caller, q wire.SearchQuery) (*wire.Found, error) {
	if err := readers(c); err != nil {
		return nil, err
	}
	if strings.TrimSpace(q.Q) == "" {
		return nil, fault.New(fault.Invalid, "q is empty. Ask a plain question, or give a word or an identifier.")
	}
	page, err := newResults(q.Q, q.Limit, q.Offset)
	if err != nil {
		return nil, err
	}
	corpus := search.Transcript(c.BoardID)
	core.freshen(ctx, corpus)
	return look(ctx, core, c, readers, func(o *op, found *wire.Found) error {
		scope, err := o.searchScope(q)
		if err != nil {
			return err
		}
		page.rank(func(count int) []int64 { return corpus.Find(o.tx, q.Q, scope, count) })
		messages := slices.DeleteFunc(message.Among(o.board, page.seqs), (*message.Message).Deleted)
		o.carry(messages)
		slices.SortFunc(messages, func(a, b *message.Message) int { return page.compare(a.Seq, b.Seq) })
		found.Messages, found.More = o.shapeMessages(messages), page.more
		return nil
	})
}

func (o *op) searchScope(q wire.SearchQuery) (search.Scope, error) {
	scope := search.Scope{Places: map[string]bool{}, Authors: o.authors()}
	var only *channel.Channel
	var err error
	if q.Channel != "" {
		if only, err = o.readChannel(q.Channel); err != nil {
			return scope, err
		}
	}
	if q.From != "" {
		from, err := actor.Find(o.board, q.From)
		if err != nil {
			return scope, err
		}
		scope.Author = from.ID
	}
	for _, c := range channel.All(o.board) {
		if o.viewer.Sees(c) {
			scope.Places[c.ID] = only == nil || only.ID == c.ID
		}
	}
	return scope, nil
}
