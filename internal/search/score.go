package search

// BM25's constants, set low because texts here are short: a word said twice
// says little more, and a longer message is seldom a vaguer one.
const (
	saturation   = 0.8
	lengthEffect = 0.25
	// idfPower lets one rare word outweigh a few everyday ones.
	idfPower = 1.3
	// otherFormShare is for "deployed" where the question has "deploying".
	otherFormShare = 0.85
)

// What a term counts for in a text that is only near the one holding it.
const (
	answerShare    = 0.75 // it follows that text's question
	neighbourShare = 0.45
	neighbourDecay = 0.03 // with each further text between them
	topicSpan      = 8
	// echoShare is what a neighbour adds to a text that contains the term itself.
	echoShare = 0.65
	// inheritedShare is the least that an answer gets of the whole score of the text that it answers.
	inheritedShare = 0.8
)

// What multiplies a score.
const (
	namedBoost      = 1.8
	halfNamedBoost  = 1.5 // "codex" for codex-api
	identifierBoost = 1.6
	timeBoost       = 1.6 // for a text that names a time, when the question asks for one
	// A question about an actor is likelier answered by a message that says what happened when than by one that asks.
	reportBoost = 1.25
	askingShare = 0.85
)

// scorer scores matches by their words and those of their neighbours.
type scorer struct {
	weights
	meanLength float64
	// near has the most that each term gets through a neighbour of the match being scored.
	near []float64
}

func (s *scorer) bm25(length uint8, t heldTerm) float64 {
	count := float64(t.count)
	return s.worth[t.index] * count * (saturation + 1) /
		(count + saturation*(1-lengthEffect+lengthEffect*float64(length)/s.meanLength))
}

// lookAround fills s.near.
func (s *scorer) lookAround(m *match) {
	clear(s.near)
	for other := m.older; other != nil && neighbours(other, m); other = other.older {
		share := shareAt(m.n - other.n)
		if m.n-other.n == 1 && other.asks {
			share = answerShare
		}
		s.borrow(other, share)
	}
	for other := m.newer; other != nil && neighbours(m, other); other = other.newer {
		s.borrow(other, shareAt(other.n-m.n))
	}
}

// neighbours reports whether two texts of a place were written together.
func neighbours(older, newer *match) bool {
	return newer.seq-older.seq <= eraSize && newer.n-older.n <= topicSpan
}

func shareAt(apart uint16) float64 { return neighbourShare - neighbourDecay*float64(apart-1) }

func (s *scorer) borrow(other *match, share float64) {
	for _, t := range other.terms {
		s.near[t.index] = max(s.near[t.index], share*s.bm25(other.length, t))
	}
}

// score follows lookAround. otherForms has the bit of each term that the text does not spell as the question does.
// More bits never raise a score.
func (s *scorer) score(m *match, otherForms uint64) (score float64) {
	held := m.terms
	for i, near := range s.near {
		var own float64
		if len(held) > 0 && int(held[0].index) == i {
			own, held = s.bm25(m.length, held[0]), held[1:]
		}
		if otherForms&(1<<i) != 0 {
			own *= otherFormShare
		}
		score += max(own, near) + echoShare*min(own, near)
	}
	return score
}
