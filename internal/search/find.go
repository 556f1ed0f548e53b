package search

import (
	"slices"

	"aboard/internal/db"
	"aboard/internal/store"
)

const (
	// shortlist is how many texts are loaded and rescored in their context. It does not depend on the page asked for,
	// so that pages neither overlap nor skip.
	shortlist = 60
	// lookupShortlist is smaller, since the matches of a single word differ only in its spelling.
	lookupShortlist = 30
	// neighbourSeeds is how many of the best texts have their neighbours rescored too.
	neighbourSeeds = 30
	// scanLimit is how many of the newest texts are scanned for a query that has no indexed word.
	scanLimit = 2000
)

// Scope is what a search may and should cover.
type Scope struct {
	// Places has every place that the caller may read, and says whether to search each.
	Places map[string]bool
	// Author keeps to one actor's texts.
	Author string
	// Authors are those whom the question may name.
	Authors []Author
}

func (s Scope) covers(doc *document) bool {
	return s.Places[doc.Place] && (s.Author == "" || doc.Author == s.Author)
}

func (s Scope) authorHash() uint32 {
	if s.Author == "" {
		return 0
	}
	return shortHash(s.Author)
}

// Find gives the seqs of the texts that best answer a question, at most count of them.
func (c Corpus) Find(tx *db.Tx, query string, scope Scope, count int) []int64 {
	q := parse(query, scope.Authors, c.Talk)
	if len(q.terms) == 0 {
		return c.scan(tx, q, scope, count)
	}
	s := scorer{question: q}
	s.lists, s.meanLength = c.loadPostings(tx, q, scope)
	best := seqsOf(s.best(shortlist+count, scope.authorHash()))
	size := min(shortlist, len(best))
	if q.lookup {
		size = min(size, lookupShortlist)
	}
	candidates, rest := slices.Clone(best[:size]), best[size:]
	if c.Talk && !q.lookup && size > 0 {
		candidates = append(candidates, store.NeighbourSeqs(tx, c.Board, best[:min(neighbourSeeds, size)])...)
		rest = slices.DeleteFunc(rest, func(seq int64) bool { return slices.Contains(candidates, seq) })
	}

	var hits []hit
	counts := map[int64]uint8{}
	for _, doc := range c.load(tx, candidates) {
		if h, counted := s.rescore(doc, counts); counted && scope.covers(doc) {
			hits = append(hits, h)
		}
	}
	slices.SortFunc(hits, hit.compare)
	found := seqsOf(hits)
	if len(found) >= count {
		return found[:count]
	}
	rest = rest[:min(len(rest), count-len(found))]
	covered := map[int64]bool{}
	for _, doc := range c.load(tx, rest) {
		_, counted := s.rescore(doc, counts)
		covered[doc.Seq] = counted && scope.covers(doc)
	}
	return append(found, slices.DeleteFunc(rest, func(seq int64) bool { return !covered[seq] })...)
}

// scan finds what the index leaves out, such as "to be or not" and "=>", in the newest texts.
func (c Corpus) scan(tx *db.Tx, q *question, scope Scope, count int) []int64 {
	var found []int64
	for _, doc := range c.newest(tx, scanLimit) {
		if len(found) < count && scope.covers(doc) && containsPhrase(flatten(doc.Text), q.whole) {
			found = append(found, doc.Seq)
		}
	}
	return found
}

func seqsOf(hits []hit) []int64 {
	seqs := make([]int64, len(hits))
	for i, h := range hits {
		seqs[i] = h.seq
	}
	return seqs
}
