// Package holdkey checks the keys that hands hold, and says when two are the same or overlap.
package holdkey

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"aboard/internal/fault"
	"aboard/internal/glob"
	"aboard/internal/input"
)

const (
	// Max is how many keys one status can hold.
	Max = 20
	// MaxPath is the longest path that can be asked about, in bytes, as on Linux.
	MaxPath = 4096
	// maxSteps is one request's budget: some 20 ms, and enough for 50 paths against 5,000 globs that begin with **.
	maxSteps = 4_000_000
)

// Clean checks the keys that a hand asks for, and drops repeats.
func Clean(asked []string) ([]string, error) {
	var keys []string
	for _, text := range asked {
		key, err := input.Line("A key in holds", text)
		if err != nil {
			return nil, err
		}
		if key == "" {
			return nil, fault.New(fault.Invalid,
				"A key in holds is empty. Name what you are taking, such as migration-028 or path:src/**.")
		}
		if n := len(glob.KeyPrefix); len(key) >= n && strings.EqualFold(key[:n], glob.KeyPrefix) {
			key, err = ForPath(key[n:])
			if err != nil {
				return nil, err
			}
		}
		if !Contains(keys, key) {
			keys = append(keys, key)
		}
		if len(keys) > Max {
			return nil, fault.New(fault.Invalid,
				"holds has more than the limit of %d keys. Hold a directory or a glob instead of each file.", Max)
		}
	}
	return keys, nil
}

// ForPath returns the key that holds the files of a pattern.
func ForPath(pattern string) (string, error) {
	if len(pattern) > MaxPath {
		return "", fault.New(fault.Invalid, "A path has %d bytes, and the limit is %d.", len(pattern), MaxPath)
	}
	pattern, err := glob.Clean(pattern)
	return glob.KeyPrefix + pattern, err
}

// meaning is a key's name, its file pattern, or both if it is a plain key that looks like a path.
type meaning struct{ name, pattern string }

func meaningOf(key string) meaning {
	if strings.HasPrefix(key, glob.KeyPrefix) {
		return meaning{pattern: glob.PatternOfKey(key)}
	}
	return meaning{name: Canonical(key), pattern: glob.PatternOfKey(key)}
}

// Same reports whether two keys are spellings of one.
func Same(a, b string) bool { return meaningOf(a) == meaningOf(b) }

// Contains reports whether a key is among others, in any of its spellings.
func Contains(keys []string, key string) bool {
	wanted := meaningOf(key)
	return slices.ContainsFunc(keys, func(other string) bool { return meaningOf(other) == wanted })
}

// Key is a key that is parsed for comparison with many others.
type Key struct {
	name  string
	files glob.Pattern
}

// Parse reads a key that Clean has checked.
func Parse(key string) Key {
	m := meaningOf(key)
	return Key{m.name, glob.Compile(m.pattern)}
}

// Comparer compares the keys of one request with those that are held, within a budget.
type Comparer struct {
	// Project is that of the hand that asks.
	Project string
	matcher glob.Matcher
}

// Conflicts reports whether a key cannot be taken while a hand of some project has another. Names are board-wide. Paths
// are relative to a repository, so those of two different projects never conflict. Once Err is set it reports false.
func (c *Comparer) Conflicts(asked, held *Key, project string) bool {
	if asked.name != "" && asked.name == held.name {
		return true
	}
	oneRepository := c.Project == "" || project == "" || c.Project == project
	return oneRepository && c.matcher.Steps <= maxSteps && c.matcher.Conflict(&asked.files, &held.files)
}

// Err is not nil if the budget has run out, so that a conflict may have been missed.
func (c *Comparer) Err() error {
	if c.matcher.Steps <= maxSteps {
		return nil
	}
	return fault.New(fault.Invalid,
		"Comparing these paths with the globs that are held is too much work. Give fewer or shorter paths at once.")
}

// Canonical drops a key's case, separators and leading zeros: "Migration 002" gives "migration2".
// Two numbers stay apart, so 1-23 is not 12-3.
func Canonical(key string) string {
	separator := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Pd, unicode.Pc, unicode.Cf) ||
			strings.ContainsRune(`./\:#,`, r)
	}
	var out []rune
	for word := range strings.FieldsFuncSeq(strings.ToLower(norm.NFKC.String(key)), separator) {
		runes := []rune(word)
		if len(out) > 0 && unicode.IsDigit(out[len(out)-1]) && unicode.IsDigit(runes[0]) {
			out = append(out, '-')
		}
		for i, r := range runes {
			inNumber := len(out) > 0 && unicode.IsDigit(out[len(out)-1])
			if r != '0' || inNumber || i+1 == len(runes) || !unicode.IsDigit(runes[i+1]) {
				out = append(out, r)
			}
		}
	}
	if out == nil {
		return key
	}
	return string(out)
}
