package search

import (
	"aboard/internal/db"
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

// hashedPlaces is Places as the index names them.
func (s Scope) hashedPlaces() map[uint32]bool {
	places := make(map[uint32]bool, len(s.Places))
	for id, asked := range s.Places {
		places[placeHash(id)] = asked || places[placeHash(id)]
	}
	return places
}

// Find gives the seqs of the texts that best answer a question, at most count of them. They are the first of a
// ranking of every text, which does not depend on count.
func (c Corpus) Find(tx *db.Tx, query string, scope Scope, count int) (found []int64) {
	if count <= 0 {
		return nil
	}
	q := parse(query, scope.Authors, c.Talk)
	keys := q.keys()
	if q.whole != nil {
		keys = append(keys, q.whole.keys()...)
	}
	r := c.newReader(tx, keys)
	listed := map[int64]bool{}
	add := func(seqs ...int64) {
		for _, seq := range seqs {
			if !listed[seq] && len(found) < count {
				found, listed[seq] = append(found, seq), true
			}
		}
	}
	if q.whole != nil {
		add(r.copies(q.whole, scope, count)...)
	}
	var hits []hit
	if len(found) < count && len(q.terms) > 0 {
		hits = rank(r, q, scope, count)
	}
	for ; len(hits) > 0 && hits[0].phrases > 0; hits = hits[1:] {
		add(hits[0].seq)
	}
	// A text may hold a phrase such as "to be or not" and have no term to be ranked by.
	for _, p := range q.phrases {
		if !p.hasTerm && len(found) < count {
			add(r.copies(&p, scope, count)...)
		}
	}
	for _, h := range hits {
		add(h.seq)
	}
	return found
}
