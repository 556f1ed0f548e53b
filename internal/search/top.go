package search

import (
	"cmp"
	"slices"
)

// hit is a text's rank. Phrases outrank any score, and the newer text wins a tie.
type hit struct {
	seq     int64
	phrases int
	score   float64
}

// compare puts the better hit first.
func (a hit) compare(b hit) int {
	switch {
	case a.phrases != b.phrases:
		return b.phrases - a.phrases
	case a.score > b.score:
		return -1
	case a.score < b.score:
		return 1
	}
	return cmp.Compare(b.seq, a.seq)
}

// top keeps the best hits so far, in order.
type top struct {
	size int
	hits []hit
}

func (t *top) admits(h hit) bool { return len(t.hits) < t.size || h.compare(t.hits[t.size-1]) < 0 }

// add keeps the better hit of a text that has two.
func (t *top) add(hits []hit) {
	if len(hits) == 0 {
		return
	}
	t.hits = append(t.hits, hits...)
	slices.SortFunc(t.hits, hit.compare)
	seen := make(map[int64]bool, len(t.hits))
	t.hits = slices.DeleteFunc(t.hits, func(h hit) bool {
		again := seen[h.seq]
		seen[h.seq] = true
		return again
	})
	t.hits = t.hits[:min(t.size, len(t.hits))]
}
