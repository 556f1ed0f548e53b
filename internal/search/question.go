package search

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"aboard/internal/search/words"
)

const (
	// maxTerms bounds the work that a pasted paragraph can cause.
	maxTerms = 48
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
	// whole is all of it, folded.
	whole string
	// phrases put the texts that hold them as typed before all others.
	phrases []string
	// identifiers lift the texts that hold them as typed.
	identifiers []string
	// named holds the authors that it names, and what that multiplies their scores by.
	named map[uint32]float64
	// lookup marks one word or identifier, which every result must hold.
	lookup bool
	// when marks a question about a time.
	when bool
}

type term struct {
	hash   int64
	kind   words.Kind
	weight float64
	// typed is the word as the question has it, folded.
	typed string
	// paired marks a glyph that the question has only inside a longer run.
	paired bool
}

// Author is someone whom a question may name.
type Author struct{ ID, Handle string }

func parse(text string, authors []Author, talk bool) *question {
	q := &question{whole: trimPunctuation(text), named: map[uint32]float64{}}
	q.when = words.AsksWhen(q.whole)
	for _, match := range quoted.FindAllStringSubmatch(text, maxTerms) {
		if phrase := flatten(match[1] + match[2] + match[3]); phrase != "" {
			q.phrases = append(q.phrases, phrase)
		}
	}
	chunks := strings.Fields(text)
	for _, chunk := range chunks {
		weight := 1.0
		if len(chunks) > 1 && q.name(chunk, authors) && talk {
			weight = nameWeight
		}
		q.add(chunk, weight)
	}
	if len(chunks) == 1 {
		q.phrases = append(q.phrases, q.whole)
		q.lookup = !slices.ContainsFunc(q.terms, func(t term) bool { return t.kind == words.Pair })
	}
	return q
}

// name notes the authors that a chunk names, and reports whether it is a whole handle.
func (q *question) name(chunk string, authors []Author) (whole bool) {
	name := strings.TrimSuffix(strings.TrimSuffix(trimPunctuation(chunk), "'s"), "’s")
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "@"), ":")
	if words.IsFiller(name) && !strings.HasPrefix(chunk, "@") {
		return false
	}
	for _, author := range authors {
		id := shortHash(author.ID)
		if first, _, _ := strings.Cut(author.Handle, "-"); author.Handle == name {
			q.named[id], whole = namedBoost, true
		} else if first == name {
			q.named[id] = max(q.named[id], halfNamedBoost)
		}
	}
	return whole
}

func (q *question) add(chunk string, weight float64) {
	tokens := slices.Collect(words.In(chunk))
	has := func(kind words.Kind) bool {
		return slices.ContainsFunc(tokens, func(w words.Word) bool { return w.Kind == kind })
	}
	if has(words.Joint) && weight == 1 {
		q.identifiers = append(q.identifiers, trimPunctuation(chunk))
	}
	paired := has(words.Pair)
	for _, word := range tokens {
		t := term{
			hash: hash(word.Term), kind: word.Kind, weight: weight,
			typed: words.Fold(chunk[word.Start:word.End]), paired: word.Kind == words.Glyph && paired,
		}
		if t.paired {
			t.weight *= glyphWeight
		}
		if words.Frames(word.Term) {
			t.weight *= framingWeight
		}
		if word.Kind != words.Filler && len(q.terms) < maxTerms && !q.has(t.hash) {
			q.terms = append(q.terms, t)
		}
	}
}

func (q *question) has(hash int64) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.hash == hash })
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

// containsPhrase reports whether a flattened text contains the phrase, and not as part of a longer word.
func containsPhrase(text, phrase string) bool {
	for from := 0; phrase != ""; {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			break
		}
		at += from
		if words.Edge(text, at) && words.Edge(text, at+len(phrase)) {
			return true
		}
		from = at + 1
	}
	return false
}

// Matches gives the byte ranges of text that a question's words match, in order and apart.
func Matches(query, text string) [][2]int {
	q := parse(query, nil, false)
	var spans [][2]int
	for word := range words.In(text) {
		if word.Kind == words.Filler ||
			!slices.ContainsFunc(q.terms, func(t term) bool { return t.hash == hash(word.Term) && !t.paired }) {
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
