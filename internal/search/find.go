package search

import (
	"slices"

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
	if q.whole != nil {
		found = r.copies(q.whole, scope, count)
	}
	if len(found) == count || len(q.terms) == 0 {
		return found
	}
	copies := slices.Sorted(slices.Values(found))
	for _, h := range rank(r, q, scope, count) {
		if _, listed := slices.BinarySearch(copies, h.seq); !listed && len(found) < count {
			found = append(found, h.seq)
		}
	}
	return found
}
