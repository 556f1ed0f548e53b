package words

import (
	"cmp"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"
)

// fillers include what an apostrophe leaves of a contraction.
var fillers = set(`a about after again all also am an and any are as at be because been before being both but by
	can could did do does doing during each for from had has have having he her here hers herself him himself his how
	i if in into is it its itself just me more most my myself no nor not of on once only or other our ours out over own
	same she should so some such than that the their theirs them themselves then there these they this those through
	to too until up very was we were what when where which while who whom whose why will with would you your yours
	yourself s t d ll m re ve aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren wouldn`)

// irregular maps the forms that a stemmer cannot reach. It matters because a
// question says "who did break it" where the answer says "broke".
var irregular = forms(`become became, begin began begun, break broke broken, bring brought, build built, buy bought,
	catch caught, child children, choose chose chosen, come came, deal dealt, dig dug, draw drew drawn,
	drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feel felt, fight fought, find found,
	fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
	go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, index indices,
	keep kept, know knew known, lead led, learn learnt, lend lent, lose lost, make made, man men, mean meant,
	meet met, override overrode overridden, overwrite overwrote overwritten, pay paid, person people,
	rebuild rebuilt, rerun reran, rewrite rewrote rewritten, ride rode ridden, rise risen, run ran, say said,
	see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept,
	speak spoke spoken, spend spent, spin spun, stand stood, steal stole stolen, stick stuck, swim swam,
	take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown,
	understand understood, undo undid undone, wake woke woken, wear wore worn, win won, woman women,
	write wrote written`)

// short maps the stems of long words to what programmers write for them.
var short = stemmed(forms(`auth authentication, config configuration, db database,
	dir directory, doc documentation, env environment, js javascript, k8s kubernetes, postgres postgresql,
	repo repository`))

// framing holds the stems of words with which a question asks, rather than what it asks about.
var framing = set(`anybodi anyon anyth somebodi someon someth say tell talk ask mention discuss describ explain
	know think happen pleas kind sort much mani`)

// Frames reports whether a term is one with which questions are put, such as "anyone" or "mention".
func Frames(term string) bool { return framing[term] }

// times holds stems.
var times = set(`yesterday today tomorrow tonight ago last next recent minut hour week weekend month year
	monday tuesday wednesday thursday friday saturday sunday
	januari februari march april june juli august septemb octob novemb decemb`)

// IsFiller reports whether a folded word is too common to be indexed.
func IsFiller(word string) bool { return fillers[word] }

// AsksWhen reports whether a folded question asks for a time.
func AsksWhen(question string) bool {
	return strings.HasPrefix(question, "when ") || strings.HasPrefix(question, "how long ") ||
		strings.HasPrefix(question, "what time ")
}

// TellsWhen reports whether a text names a day, a year, a time or a span of it.
func TellsWhen(text string) bool {
	for word := range In(text) {
		if word.TellsWhen(text) {
			return true
		}
	}
	return false
}

// TellsWhen reports whether this word of a text does so.
func (w Word) TellsWhen(text string) bool {
	return times[w.Term] ||
		w.Kind == Joint && isDigit(w.Term[0]) && strings.Contains(text[w.Start:w.End], ":") ||
		len(w.Term) == 4 && w.Term >= "1970" && w.Term < "2100"
}

func stemmed(bases map[string]string) map[string]string {
	roots := map[string]string{}
	for form, base := range bases {
		roots[english.Stem(form, true)] = english.Stem(base, true)
	}
	return roots
}

func set(list string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		members[word] = true
	}
	return members
}

func forms(list string) map[string]string {
	bases := map[string]string{}
	for group := range strings.SplitSeq(list, ",") {
		family := strings.Fields(group)
		for _, form := range family[1:] {
			bases[form] = family[0]
		}
	}
	return bases
}

const (
	longestStemmed = 32
	stemsKept      = 1 << 16
)

// Stemming costs some thirty lookups, and a board's vocabulary is small.
var stems = struct {
	sync.RWMutex
	of map[string]string
}{of: map[string]string{}}

// stem gives the English stem of a folded word. Anything but plain letters stays as it is.
func stem(word string) string {
	if len(word) > longestStemmed || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	stems.RLock()
	root, known := stems.of[word]
	stems.RUnlock()
	if known {
		return root
	}
	// The word is a slice of a whole message, which the cache must not keep alive.
	word = strings.Clone(word)
	if root, known = irregular[word]; !known {
		root = word
	}
	root = english.Stem(root, true)
	root = cmp.Or(short[root], root)
	stems.Lock()
	defer stems.Unlock()
	if len(stems.of) == stemsKept {
		clear(stems.of)
	}
	stems.of[word] = root
	return root
}
