package markup

import (
	"strings"
	"unicode"
)

// Preview returns the start of a body as one line of at most n characters, the
// last of them "…" if it was cut. Markdown marks are kept, as models read them well.
func Preview(body string, n int) string {
	if n <= 0 {
		return ""
	}
	line := make([]rune, 0, min(len(body), n)+1)
	for word := range strings.FieldsFuncSeq(body, blank) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		line = append(line, []rune(word)...)
		if len(line) > n {
			return strings.TrimSuffix(string(line[:n-1]), " ") + "…"
		}
	}
	return string(line)
}

func blank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' }
