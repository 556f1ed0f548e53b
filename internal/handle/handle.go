// Package handle validates, normalizes and compares the names of actors, channels and hands.
//
// [Actor] and [Channel] parse user input, and their errors always suggest a valid name. [Near] detects likely typos,
// and [Hand] generates a hand's name. All functions are deterministic.
package handle

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"aboard/internal/fault"
)

// The length of a handle, in characters.
const (
	MinLength = 2
	MaxLength = 48
)

// Actor normalizes input to an actor's handle. If it is invalid or reserved, the error suggests a valid one.
func Actor(input string) (string, error) {
	name := FoldActor(input)
	if !Valid(name) {
		return "", invalidName("handle", name, "my-agent", Reserved)
	}
	if Reserved(name) {
		free := Free(name, Reserved)
		return "", fault.New(fault.Invalid, "The handle %q is reserved. Try %q.", name, free).WithSuggestion(free)
	}
	return name, nil
}

// Channel normalizes input to a channel's name. If it is invalid, the error suggests a valid one.
func Channel(input string) (string, error) {
	name := FoldChannel(input)
	if !Valid(name) {
		return "", invalidName("channel name", name, "my-channel", func(string) bool { return false })
	}
	return name, nil
}

func invalidName(what, name, fallback string, taken func(string) bool) error {
	suggestion := fallback
	if slug := Slug(name); slug != "" {
		suggestion = Free(slug, taken)
	}
	if IsID(name) {
		return fault.New(fault.Invalid, "A %s cannot be shaped like an id. Try %q.", what, suggestion).
			WithSuggestion(suggestion)
	}
	return fault.New(fault.Invalid,
		"A %s is %d to %d characters: words of a-z and 0-9, joined by single dashes. Try %q.",
		what, MinLength, MaxLength, suggestion).WithSuggestion(suggestion)
}

// FoldActor drops outer spaces and a leading @, and lowers the case. It does not validate.
func FoldActor(s string) string { return fold(s, "@") }

// FoldChannel drops outer spaces and a leading #, and lowers the case. It does not validate.
func FoldChannel(s string) string { return fold(s, "#") }

func fold(s, sigil string) string {
	// Format characters are the byte order marks and zero-width spaces that come with pasted text.
	s = strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	return strings.ToLower(strings.TrimPrefix(s, sigil))
}

// Valid reports whether s, as it stands, is a well-formed handle.
func Valid(s string) bool {
	if len(s) < MinLength || len(s) > MaxLength || IsID(s) {
		return false
	}
	for word := range strings.SplitSeq(s, "-") {
		if word == "" || strings.ContainsFunc(word, disallowed) {
			return false
		}
	}
	return true
}

func disallowed(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }

// IsID reports whether s is shaped like a UUID, in either case.
func IsID(s string) bool {
	const shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	if len(s) != len(shape) {
		return false
	}
	for i := range len(shape) {
		allowed := "0123456789abcdefABCDEF"
		if shape[i] == '-' {
			allowed = "-"
		}
		if strings.IndexByte(allowed, s[i]) < 0 {
			return false
		}
	}
	return true
}

// Slug makes a valid handle out of any text: "My Café_1" gives "my-cafe-1".
// It returns "" if the text has no Latin letter or digit. The result may be [Reserved].
func Slug(s string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s))
	slug := truncate(strings.Join(strings.FieldsFunc(bare, disallowed), "-"), MaxLength)
	if slug != "" && !Valid(slug) {
		return slug + "-1" // it was one character, or shaped like an id
	}
	return slug
}

func truncate(name string, length int) string {
	return strings.TrimRight(name[:min(len(name), length)], "-")
}

// Free returns name if it is not taken, and else the first of name-2, name-3, … that is not.
func Free(name string, taken func(string) bool) string {
	candidate := name
	for n := 2; taken(candidate); n++ {
		suffix := "-" + strconv.Itoa(n)
		candidate = truncate(name, MaxLength-len(suffix)) + suffix
	}
	return candidate
}

// Everyone reports whether the tag s addresses a whole channel.
func Everyone(s string) bool {
	return slices.Contains([]string{"everyone", "all", "todos", "todas", "todes"}, s)
}

// Leads reports whether the tag s addresses the board's leads.
func Leads(s string) bool { return s == "lead" || s == "agent-lead" }

// Reserved reports whether no actor may be called s.
func Reserved(s string) bool { return Everyone(s) || Leads(s) || s == "here" || s == "channel" }
