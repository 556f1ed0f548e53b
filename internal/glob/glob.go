// Package glob compares the path patterns that hands hold. Normalize a pattern with [Clean], then compare it with
// another pattern ([Matcher]) or with a file ([KeyCovers]). Matching never backtracks or reads the file system.
//
// A pattern is relative to a repository's root, and is case-sensitive. "?" is one character and "*" any run of them
// within a name; "**" is any number of directories. A final "/" or "/**" covers everything under a directory. Brackets
// are ordinary characters, since file names such as [id].tsx have them.
package glob

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"aboard/internal/fault"
)

var (
	rooted       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(/|~/|[A-Za-z]:/)`) })
	alternatives = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]*,[^{}]*\}`) })
)

// Clean returns a pattern's canonical form: forward slashes, no "./", no outer spaces. It rejects a pattern that would
// not match what its author intended.
func Clean(pattern string) (string, error) {
	pattern = strings.ReplaceAll(norm.NFC.String(strings.TrimSpace(pattern)), `\`, "/")
	cleaned := path.Clean(pattern)
	switch {
	case pattern == "":
		return "", fault.New(fault.Invalid, "A path hold needs a path, such as path:src/auth/.")
	case strings.ContainsFunc(pattern, unicode.IsControl):
		return "", fault.New(fault.Invalid, "A path is one line, with no control characters.")
	case rooted().MatchString(cleaned), strings.HasPrefix(cleaned+"/", "../"):
		return "", fault.New(fault.Invalid,
			"A path is relative to the repository's root and stays inside it, such as path:src/auth/.")
	case slices.Contains(strings.Split(pattern, "/"), "..") && strings.ContainsAny(pattern, "*?"):
		return "", fault.New(fault.Invalid,
			"A path with wildcards cannot have .. in it. Write it from the repository's root.")
	case alternatives().MatchString(cleaned):
		return "", fault.New(fault.Invalid,
			"A path takes *, ? and **, but not {a,b}. Hold each alternative as a key of its own.")
	case cleaned == ".":
		return "**", nil
	case strings.HasSuffix(pattern, "/"), strings.HasSuffix(pattern, "/."):
		cleaned += "/"
	}
	if cleaned != strings.TrimSpace(cleaned) {
		return Clean(cleaned) // dropping "./" exposed a space
	}
	return cleaned, nil
}

// Covers reports whether a cleaned pattern matches a file's path, in which * and ? stand for themselves.
func Covers(pattern, file string) bool {
	var names []segment
	for part := range strings.SplitSeq(path.Clean(norm.NFC.String(file)), "/") {
		names = append(names, segment(part))
	}
	return new(Matcher).pathsIntersect(parse(pattern), names)
}

// A segment is one element of a path: characters and the wildcards below.
type segment []rune

const (
	anyCharacter rune = -1 - iota
	anyCharacters
	anyDirectories
)

func parse(pattern string) []segment {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	var names []segment
	for part := range strings.SplitSeq(pattern, "/") {
		// Treat **.go as **/*.go.
		if strings.HasPrefix(part, "**") {
			names = append(names, segment{anyDirectories})
		}
		if part != "**" {
			names = append(names, parseSegment(part))
		}
	}
	// A trailing ** matches at least one segment, so it does not match the directory itself.
	if isDirectories(names[len(names)-1]) {
		names = append(names, segment{anyCharacters})
	}
	return names
}

func parseSegment(part string) segment {
	parsed := segment(part)
	for i, r := range parsed {
		switch r {
		case '?':
			parsed[i] = anyCharacter
		case '*':
			parsed[i] = anyCharacters
		}
	}
	return parsed
}

func isDirectories(n segment) bool { return len(n) == 1 && n[0] == anyDirectories }
