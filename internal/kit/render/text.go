// Package render formats the board's responses as short plain text, for a terminal or a model.
//
// There is a function for each wire type ([Message], [Tail], [Actor] and so on), and helpers that compose text while
// dropping empty parts ([Lines], [Join], [If]). Text that others wrote is sanitized: it cannot send control sequences
// to the terminal, or pass for a line that aboard printed.
package render

import (
	"fmt"
	"strings"
	"unicode"
)

// Text makes s safe to print. It keeps line breaks and tabs, and shows every
// other control character, and those that reorder text, as U+FFFD.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is Text on a single line.
func Line(s string) string {
	return strings.Join(strings.Fields(Text(s)), " ")
}

// Quote is Text with each line behind a bar, so that none can pass for a heading.
func Quote(s string) string {
	return "  | " + strings.ReplaceAll(strings.TrimRight(Text(s), "\n"), "\n", "\n  | ")
}

// JSON makes encoded JSON safe to print, and leaves its value as it is: the
// characters that an encoder lets through and Text would not are escaped.
func JSON(encoded string) string {
	var safe strings.Builder
	for _, r := range encoded {
		if r >= '\x7f' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
