package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Unicode gives these letters no decomposition, yet people type them without their strokes.
var unstroked = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe")

// Fold drops the differences of case, accent and width.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	bare := strings.Map(func(r rune) rune {
		// Other marks, such as those of kana and Devanagari, make a different word.
		if '\u0300' <= r && r <= '\u036f' || unicode.Is(unicode.Variation_Selector, r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(s)))
	return unstroked.Replace(norm.NFC.String(bare))
}
