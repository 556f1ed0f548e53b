package search

import (
	"slices"

	"aboard/internal/db"
	"aboard/internal/store"
)

const (
	// shortlist is how many texts are read and judged in their context. It does
	// not grow with the page asked for, so that pages neither overlap nor skip.
	shortlist = 60
	// lookupShortlist is less, since a lone word's holders differ only in how they spell it.
	lookupShortlist = 30
	// leads is how many of those bring their neighbours along.
	leads = 30
	// scanned is how far back a question with no word in the index is looked for.
	scanned = 2000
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

func (s Scope) covers(doc *Doc) bool {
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
	s.lists, s.meanLength = c.gather(tx, q, scope)
	best := seqsOf(s.best(shortlist+count, scope.authorHash()))
	cut := min(shortlist, len(best))
	if q.lookup {
		cut = min(cut, lookupShortlist)
	}
	judged, rest := slices.Clone(best[:cut]), best[cut:]
	if c.Talk && !q.lookup && cut > 0 {
		judged = append(judged, store.NeighbourSeqs(tx, c.Board, best[:min(leads, cut)])...)
		rest = slices.DeleteFunc(rest, func(seq int64) bool { return slices.Contains(judged, seq) })
	}

	var hits []hit
	counts := map[int64]uint8{}
	for _, doc := range c.load(tx, judged) {
		if h, counted := s.judge(doc, counts); counted && scope.covers(doc) {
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
		_, counted := s.judge(doc, counts)
		covered[doc.Seq] = counted && scope.covers(doc)
	}
	return append(found, slices.DeleteFunc(rest, func(seq int64) bool { return !covered[seq] })...)
}

// scan finds what the index leaves out, such as "to be or not" and "=>", in the newest texts.
func (c Corpus) scan(tx *db.Tx, q *question, scope Scope, count int) []int64 {
	var found []int64
	for _, doc := range c.newest(tx, scanned) {
		if len(found) < count && scope.covers(doc) && holds(flatten(doc.Text), q.whole) {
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
