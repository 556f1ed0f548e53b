package search

import (
	"slices"
	"strings"

	"aboard/internal/search/words"
)

// maxPairs is how many of a phrase's pairs are looked up. Each more rules out few texts.
const maxPairs = 4

// phrase is something that a text may hold word for word.
type phrase struct {
	flat string
	// pairs are its longest, which tend to be the rarest.
	pairs []pair
	// A phrase of one word has no pair. A text that holds it has these spellings instead.
	spellings []spelling
	hasTerm   bool
}

// spelling is a term as it is written, folded.
type spelling struct {
	term int64
	text string
	form uint8
}

func spell(word words.Word, in string) spelling {
	text := word.Spelling(in)
	return spelling{term: hash(word.Term), text: text, form: formHash(text)}
}

// newPhrase takes a phrase as it was typed, and flattened.
func newPhrase(typed, flat string) phrase {
	p, sizes := phrase{flat: flat}, map[pair]int{}
	for pair, size := range pairsIn(flat) {
		if sizes[pair] == 0 {
			p.pairs = append(p.pairs, pair)
		}
		sizes[pair] = size
	}
	slices.SortStableFunc(p.pairs, func(a, b pair) int { return sizes[b] - sizes[a] })
	p.pairs = p.pairs[:min(len(p.pairs), maxPairs)]
	for word := range words.In(typed) {
		p.hasTerm = p.hasTerm || word.Kind != words.Filler
		if len(p.pairs) == 0 && word.Kind != words.Filler {
			p.spellings = append(p.spellings, spell(word, typed))
		}
	}
	return p
}

// keys lists the rows that offsets needs.
func (p *phrase) keys() (keys []int64) {
	for _, pair := range p.pairs {
		keys = append(keys, pair.key())
	}
	return keys
}

// offsets lists, in order, the texts of an era that have the phrase's pairs. Every text that holds it is among them.
func (p *phrase) offsets(in rows) (offsets []int) {
	for i, pair := range p.pairs {
		held := pair.offsets(in)
		if i > 0 {
			held = slices.DeleteFunc(held, func(offset int) bool { return !hasOffset(offsets, offset) })
		}
		offsets = held
	}
	return offsets
}

func hasOffset(sorted []int, offset int) bool {
	_, found := slices.BinarySearch(sorted, offset)
	return found
}

// in reports whether a flattened text contains the phrase, and not as part of a longer word.
func (p *phrase) in(text string) bool {
	for from := 0; p.flat != ""; {
		at := strings.Index(text[from:], p.flat)
		if at < 0 {
			break
		}
		at += from
		if words.Edge(text, at) && words.Edge(text, at+len(p.flat)) {
			return true
		}
		from = at + 1
	}
	return false
}
