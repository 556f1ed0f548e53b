package markup

import (
	"html/template"
	"slices"
	"strings"
)

// The classes of highlighted code, by the short names that Pygments style sheets use.
const (
	classKeyword = "k"
	classString  = "s"
	classComment = "c"
	classNumber  = "m"
	classKey     = "nt"
	classAdded   = "gi"
	classRemoved = "gd"
	classHunk    = "gu"
)

// highlight returns code as HTML, with spans if the language is a known one.
//
// It is one pass over the code with a small table of languages. Chroma would
// know more of them, but it loads them all as the program starts, which takes
// longer than the rest of `aboard hook` does, and that runs after every tool call.
func highlight(code, name string) string {
	var out strings.Builder
	write := func(class, token string) {
		token = template.HTMLEscapeString(token)
		if class != "" {
			token = `<span class="` + class + `">` + token + "</span>"
		}
		out.WriteString(token)
	}
	name = strings.ToLower(name)
	switch lang, known := languageNamed(name); {
	case name == "diff" || name == "patch":
		for line := range strings.Lines(code) {
			write(diffClass(line), line)
		}
	case known:
		for at := 0; at < len(code); {
			class, length := lang.token(code[:at], code[at:])
			write(class, code[at:at+length])
			at += length
		}
	default:
		write("", code)
	}
	return out.String()
}

func diffClass(line string) string {
	switch {
	case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return classHunk
	case line[0] == '+':
		return classAdded
	case line[0] == '-':
		return classRemoved
	}
	return ""
}

// token reads the token that code begins with.
func (l language) token(before, code string) (class string, length int) {
	// A # inside a word, as in a URL or in $#, opens no comment.
	spaced := before == "" || strings.ContainsAny(before[len(before)-1:], " \t\n")
	if l.comment != "" && strings.HasPrefix(code, l.comment) && (spaced || l.comment != "#") {
		line, _, _ := strings.Cut(code, "\n")
		return classComment, len(line)
	}
	if l.blockComments && strings.HasPrefix(code, "/*") {
		return classComment, lengthThrough(code, 2, "*/")
	}
	for _, quote := range l.longQuotes {
		if strings.HasPrefix(code, quote) {
			return classString, lengthThrough(code, len(quote), quote)
		}
	}
	class = classString
	length = l.quoted(code)
	if length == 0 {
		class, length = l.word(code)
	}
	follows := func(mark string) bool { return strings.HasPrefix(code[length:], mark) }
	if length > 0 && slices.ContainsFunc(l.assign, follows) {
		class = classKey
	}
	return class, max(length, 1)
}

// lengthThrough returns the length of code up to and including end, which is looked for from an offset on.
func lengthThrough(code string, from int, end string) int {
	if i := strings.Index(code[from:], end); i >= 0 {
		return from + i + len(end)
	}
	return len(code)
}

// quoted returns the length of the string that code begins with, or 0 if none closes on this line.
func (l language) quoted(code string) int {
	if !strings.Contains(l.quotes, code[:1]) {
		return 0
	}
	for i := 1; i < len(code) && code[i] != '\n'; i++ {
		switch code[i] {
		case '\\':
			i++
		case code[0]:
			return i + 1
		}
	}
	return 0
}

func (l language) word(code string) (class string, length int) {
	number := '0' <= code[0] && code[0] <= '9'
	length = len(code) - len(strings.TrimLeftFunc(code, func(r rune) bool {
		return alphanumeric(r) || r == '_' || number && r == '.' || strings.ContainsRune(l.wordMarks, r)
	}))
	word := code[:length]
	if l.anyCase {
		word = strings.ToLower(word)
	}
	switch {
	case number:
		return classNumber, length
	case slices.Contains(l.keywords, word):
		return classKeyword, length
	}
	return "", length
}
