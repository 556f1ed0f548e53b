package memory

import (
	"slices"
	"strings"
	"sync"

	"aboard/internal/search/words"
)

// families are words that name one thing, or values of which one takes the place of another. Two facts
// that contradict each other often share no word but these: "Use npm" and "Install with pnpm".
var families = []string{
	"money monetary price amount currency",
	"dollar cent euro penny pence usd eur",
	"monday tuesday wednesday thursday friday saturday sunday",
	"hourly daily nightly weekly monthly",
	"nanosecond microsecond millisecond ms second minute",
	"npm pnpm yarn bun",
	"pip poetry pipenv conda uv",
	"postgres mysql mariadb sqlite mongodb",
	"jest vitest mocha",
	"tab space",
	"main master trunk",
}

const (
	// genericWords say little of what a fact is about.
	genericWords = `use store keep save hold run go get set make need must always never every everything new old
		live value field column type whole via per still please prefer note remember`
	// changeWords say that something used to be otherwise.
	changeWords = "now migrated switched moved changed replaced converted renamed anymore longer instead"
	// rejectingWords come before what no longer holds.
	rejectingWords = "not from instead than longer replaced"
)

type vocabulary struct {
	// family gives a term the words of its family.
	family                     map[string]string
	generic, change, rejecting map[string]bool
}

var english = sync.OnceValue(func() vocabulary {
	stems := func(text string) map[string]bool {
		set := map[string]bool{}
		for word := range words.In(text) {
			set[word.Term] = true
		}
		return set
	}
	v := vocabulary{map[string]string{}, stems(genericWords), stems(changeWords), stems(rejectingWords)}
	for _, family := range families {
		for term := range stems(family) {
			v.family[term] = family
		}
	}
	return v
})

// tells reports whether a word is one to compare texts by.
func tells(word words.Word) bool {
	return (word.Kind == words.Plain || word.Kind == words.Pair) && !words.Frames(word.Term)
}

func termsOf(text string) map[string]bool {
	terms := map[string]bool{}
	for word := range words.In(text) {
		if tells(word) {
			terms[word.Term] = true
		}
	}
	return terms
}

// gist is what a fact is about.
type gist struct {
	// topics are its telling terms in order, with a family in place of its members.
	topics []string
	// spellings are the words by which to search for those.
	spellings []string
	generic   []string
	// rejected are the topics that it says do not hold, as in "not MySQL".
	rejected []string
	changed  bool
}

func gistOf(text string) (g gist) {
	v, rejecting := english(), false
	for word := range words.In(text) {
		topic, spelling := word.Term, text[word.Start:word.End]
		if family, ok := v.family[topic]; ok {
			topic, spelling = family, family
		}
		switch {
		case v.change[word.Term] || v.rejecting[word.Term]:
			g.changed = g.changed || v.change[word.Term]
			rejecting = rejecting || v.rejecting[word.Term]
		case !tells(word) || slices.Contains(g.generic, topic):
		case v.generic[topic]:
			g.generic = append(g.generic, topic)
		default:
			if rejecting {
				g.rejected, rejecting = append(g.rejected, topic), false
			}
			if !slices.Contains(g.topics, topic) {
				g.topics, g.spellings = append(g.topics, topic), append(g.spellings, spelling)
			}
		}
	}
	return g
}

func (g gist) question() string { return strings.Join(g.spellings, " ") }

// likeness says how likely it is that a fact replaces an older one, and is 0 if they are not alike.
//
// A topic that they share counts 1, or half if many facts have it. Each lesser sign adds half: a shared generic word,
// the same first topic, a word of change, and a rejection of what the older one says. They are
// alike if that comes to more than one topic, and to more than half the topics of the shorter.
func (g gist) likeness(older gist, common func(topic string) bool) float64 {
	var points float64
	addHalf := func(sign bool) {
		if sign {
			points += 0.5
		}
	}
	for _, topic := range g.topics {
		if slices.Contains(older.topics, topic) {
			points += 0.5
			addHalf(!common(topic))
			addHalf(slices.Contains(g.rejected, topic))
		}
	}
	if points == 0 {
		return 0
	}
	addHalf(slices.ContainsFunc(g.generic, func(term string) bool { return slices.Contains(older.generic, term) }))
	addHalf(g.topics[0] == older.topics[0])
	addHalf(g.changed)
	if points <= max(1, float64(min(len(g.topics), len(older.topics)))/2) {
		return 0
	}
	return points / float64(len(g.topics)+len(older.topics))
}
