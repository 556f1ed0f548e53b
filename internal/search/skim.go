package search

import (
	"math"
	"slices"
)

// skim drops the postings of a question's only term that cannot enter a full top. Its bound is rougher than a
// candidate's, and many times cheaper, which a common word needs.
func (k *ranking) skim(row []byte, hints *hints) (kept []byte) {
	if len(k.top.hits) < k.top.size {
		return row
	}
	var paired [eraSize]bool
	for _, offset := range slices.Concat(hints.phraseOffsets...) {
		paired[offset] = true
	}
	// A text with no pair of a phrase may still hold the phrases of one word.
	rough := hit{seq: math.MaxInt64}
	for _, p := range k.q.phrases {
		if len(p.pairs) == 0 {
			rough.phrases++
		}
	}
	const rounding = 1.000001
	mostBoost := rounding * k.mostAnswerBoost * math.Pow(identifierBoost, float64(len(k.q.identifiers)))
	if len(k.q.named) > 0 {
		mostBoost *= reportBoost
	}
	for rest := row; len(rest) > 0; rest = rest[postingSize:] {
		rough.score = mostBoost * k.bm25(readLength(rest), heldTerm{usage: readUsage(rest)})
		if paired[readOffset(rest)] || k.top.admits(rough) {
			kept = append(kept, rest[:postingSize]...)
		}
	}
	return kept
}
