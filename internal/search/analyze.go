package search

import (
	"math"
	"slices"
	"strings"

	"aboard/internal/search/words"
)

// rows is part of an era's index. A key is a term's hash or the number of a row of pairs, and a row is in order of seq.
type rows map[int64][]byte

// analyzer turns texts, given in order of seq, into rows of the index.
type analyzer struct {
	eras map[int64]rows
	// only, if it is set, has the keys of the rows that are wanted.
	only map[int64]bool
	// docs and length count the texts and their words.
	docs, length int64

	terms map[int64]usage
	pairs []pair
}

func newAnalyzer() *analyzer { return &analyzer{eras: map[int64]rows{}, terms: map[int64]usage{}} }

func (a *analyzer) add(doc *document) {
	era := a.eras[doc.Seq/eraSize]
	if era == nil {
		era = rows{}
		a.eras[doc.Seq/eraSize] = era
	}
	p := a.countTerms(doc)
	for term, used := range a.terms {
		if a.only == nil || a.only[term] {
			era[term] = posting{p, used}.appendTo(era[term])
		}
	}
	a.pairs = a.pairs[:0]
	for pair := range pairsIn(words.Fold(doc.Text)) {
		if a.only == nil || a.only[pair.key()] {
			a.pairs = append(a.pairs, pair)
		}
	}
	slices.Sort(a.pairs)
	for _, pair := range slices.Compact(a.pairs) {
		era[pair.key()] = pair.appendTo(era[pair.key()], doc.Seq)
	}
	a.docs++
	a.length += int64(p.length)
}

// countTerms fills a.terms.
func (a *analyzer) countTerms(doc *document) profile {
	clear(a.terms)
	p := profile{
		seq: doc.Seq, place: placeHash(doc.Place), author: authorHash(doc.Author), n: uint16(doc.N),
		asks: strings.Contains(doc.Text+" ", "? ") || strings.Contains(doc.Text, "?\n") ||
			strings.Contains(doc.Text, "？"),
	}
	for word := range words.In(doc.Text) {
		if word.Kind == words.Filler {
			continue
		}
		term, form := hash(word.Term), formHash(word.Spelling(doc.Text))
		used := a.terms[term]
		if used.count > 0 && used.form != form {
			form = severalForms
		}
		a.terms[term] = usage{count: min(used.count, math.MaxUint8-1) + 1, form: form}
		if (word.Kind == words.Plain || word.Kind == words.Pair) && p.length < math.MaxUint8 {
			p.length++
		}
		p.dated = p.dated || word.TellsWhen(doc.Text)
	}
	return p
}
