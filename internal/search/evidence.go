package search

import (
	"slices"

	"aboard/internal/search/words"
)

// evidence is what a score needs besides a match's terms. The index gives it at its most hopeful, which bounds the
// score from above, and the text gives it exactly.
type evidence struct {
	phrases, identifiers int
	// otherForms has the bit of each term that the text does not spell as the question does.
	otherForms uint64
	// named is what the text's author multiplies its score by.
	named float64
}

// hints is what the index says of the texts of one era, beyond their terms.
type hints struct {
	*question
	// These have the offsets of each of the question's phrases and identifiers.
	phraseOffsets, identifierOffsets [][]int
	namedByHash                      map[uint16]float64
}

func newHints(q *question, in rows) *hints {
	h := &hints{question: q, namedByHash: map[uint16]float64{}}
	for _, p := range q.phrases {
		h.phraseOffsets = append(h.phraseOffsets, p.offsets(in))
	}
	for _, p := range q.identifiers {
		h.identifierOffsets = append(h.identifierOffsets, p.offsets(in))
	}
	for id, boost := range q.named {
		h.namedByHash[authorHash(id)] = max(boost, h.namedByHash[authorHash(id)])
	}
	return h
}

// hoped gives evidence that is in no way worse than that of the match's text.
func (h *hints) hoped(m *match) evidence {
	e := evidence{
		phrases:     h.mayHold(m, h.phrases, h.phraseOffsets),
		identifiers: h.mayHold(m, h.identifiers, h.identifierOffsets),
		named:       1,
	}
	if len(h.named) > 0 {
		e.named = max(1, h.namedByHash[m.author])
	}
	for _, t := range m.terms {
		if !t.mayBeSpelled(h.terms[t.index].form) {
			e.otherForms |= 1 << t.index
		}
	}
	return e
}

func (h *hints) mayHold(m *match, phrases []phrase, offsets [][]int) (count int) {
	for i := range phrases {
		p := &phrases[i]
		if len(p.pairs) > 0 && hasOffset(offsets[i], int(m.seq%eraSize)) ||
			len(p.pairs) == 0 && h.maySpell(m, p.spellings) {
			count++
		}
	}
	return count
}

func (h *hints) maySpell(m *match, spellings []spelling) bool {
	for _, s := range spellings {
		// A term that a long question has no room for rules nothing out.
		may := !h.has(s.term)
		for _, t := range m.terms {
			may = may || h.terms[t.index].term == s.term && t.mayBeSpelled(s.form)
		}
		if !may {
			return false
		}
	}
	return true
}

// examine gives the evidence of a text.
func (q *question) examine(doc *document) evidence {
	var spellings []spelling
	for word := range words.In(doc.Text) {
		if word.Kind != words.Filler && q.has(hash(word.Term)) {
			spellings = append(spellings, spell(word, doc.Text))
		}
	}
	flat := flatten(doc.Text)
	holds := func(phrases []phrase) (count int) {
		for _, p := range phrases {
			missing := func(s spelling) bool { return q.has(s.term) && !slices.Contains(spellings, s) }
			if p.in(flat) && !slices.ContainsFunc(p.spellings, missing) {
				count++
			}
		}
		return count
	}
	e := evidence{phrases: holds(q.phrases), identifiers: holds(q.identifiers), named: max(1, q.named[doc.Author])}
	for i, t := range q.terms {
		if !slices.Contains(spellings, t.spelling) {
			e.otherForms |= 1 << i
		}
	}
	return e
}
