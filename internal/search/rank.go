package search

import (
	"maps"
	"math"
	"slices"
)

// ranking finds the best texts for a question. It goes through the index era by era, and gives each match a bound
// that its rank cannot pass. It then loads texts in order of bound, until no bound can enter the top.
type ranking struct {
	*reader
	scorer
	q      *question
	scope  Scope
	places map[uint32]bool
	author uint16
	// mostAnswerBoost bounds answerBoost.
	mostAnswerBoost float64
	top             top
}

// candidate is a way into the top: a match's own text, or the texts that answer it.
type candidate struct {
	bound hit
	*match
	answers bool
}

func rank(r *reader, q *question, scope Scope, count int) []hit {
	k := &ranking{
		reader: r, q: q, scope: scope, places: scope.hashedPlaces(), author: authorHash(scope.Author),
		mostAnswerBoost: mostAnswerBoost(q), top: top{size: count},
	}
	k.weights, k.near = weigh(r, q, k.places), make([]float64, len(q.terms))
	_, k.meanLength = r.totals()
	if q.lookup || len(q.terms) == 1 {
		k.rankAlone() // With one word, neighbours could only repeat it.
	} else {
		k.rankInContext()
	}
	return k.top.hits
}

// rankAlone ranks texts by their own words.
func (k *ranking) rankAlone() {
	for era, rows := range k.eras(k.q.keys()) {
		var list []candidate
		hints := newHints(k.q, rows)
		if len(k.terms) == 1 {
			rows[k.terms[0].term] = k.skim(rows[k.terms[0].term], hints)
		}
		for m := range matchesIn(era, rows, k.terms) {
			if offered := k.offer(list, m, hints); len(offered) > len(list) && k.places[m.place] {
				kept := m.clone()
				for i := len(list); i < len(offered); i++ {
					offered[i].match = kept
				}
				list = offered
			}
		}
		k.verify(list)
	}
}

// rankInContext ranks texts by their neighbours' words too. An era waits until the one before it has been read, since
// its texts may have neighbours there.
func (k *ranking) rankInContext() {
	var waiting []*match
	var hints *hints
	links := chains{}
	rankWaiting := func() {
		var list []candidate
		for _, m := range waiting {
			k.lookAround(m)
			list = k.offer(list, m, hints)
		}
		k.verify(list)
		links.release(waiting)
	}
	for era, rows := range k.eras(k.q.keys()) {
		var matches []*match
		for m := range matchesIn(era, rows, k.terms) {
			if k.places[m.place] {
				matches = append(matches, m.clone())
			}
		}
		links.link(matches)
		rankWaiting()
		waiting, hints = matches, newHints(k.q, rows)
	}
	rankWaiting()
}

// offer adds those of a match's candidates whose bounds can enter the top. It follows lookAround.
func (k *ranking) offer(list []candidate, m *match, hints *hints) []candidate {
	if k.scope.Author == "" || m.author == k.author {
		hoped := hints.hoped(m)
		if bound := k.hit(m, hoped); k.top.admits(bound) && k.counts(m, hoped) {
			list = append(list, candidate{bound, m, false})
		}
	}
	if k.Talk && !k.q.lookup {
		bound := hit{seq: math.MaxInt64, score: k.answerScore(m) * k.mostAnswerBoost}
		if k.top.admits(bound) && (k.hasMost(m) || len(k.q.named) > 0 && k.relevant(m)) {
			list = append(list, candidate{bound, m, true})
		}
	}
	return list
}

// verify loads candidates in order of bound, and puts their true hits in the top.
func (k *ranking) verify(list []candidate) {
	slices.SortFunc(list, func(a, b candidate) int { return a.bound.compare(b.bound) })
	for size := firstLoad(k.top.size); len(list) > 0 && k.top.admits(list[0].bound); size = nextLoad(size) {
		own, answered := map[int64]*match{}, map[int64]*match{}
		for _, c := range list[:min(size, len(list))] {
			switch {
			case !k.top.admits(c.bound):
			case c.answers:
				answered[c.seq] = c.match
			default:
				own[c.seq] = c.match
			}
		}
		list = list[min(size, len(list)):]
		k.verifyTexts(own)
		k.verifyAnswers(answered)
	}
}

func (k *ranking) verifyTexts(matches map[int64]*match) {
	var hits []hit
	k.eachOf(k.tx, slices.Sorted(maps.Keys(matches)), func(doc *document) {
		m, e := matches[doc.Seq], k.q.examine(doc)
		if k.lookAround(m); k.scope.covers(doc) && k.counts(m, e) {
			hits = append(hits, k.hit(m, e))
		}
	})
	k.top.add(hits)
}

// counts reports whether a match is a result. It follows lookAround.
func (k *ranking) counts(m *match, e evidence) bool {
	if k.q.lookup {
		return k.complete(m)
	}
	return e.phrases > 0 || k.relevant(m)
}

// hit follows lookAround.
func (k *ranking) hit(m *match, e evidence) hit {
	score := k.score(m, e.otherForms) * e.named
	for range e.identifiers {
		score *= identifierBoost
	}
	aboutActor := k.Talk && len(k.q.named) > 0
	if m.dated && k.q.when {
		score *= timeBoost
	} else if m.dated && aboutActor {
		score *= reportBoost
	}
	if m.asks && aboutActor {
		score *= askingShare
	}
	return hit{seq: m.seq, phrases: e.phrases, score: score}
}
