package search

import (
	"slices"
	"sort"

	"aboard/internal/search/words"
)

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
	answerShare    = 0.8 // it cites that text, or follows its question
	neighbourShare = 0.45
	neighbourDecay = 0.03 // with each further text between them
	topicSpan      = 8
	// echoShare is what a neighbour adds to a text that contains the term itself.
	echoShare = 0.5
	// neighbourWindow bounds the postings of other places that are stepped over to find a neighbour.
	neighbourWindow = 32
)

// What multiplies a score.
const (
	namedBoost      = 2.0
	halfNamedBoost  = 1.5 // "codex" for codex-api
	identifierBoost = 1.6
	timeBoost       = 1.4 // for a text that names a time, when the question asks for one
	verbatimBoost   = 2.0
)

// hit is a text's rank. Phrase matches outrank any score, and the newer text wins a tie.
type hit struct {
	seq     int64
	phrases int
	score   float64
}

func (a hit) compare(b hit) int {
	switch {
	case a.phrases != b.phrases:
		return b.phrases - a.phrases
	case a.score > b.score:
		return -1
	case a.score < b.score:
		return 1
	}
	return int(b.seq - a.seq)
}

type scorer struct {
	*question
	lists      []*postingList
	meanLength float64
}

func (s *scorer) bm25(l *postingList, p posting) float64 {
	count := float64(p.count)
	return l.weight * l.idf * count * (saturation + 1) /
		(count + saturation*(1-lengthEffect+lengthEffect*float64(p.length)/s.meanLength))
}

func (s *scorer) boost(author uint32) float64 {
	if len(s.named) == 0 {
		return 1
	}
	return max(1, s.named[author])
}

// best merges the lists and gives the top texts by their own words. author is 0 for anyone.
func (s *scorer) best(count int, author uint32) []hit {
	var top []hit
	var floor hit
	next := make([]int, len(s.lists))
	held := make([]bool, len(s.lists))
	for {
		var p posting
		for i, l := range s.lists {
			if next[i] < len(l.postings) && l.postings[next[i]].seq > p.seq {
				p = l.postings[next[i]]
			}
		}
		if p.seq == 0 {
			break
		}
		h := hit{seq: p.seq}
		for i, l := range s.lists {
			held[i] = p.seq < l.cutoff // Assume a match below the part that was read.
			if next[i] < len(l.postings) && l.postings[next[i]].seq == p.seq {
				h.score += s.bm25(l, l.postings[next[i]])
				held[i] = true
				next[i]++
			}
		}
		h.score *= s.boost(p.author)
		if h.score <= floor.score || author != 0 && p.author != author || s.lookup && !s.complete(held) {
			continue
		}
		top = append(top, h)
		if len(top) == 2*count {
			slices.SortFunc(top, hit.compare)
			top, floor = top[:count], top[count-1]
		}
	}
	slices.SortFunc(top, hit.compare)
	return top[:min(count, len(top))]
}

// complete reports whether a text has all of an identifier, joined up or as separate words.
func (s *scorer) complete(held []bool) bool {
	var joints, parts struct{ wanted, held int }
	for i, l := range s.lists {
		tally := &parts
		if l.kind == words.Joint {
			tally = &joints
		}
		tally.wanted++
		if held[i] {
			tally.held++
		}
	}
	return joints.wanted > 0 && joints.held == joints.wanted || parts.wanted > 0 && parts.held == parts.wanted
}

// rescore scores a text by its own words and by those of its neighbours. A text with none of the words counts only
// if it is an answer, or if the query names its author.
func (s *scorer) rescore(doc *document, counts map[int64]uint8) (h hit, counted bool) {
	p := doc.analyze(counts)
	h.seq, counted = doc.Seq, s.boost(p.author) > 1
	text, held := flatten(doc.Text), make([]bool, len(s.lists))
	for i, l := range s.lists {
		var own float64
		p.count = counts[l.hash]
		if p.count > 0 {
			own, held[i] = s.bm25(l, p), true
			if !containsPhrase(text, l.typed) {
				own *= otherFormShare
			}
		}
		near, answers := s.neighbourScore(l, p, doc.ReplyTo)
		h.score += max(own, near) + echoShare*min(own, near)
		counted = counted || own > 0 || answers
	}
	h.score *= s.boost(p.author)

	for _, phrase := range s.phrases {
		if containsPhrase(text, phrase) {
			h.phrases++
		}
	}
	for _, identifier := range s.identifiers {
		if containsPhrase(text, identifier) {
			h.score *= identifierBoost
		}
	}
	if s.when && words.TellsWhen(text) {
		h.score *= timeBoost
	}
	if containsPhrase(text, s.whole) {
		h.score *= verbatimBoost
	}
	return h, counted && h.score > 0 && (!s.lookup || s.complete(held))
}

// neighbourScore returns the best score that a term gets through a neighbouring text, and whether p answers a text
// that contains the term.
func (s *scorer) neighbourScore(l *postingList, p posting, replyTo int64) (score float64, answers bool) {
	if s.lookup {
		return 0, false
	}
	find := func(seq int64) int {
		return sort.Search(len(l.postings), func(i int) bool { return l.postings[i].seq <= seq })
	}
	if at := find(replyTo); at < len(l.postings) && l.postings[at].seq == replyTo {
		score, answers = answerShare*s.bm25(l, l.postings[at]), true
	}
	at := find(p.seq)
	for _, other := range l.postings[max(0, at-neighbourWindow):min(len(l.postings), at+neighbourWindow)] {
		// Ordinals wrap, so the seqs must be close as well.
		apart := int64(min(p.n-other.n, other.n-p.n))
		if other.place != p.place || apart == 0 || apart > topicSpan || max(p.seq-other.seq, other.seq-p.seq) > 1<<15 {
			continue
		}
		share := neighbourShare - neighbourDecay*float64(apart-1)
		if apart == 1 && other.seq < p.seq && other.asks && replyTo == 0 {
			share, answers = answerShare, true
		}
		score = max(score, share*s.bm25(l, other))
	}
	return score, answers
}
