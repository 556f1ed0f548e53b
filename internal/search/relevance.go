package search

import "aboard/internal/search/words"

// held gives the number and the worth of a match's telling terms.
func (w *weights) held(m *match) (count int, worth float64) {
	for _, t := range m.terms {
		if w.terms[t.index].telling {
			count, worth = count+1, worth+w.worth[t.index]
		}
	}
	return count, worth
}

// relevant reports whether a match has to do with the question. It must have a telling term. It must also have half
// of them, or with its neighbours terms that are worth half of the rarest. It follows lookAround.
func (s *scorer) relevant(m *match) bool {
	count, _ := s.held(m)
	if count == 0 || 2*count >= s.found {
		return count > 0
	}
	var worth float64
	held := m.terms
	for i, near := range s.near {
		own := len(held) > 0 && int(held[0].index) == i
		if own {
			held = held[1:]
		}
		if s.terms[i].telling && (own || near > 0) {
			worth += s.worth[i]
		}
	}
	return 2*worth >= s.rarest
}

// hasMost reports whether a match has most of the question, by worth. A term that no text has counts as the rarest.
func (w *weights) hasMost(m *match) bool {
	_, worth := w.held(m)
	return 2*worth > w.total+float64(w.missing)*w.rarest
}

// complete reports whether a match has all of an identifier, joined up or as separate words. The numbers
// of a version or an address mean nothing apart.
func (w *weights) complete(m *match) bool {
	var joints, held, numbersApart int
	for _, t := range w.terms {
		if t.kind == words.Joint {
			joints++
		}
		if t.numeric {
			numbersApart++
		}
	}
	for _, t := range m.terms {
		if w.terms[t.index].kind == words.Joint {
			held++
		}
		if w.terms[t.index].numeric {
			numbersApart--
		}
	}
	parts := len(w.terms) - joints
	return joints > 0 && held == joints || parts > 0 && len(m.terms)-held == parts && numbersApart == 0
}
