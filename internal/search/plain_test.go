package search_test

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"aboard/internal/search"
	"aboard/internal/search/words"
)

// This file ranks as docs/search.md says, in the plainest way: it scores every text, with no index and no bounds.

// text is a message as the plain ranking knows it.
type text struct {
	seq, n, replyTo     int64
	place, author, body string
	// spellings has each use of each term.
	spellings map[string][]string
	length    float64
	dated     bool
}

func (t *text) set(body string) {
	t.body, t.spellings, t.length, t.dated = body, map[string][]string{}, 0, words.TellsWhen(body)
	for word := range words.In(body) {
		if word.Kind != words.Filler {
			t.spellings[word.Term] = append(t.spellings[word.Term], strings.ToLower(body[word.Start:word.End]))
		}
		if word.Kind == words.Plain {
			t.length++
		}
	}
}

func (t *text) asks() bool { return strings.Contains(t.body, "?") }

// holds relies on the test's vocabulary, in which no word is part of another's identifier.
func (t *text) holds(phrase string) bool {
	body := " " + strings.ToLower(t.body) + " "
	return strings.Contains(body, " "+phrase+" ") || strings.Contains(body, " "+phrase+"?")
}

// query is a question in lower case. If quoted is set, it ends with that many words in quotation marks.
type query struct {
	words  []string
	quoted int
}

func (q query) String() string {
	if q.quoted == 0 {
		return strings.Join(q.words, " ")
	}
	return strings.Join(q.words[:len(q.words)-q.quoted], " ") + ` "` + q.phrase() + `"`
}

func (q query) phrase() string { return strings.Join(q.words[len(q.words)-q.quoted:], " ") }

type plainTerm struct {
	term, spelling string
	joint, telling bool
	weight, worth  float64
	texts          float64
}

type plainHit struct {
	seq  int64
	tier int
	// score is the seq for a copy.
	score float64
}

func (a plainHit) compare(b plainHit) int {
	return cmp.Or(b.tier-a.tier, cmp.Compare(b.score, a.score), cmp.Compare(b.seq, a.seq))
}

type plainRanking struct {
	query
	texts      []*text
	talk       bool
	terms      []plainTerm
	meanLength float64
}

func rankPlainly(texts []*text, q query, in search.Scope, talk bool) (hits []plainHit) {
	p := plainRanking{query: q, texts: texts, talk: talk}
	p.findTerms()
	p.weigh(in)
	onlyFillers := !slices.ContainsFunc(strings.Fields(p.phrase()), func(w string) bool { return !words.IsFiller(w) })
	for _, t := range texts {
		if !in.Places[t.place] || in.Author != "" && in.Author != t.author {
			continue
		}
		ways := p.asAnswer(t, in)
		if own, ok := p.byItself(t); ok {
			ways = append(ways, own)
		}
		if p.byAge() && t.holds(p.whole()) {
			ways = append(ways, plainHit{t.seq, 3, float64(t.seq)})
		}
		if p.quoted > 0 && onlyFillers && t.holds(p.phrase()) {
			ways = append(ways, plainHit{t.seq, 1, float64(t.seq)})
		}
		if len(ways) > 0 {
			hits = append(hits, slices.MinFunc(ways, plainHit.compare))
		}
	}
	slices.SortFunc(hits, plainHit.compare)
	return hits
}

func (p *plainRanking) whole() string { return strings.Trim(p.String(), ` "`) }
func (p *plainRanking) lone() bool    { return len(p.words) == 1 }
func (p *plainRanking) byAge() bool   { return len(p.terms) == 0 || p.talk && len(p.words) >= 6 }

func (p *plainRanking) names(author string) bool {
	return !p.lone() && slices.Contains(p.words, author)
}

func (p *plainRanking) findTerms() {
	for _, chunk := range p.words {
		for word := range words.In(chunk) {
			t := plainTerm{term: word.Term, spelling: chunk[word.Start:word.End], joint: word.Kind == words.Joint}
			switch t.weight = 1; {
			case chunk == "ada" && p.talk && !p.lone():
				t.weight = 0.02
			case chunk == "anyone":
				t.weight = 0.2
			}
			known := slices.ContainsFunc(p.terms, func(other plainTerm) bool { return other.term == t.term })
			if word.Kind != words.Filler && !known {
				p.terms = append(p.terms, t)
			}
		}
	}
}

func (p *plainRanking) weigh(in search.Scope) {
	all := float64(len(p.texts))
	for _, t := range p.texts {
		p.meanLength += t.length / all
	}
	p.meanLength = max(1, p.meanLength)
	anyFull := slices.ContainsFunc(p.terms, func(t plainTerm) bool { return t.weight == 1 })
	for i := range p.terms {
		term := &p.terms[i]
		for _, t := range p.texts {
			if _, readable := in.Places[t.place]; readable && t.spellings[term.term] != nil {
				term.texts++
			}
		}
		term.worth = term.weight * math.Pow(math.Log(1+(all-term.texts+0.5)/(term.texts+0.5)), 1.3)
		term.telling = term.weight == 1 || !anyFull
	}
}

func (p *plainRanking) bm25(t *text, term plainTerm) float64 {
	count := float64(len(t.spellings[term.term]))
	return term.worth * count * 1.8 / (count + 0.8*(0.75+0.25*t.length/p.meanLength))
}

func (p *plainRanking) near(t *text, term plainTerm) (best float64) {
	if p.lone() || len(p.terms) == 1 {
		return 0
	}
	for _, other := range p.texts {
		apart := max(t.n-other.n, other.n-t.n)
		if apart == 0 || apart > 8 || other.place != t.place || max(t.seq-other.seq, other.seq-t.seq) > 16384 {
			continue
		}
		share := 0.45 - 0.03*float64(apart-1)
		if other.n == t.n-1 && other.asks() {
			share = 0.75
		}
		best = max(best, share*p.bm25(other, term))
	}
	return best
}

func (p *plainRanking) score(t *text, otherForm float64) (score float64) {
	for _, term := range p.terms {
		own, near := p.bm25(t, term), p.near(t, term)
		if !slices.Contains(t.spellings[term.term], term.spelling) {
			own *= otherForm
		}
		score += max(own, near) + 0.65*min(own, near)
	}
	return score
}

// coverage says whether a text has to do with the question, and whether it has most of it.
func (p *plainRanking) coverage(t *text) (relevant, most bool) {
	var held, found, missing, own, around, total, rarest float64
	for _, term := range p.terms {
		switch {
		case !term.telling:
			continue
		case term.texts == 0:
			missing++
			continue
		case t.spellings[term.term] != nil:
			held, own = held+1, own+term.worth
		case p.near(t, term) > 0:
			around += term.worth
		}
		found, total, rarest = found+1, total+term.worth, max(rarest, term.worth)
	}
	return held > 0 && (held >= found/2 || own+around >= rarest/2), own > (total+missing*rarest)/2
}

// complete says whether a text has a lone word, or all of an identifier either joined or apart.
func (p *plainRanking) complete(t *text) bool {
	wanted, lacking := map[bool]bool{}, map[bool]bool{}
	for _, term := range p.terms {
		wanted[term.joint] = true
		lacking[term.joint] = lacking[term.joint] || t.spellings[term.term] == nil
	}
	return wanted[true] && !lacking[true] || wanted[false] && !lacking[false]
}

func (p *plainRanking) boost(t *text) float64 {
	boost := 1.0
	if p.names(t.author) {
		boost *= 1.8
	}
	if t.dated && strings.HasPrefix(p.whole(), "when ") {
		boost *= 1.6
	}
	return boost
}

func (p *plainRanking) byItself(t *text) (h plainHit, ok bool) {
	if !slices.ContainsFunc(p.terms, func(term plainTerm) bool { return t.spellings[term.term] != nil }) {
		return h, false
	}
	h = plainHit{seq: t.seq, score: p.score(t, 0.85) * p.boost(t)}
	if p.quoted > 0 && t.holds(p.phrase()) || p.quoted == 0 && !p.byAge() && t.holds(p.whole()) {
		h.tier = 2
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(p.words))) {
		if strings.ContainsAny(word, "-/") && t.holds(word) {
			h.score *= 1.6
		}
	}
	if p.lone() {
		return h, p.complete(t)
	}
	if p.talk && p.names("ada") && t.dated && !strings.HasPrefix(p.whole(), "when ") {
		h.score *= 1.25
	}
	if p.talk && p.names("ada") && t.asks() {
		h.score *= 0.85
	}
	relevant, _ := p.coverage(t)
	return h, relevant || h.tier > 0
}

func (p *plainRanking) asAnswer(t *text, in search.Scope) (hits []plainHit) {
	if !p.talk || p.lone() {
		return nil
	}
	for _, asked := range p.texts {
		next := asked.place == t.place && asked.n == t.n-1
		follows := next && t.replyTo == 0 && asked.author != t.author && asked.asks()
		if !follows && t.replyTo != asked.seq || !in.Places[asked.place] {
			continue
		}
		if relevant, most := p.coverage(asked); most || relevant && p.names(t.author) {
			hits = append(hits, plainHit{seq: t.seq, score: 0.8 * p.score(asked, 1) * p.boost(t)})
		}
	}
	return hits
}
