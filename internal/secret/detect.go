package secret

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Masked is the text that replaces a credential.
const Masked = "[redacted]"

// Detect reports whether text holds something that looks like a credential,
// and names its kind ("a GitHub token") without repeating it.
func Detect(text string) (what string, found bool) {
	what, _, _ = find(text)
	return what, what != ""
}

// Is reports whether the whole of a text is one credential, or a URL that is one.
func Is(text string) bool {
	what, before, after := find(text)
	if what == queryPassword {
		scheme, _, _ := strings.Cut(before, "://")
		return schemeOnly().MatchString(scheme) && !strings.ContainsFunc(text, unicode.IsSpace)
	}
	if what == urlPassword {
		return schemeOnly().MatchString(before) && !strings.ContainsFunc(after, unicode.IsSpace)
	}
	return what != "" && (before == "" || before == "https://") && after == ""
}

var schemeOnly = lazyRegexp(`^[A-Za-z][\w+.:-]*$`)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Mask replaces everything that [Detect] would find with [Masked].
func Mask(text string) string {
	var out strings.Builder
	for {
		what, before, after := find(text)
		out.WriteString(before)
		if what == "" {
			return out.String()
		}
		out.WriteString(Masked)
		text = after
	}
}

type format struct {
	description string
	prefix      string
	// rest is compiled only once some text has the prefix, which most never does.
	rest func() *regexp.Regexp
}

func newFormat(what, prefix, rest string) format {
	return format{what, prefix, lazyRegexp(`^(?:` + rest + `)`)}
}

var byInitial = func() (index [256][]format) {
	for _, f := range formats {
		index[f.prefix[0]] = append(index[f.prefix[0]], f)
	}
	return index
}()

// find cuts text around its first credential, in one pass. With none, before is the whole text.
func find(text string) (what, before, after string) {
	for i := 0; i < len(text); i++ {
		for _, f := range byInitial[text[i]] {
			rest, ok := strings.CutPrefix(text[i:], f.prefix)
			if !ok || alphanumeric(text[i]) && midWord(text[:i]) {
				continue
			}
			match := f.rest().FindString(rest)
			if match == "" {
				continue
			}
			if !f.isPlaceholder(match) {
				if f.description == queryPassword { // The rest of the URL is no secret.
					i += len(f.prefix) + len(match) - len(lastValue(match))
				}
				return f.description, text[:i], rest[len(match):]
			}
			// Skip the placeholder to keep the scan linear. A private key or URL match may
			// contain a real key, so rescan it.
			if f.description != privateKey && f.prefix != "://" {
				i += len(match)
			}
			break
		}
	}
	return "", text, ""
}

// midWord reports whether what follows before would continue a word, as "ab_" does in "tab_".
// The end of an escape (\n, \u003d, %20) is no word, though it is a letter or a digit.
func midWord(before string) bool {
	back := func(n int, mark string) bool {
		return len(before) >= n && strings.HasPrefix(before[len(before)-n:], mark)
	}
	return before != "" && alphanumeric(before[len(before)-1]) && !back(2, `\`) && !back(3, "%") && !back(6, `\u`)
}

func alphanumeric(b byte) bool { return strings.IndexByte(alphabet, b) >= 0 }
