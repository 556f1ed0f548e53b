// Package words cuts text into the terms that search compares. Texts and
// questions go through the same cut, so a change here needs a rebuilt index.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says how a term came out of the text.
type Kind uint8

const (
	// Plain is a word, a part of an identifier, or a symbol such as an emoji.
	Plain Kind = iota
	// Filler is a word too common to tell texts apart, such as "the".
	Filler
	// Joint is two neighbouring parts of an identifier as one term, or all of
	// a camelCase word. It makes sign-in, signIn and signin meet.
	Joint
	// Glyph is one character of a script that is written without spaces.
	Glyph
	// Pair is two such characters in a row.
	Pair
)

// Word is a term, and the bytes of the text that it stands for.
type Word struct {
	Term       string
	Kind       Kind
	Start, End int
}

// Spelling gives a word of this text as it is written there, folded.
func (w Word) Spelling(text string) string { return Fold(text[w.Start:w.End]) }

// joiners hold the parts of a path, a version, an address or a name in code together.
const joiners = "-_./\\:@#"

const digits = "0123456789"

// In yields the words of text, in the order of their ends.
func In(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		c := cutter{text: text, yield: yield}
		for at := 0; at < len(text) && !c.done; {
			r, size := utf8.DecodeRuneInString(text[at:])
			switch {
			case unspaced(r):
				at = c.glyphs(at)
			case inWord(r):
				at = c.word(at)
			case r > unicode.MaxLatin1 && unicode.Is(unicode.So, r):
				c.emit(Word{text[at : at+size], Plain, at, at + size})
				at += size
			default:
				at += size
			}
		}
	}
}

type cutter struct {
	text  string
	yield func(Word) bool
	done  bool
	// last is the part before this one, folded but not stemmed.
	last Word
}

func (c *cutter) emit(w Word) {
	c.done = c.done || !c.yield(w)
}

// word cuts the run of letters and digits at start, and returns its end.
func (c *cutter) word(start int) int {
	end := start
	for end < len(c.text) {
		r, size := utf8.DecodeRuneInString(c.text[end:])
		if !inWord(r) || unspaced(r) {
			break
		}
		end += size
	}
	for _, suffix := range [...]string{"++", "#"} {
		// C, C++ and C# are three things.
		if end-start == 1 && strings.HasPrefix(c.text[end:], suffix) && Edge(c.text, end+len(suffix)) {
			end += len(suffix)
		}
	}
	from := start
	humps := humps(c.text[start:end])
	for _, hump := range humps {
		c.part(from, start+hump)
		from = start + hump
	}
	c.part(from, end)
	if len(humps) > 1 {
		c.emit(Word{stem(Fold(c.text[start:end])), Joint, start, end})
	}
	return end
}

func (c *cutter) part(start, end int) {
	folded := Fold(c.text[start:end])
	if folded == "" {
		return
	}
	kind := Plain
	if fillers[folded] {
		kind = Filler
	}
	c.emit(Word{stem(abbreviated(folded)), kind, start, end})
	if gap := c.text[c.last.End:start]; c.last.Term != "" && len(gap) <= 2 && strings.Trim(gap, joiners) == "" {
		c.emit(Word{joint(c.last.Term, folded), Joint, c.last.Start, end})
	}
	c.last = Word{Term: folded, Start: start, End: end}
}

// abbreviated cuts a commit's hash, whole or shortened, to the seven digits that all its forms share.
func abbreviated(word string) string {
	size := len(word)
	if (7 < size && size <= 12 || size == 40 || size == 64) && strings.Trim(word, "abcdef"+digits) == "" &&
		strings.ContainsAny(word, "abcdef") && strings.ContainsAny(word, digits) {
		return word[:7]
	}
	return word
}

func joint(left, right string) string {
	if isDigit(left[len(left)-1]) && isDigit(right[0]) {
		if strings.TrimRight(left, digits) == "v" {
			left = left[1:] // v1.12 is 1.12.
		}
		// 1.12 is not 11.2.
		return left + "." + right
	}
	return stem(left + right)
}

// JoinsNumbers reports whether a word is a joint in a version, an address, a date or the like.
func (w Word) JoinsNumbers() bool { return w.Kind == Joint && strings.Contains(w.Term, ".") }

// humps gives the offsets at which a camelCase word breaks. A random key has
// capitals too, but gives none: its pieces are too short to be words.
func humps(word string) []int {
	var offsets []int
	from := 0
	for i := 1; i < len(word); i++ {
		afterAcronym := isUpper(word[i-1]) && i+2 < len(word) && isLower(word[i+1]) && isLower(word[i+2])
		if !isUpper(word[i]) || !isLower(word[i-1]) && !afterAcronym {
			continue
		}
		if i-from < 2 || len(word)-i < 2 {
			return nil
		}
		offsets = append(offsets, i)
		from = i
	}
	return offsets
}

// glyphs cuts the run of unspaced script at start, and returns its end.
func (c *cutter) glyphs(start int) int {
	var last Word
	for start < len(c.text) {
		r, size := utf8.DecodeRuneInString(c.text[start:])
		if !unspaced(r) {
			break
		}
		end := start + size
		for end < len(c.text) {
			r, size := utf8.DecodeRuneInString(c.text[end:])
			if !unicode.IsMark(r) && r != 'ﾞ' && r != 'ﾟ' {
				break
			}
			end += size
		}
		glyph := Word{Fold(c.text[start:end]), Glyph, start, end}
		c.emit(glyph)
		if last.Term != "" {
			c.emit(Word{last.Term + glyph.Term, Pair, last.Start, end})
		}
		last, start = glyph, end
	}
	return start
}

// Edge reports whether a word may begin or end at this offset of text.
func Edge(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return !inWord(before) || !inWord(after) || unspaced(before) || unspaced(after)
}

// Runs yields the letters and digits between one Edge and the next. So a text that has a phrase between two edges has
// the phrase's runs in a row.
func Runs(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, open, alone := 0, false, false
		for at, r := range text {
			inside, single := inWord(r), unspaced(r)
			if open && (!inside || single || alone) {
				if !yield(text[start:at]) {
					return
				}
				open = false
			}
			if inside && !open {
				start, open, alone = at, true, single
			}
		}
		if open {
			yield(text[start:])
		}
	}
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxLatin1 && unicode.IsMark(r)
}

// unspaced covers Korean too, whose particles are written onto their words.
func unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.IsLetter(r) && (r == 'ー' || r == 'ｰ' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
