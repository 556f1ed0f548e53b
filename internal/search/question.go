package search

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"aboard/internal/search/words"
)

const (
	// maxTerms bounds the work that a pasted paragraph can cause. Each has a bit in a uint64.
	maxTerms = 48
	// sentenceWords is how many words make a question so long that the messages which hold it are copies of one
	// another. None of those is a better match, so they go by age.
	sentenceWords = 6
	// nameWeight is the weight of an actor's handle as a term. A query about what ada said should find her messages
	// rather than those that greet her.
	nameWeight = 0.02
	// framingWeight is for the words of "did anyone mention".
	framingWeight = 0.2
	// glyphWeight is for single characters, where the pairs that they form say more.
	glyphWeight = 0.2
)

var quoted = regexp.MustCompile("\"([^\"]+)\"|“([^”]+)”|`([^`]+)`")

// question is what a caller typed. Nothing in it is syntax but quotation marks.
type question struct {
	terms []term
	// whole is all of it, if the texts that hold that come first and in order of age.
	whole *phrase
	// phrases put the texts that hold them before all others.
	phrases []phrase
	// identifiers lift the texts that hold them.
	identifiers []phrase
	// named holds the ids of the authors that it names, and what that multiplies their scores by.
	named map[string]float64
	// lookup marks one word or identifier, which every result must hold.
	lookup bool
	// when marks a question about a time.
	when bool
}

type term struct {
	// spelling is the word as the question has it.
	spelling
	kind   words.Kind
	weight float64
	// paired marks a glyph that the question has only inside a longer run.
	paired bool
	// numeric marks a joint of two numbers.
	numeric bool
	// telling marks a term that says what the question is about, and so can make a text relevant.
	telling bool
}

// Author is someone whom a question may name.
type Author struct{ ID, Handle string }

func parse(text string, authors []Author, talk bool) *question {
	text = strings.ToValidUTF8(text, " ")
	whole := newPhrase(text, trimPunctuation(text))
	q := &question{named: map[string]float64{}, when: words.AsksWhen(whole.flat)}
	for _, match := range quoted.FindAllStringSubmatch(text, maxTerms) {
		typed := match[1] + match[2] + match[3]
		q.phrases = addPhrase(q.phrases, newPhrase(typed, flatten(typed)))
	}
	chunks := strings.Fields(text)
	for _, chunk := range chunks {
		weight := 1.0
		if len(chunks) > 1 && q.name(chunk, authors) && talk {
			weight = nameWeight
		}
		q.add(chunk, weight)
	}
	anyFull := slices.ContainsFunc(q.terms, func(t term) bool { return t.weight == 1 })
	for i, t := range q.terms {
		q.terms[i].telling = t.weight == 1 || !anyFull
	}
	q.lookup = len(chunks) == 1 && !slices.ContainsFunc(q.terms, func(t term) bool { return t.kind == words.Pair })
	if len(q.terms) == 0 || talk && len(chunks) >= sentenceWords {
		q.whole = &whole
	} else {
		q.phrases = addPhrase(q.phrases, whole)
	}
	return q
}

func addPhrase(list []phrase, p phrase) []phrase {
	if p.flat == "" || slices.ContainsFunc(list, func(other phrase) bool { return other.flat == p.flat }) {
		return list
	}
	return append(list, p)
}

// termKeys lists the rows of the index that have the question's terms.
func (q *question) termKeys() (keys []int64) {
	for _, t := range q.terms {
		keys = append(keys, t.term)
	}
	return keys
}

// keys lists the rows of the index that ranking reads.
func (q *question) keys() []int64 {
	keys := q.termKeys()
	for _, p := range slices.Concat(q.phrases, q.identifiers) {
		keys = append(keys, p.keys()...)
	}
	return keys
}

// name notes the authors that a chunk names, and reports whether it is a whole handle.
func (q *question) name(chunk string, authors []Author) (whole bool) {
	name := strings.TrimSuffix(strings.TrimSuffix(trimPunctuation(chunk), "'s"), "’s")
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "@"), ":")
	if words.IsFiller(name) && !strings.HasPrefix(chunk, "@") {
		return false
	}
	for _, author := range authors {
		if first, _, _ := strings.Cut(author.Handle, "-"); author.Handle == name {
			q.named[author.ID], whole = namedBoost, true
		} else if first == name {
			q.named[author.ID] = max(q.named[author.ID], halfNamedBoost)
		}
	}
	return whole
}

func (q *question) add(chunk string, weight float64) {
	tokens := slices.Collect(words.In(chunk))
	has := func(kind words.Kind) bool {
		return slices.ContainsFunc(tokens, func(w words.Word) bool { return w.Kind == kind })
	}
	if has(words.Joint) && weight == 1 && len(q.terms) < maxTerms {
		q.identifiers = addPhrase(q.identifiers, newPhrase(chunk, trimPunctuation(chunk)))
	}
	paired := has(words.Pair)
	for _, word := range tokens {
		t := term{
			spelling: spell(word, chunk), kind: word.Kind, weight: weight, paired: word.Kind == words.Glyph && paired,
			numeric: word.JoinsNumbers(),
		}
		if t.paired {
			t.weight *= glyphWeight
		}
		if words.Frames(word.Term) {
			t.weight *= framingWeight
		}
		if word.Kind != words.Filler && len(q.terms) < maxTerms && !q.has(t.term) {
			q.terms = append(q.terms, t)
		}
	}
}

func (q *question) has(hash int64) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.term == hash })
}

// flatten folds a text and makes each run of white space one space.
func flatten(text string) string { return strings.Join(strings.Fields(words.Fold(text)), " ") }

// trimPunctuation is flatten without the punctuation of the sentence around it, unless that is all there is.
func trimPunctuation(text string) string {
	flat := flatten(text)
	trimmed := strings.TrimFunc(flat, func(r rune) bool {
		return strings.ContainsRune("\"'`()[]{}<>,.;:!?*。、", r) ||
			unicode.In(r, unicode.Pi, unicode.Pf, unicode.Cf, unicode.Zs)
	})
	if trimmed == "" {
		return flat
	}
	return trimmed
}

// Matches gives the byte ranges of text that a question's words match, in order and apart.
func Matches(query, text string) [][2]int {
	q := parse(query, nil, false)
	var spans [][2]int
	for word := range words.In(text) {
		if word.Kind == words.Filler ||
			!slices.ContainsFunc(q.terms, func(t term) bool { return t.term == hash(word.Term) && !t.paired }) {
			continue
		}
		start := word.Start
		for len(spans) > 0 && spans[len(spans)-1][1] >= start {
			start = min(start, spans[len(spans)-1][0])
			spans = spans[:len(spans)-1]
		}
		spans = append(spans, [2]int{start, word.End})
	}
	return spans
}
