package search

import (
	"maps"
	"slices"

	"aboard/internal/search/words"
	"aboard/internal/store"
)

// answerScore is what a match gives the messages that answer it, which need have none of its words. It follows
// lookAround.
func (k *ranking) answerScore(m *match) float64 { return inheritedShare * k.score(m, 0) }

// answerBoost is what an answer's author and text multiply its score by.
func (k *ranking) answerBoost(doc *document) float64 {
	boost := max(1, k.q.named[doc.Author])
	if k.q.when && words.TellsWhen(doc.Text) {
		boost *= timeBoost
	}
	return boost
}

func mostAnswerBoost(q *question) float64 {
	most := 1.0
	for _, boost := range q.named {
		most = max(most, boost)
	}
	if q.when {
		most *= timeBoost
	}
	return most
}

// verifyAnswers ranks the messages that cite these matches, and the next one after each that asks something, if
// someone else wrote it and it cites nothing. A match with little of the question passes its score only to an author
// whom the question names.
func (k *ranking) verifyAnswers(matches map[int64]*match) {
	var hits []hit
	add := func(doc *document, m *match) {
		if !k.scope.covers(doc) || !k.hasMost(m) && k.q.named[doc.Author] == 0 {
			return
		}
		k.lookAround(m)
		hits = append(hits, hit{seq: doc.Seq, score: k.answerScore(m) * k.answerBoost(doc)})
		if len(hits) == maxLoad { // Any number may cite one message.
			k.top.add(hits)
			hits = hits[:0]
		}
	}
	k.eachCiting(k.tx, slices.Sorted(maps.Keys(matches)), func(doc *document) { add(doc, matches[doc.ReplyTo]) })

	type position struct {
		place uint32
		n     uint16
	}
	var seqs []int64
	asking := map[position]*match{}
	for _, m := range matches {
		if m.asks {
			seqs, asking[position{m.place, m.n + 1}] = append(seqs, m.seq), m
		}
	}
	if len(seqs) > 0 {
		k.eachOf(k.tx, store.NextSeqs(k.tx, k.Board, seqs), func(doc *document) {
			m := asking[position{placeHash(doc.Place), uint16(doc.N)}]
			if m != nil && doc.ReplyTo == 0 && authorHash(doc.Author) != m.author {
				add(doc, m)
			}
		})
	}
	k.top.add(hits)
}
