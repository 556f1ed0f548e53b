package glob

import (
	"path"
	"strings"
)

// Pattern is a cleaned pattern, parsed for comparison with many others. The zero value matches nothing.
type Pattern struct {
	text string
	// prefix is the text before its first wildcard, with which every match begins.
	prefix string
	names  []segment
	// below matches what is under a pattern that has no wildcard and may be a directory.
	below []segment
	// file is set for a pattern that has no wildcard and looks like a file's name.
	file bool
}

// Compile parses a cleaned pattern.
func Compile(pattern string) Pattern {
	if pattern == "" {
		return Pattern{}
	}
	p := Pattern{text: pattern, prefix: pattern, names: parse(pattern)}
	if i := strings.IndexAny(pattern, "*?"); i >= 0 {
		p.prefix = pattern[:i]
	}
	if literal(pattern) {
		name := path.Base(pattern)
		p.file = extension().MatchString(name) || bareFile().MatchString(name)
		if !p.file {
			p.below = parse(pattern + "/")
		}
	}
	return p
}

// Matcher compares patterns, and counts the characters and names that it has compared. One pair can take the product
// of their lengths, so a caller with many pairs watches Steps.
type Matcher struct{ Steps int }

// Conflict reports whether holds on two patterns could cover the same file.
func (m *Matcher) Conflict(a, b *Pattern) bool {
	n := min(len(a.prefix), len(b.prefix))
	if a.text == "" || b.text == "" || a.prefix[:n] != b.prefix[:n] {
		return false
	}
	return m.pathsIntersect(a.names, b.names) || m.matchesUnder(a, b) || m.matchesUnder(b, a)
}

// matchesUnder reports whether dir may be a directory, and p matches something under it. The board cannot see the
// file system, so a name that looks like a file counts as a directory only if p uses it as one. Thus
// src/README.md does not conflict with src/**/*.go.
func (m *Matcher) matchesUnder(dir, p *Pattern) bool {
	if dir.file {
		rest, inside := strings.CutPrefix(p.text, dir.text)
		return inside && strings.HasPrefix(rest, "/")
	}
	return dir.below != nil && m.pathsIntersect(dir.below, p.names)
}

func (m *Matcher) pathsIntersect(a, b []segment) bool {
	return intersect(a, b, isDirectories, m.namesIntersect)
}

func (m *Matcher) namesIntersect(a, b segment) bool {
	m.Steps++
	return intersect(a, b,
		func(r rune) bool { return r == anyCharacters },
		func(x, y rune) bool {
			m.Steps++
			return x == y || x == anyCharacter || y == anyCharacter
		})
}
