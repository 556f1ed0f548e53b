package search

import (
	"math"
	"slices"
)

// copies gives the newest texts that hold a phrase, at most count of them.
func (r *reader) copies(p *phrase, scope Scope, count int) (found []int64) {
	check := func(doc *document) {
		if scope.covers(doc) && p.in(flatten(doc.Text)) {
			found = append(found, doc.Seq)
		}
	}
	enough := func() bool { return len(found) >= count }
	if len(p.pairs) == 0 {
		// The index has nothing for a lone "the" or "=>".
		r.scanAll(firstLoad(count), check, enough)
	} else {
		r.scanPairs(p, firstLoad(count), check, enough)
	}
	slices.Sort(found)
	slices.Reverse(found)
	return found[:min(count, len(found))]
}

// scanAll checks every text, in loads from the newest back, until there are enough.
func (r *reader) scanAll(size int, check func(*document), enough func() bool) {
	for before, more := int64(math.MaxInt64), true; more && !enough(); size = nextLoad(size) {
		more = false
		r.eachBefore(r.tx, before, size, func(doc *document) {
			check(doc)
			before, more = doc.Seq, true
		})
	}
}

// scanPairs is scanAll for the texts that have a phrase's pairs.
func (r *reader) scanPairs(p *phrase, size int, check func(*document), enough func() bool) {
	for era, rows := range r.eras(p.keys()) {
		var seqs []int64
		for _, offset := range slices.Backward(p.offsets(rows)) {
			seqs = append(seqs, era*eraSize+int64(offset))
		}
		for len(seqs) > 0 {
			load := seqs[:min(size, len(seqs))]
			r.eachOf(r.tx, load, check)
			if enough() {
				return
			}
			seqs, size = seqs[len(load):], nextLoad(size)
		}
	}
}
