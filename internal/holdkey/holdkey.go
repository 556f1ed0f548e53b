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

// Max is how many keys one status can hold.
const Max = 20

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
	pattern, err := glob.Clean(pattern)
	return glob.KeyPrefix + pattern, err
}

// Key is a parsed hold key. It has a name, a file pattern, or both if it is a plain key that looks like a path.
type Key struct{ name, pattern string }

// Parse reads a key that Clean has checked.
func Parse(key string) Key {
	if strings.HasPrefix(key, glob.KeyPrefix) {
		return Key{pattern: glob.PatternOfKey(key)}
	}
	return Key{name: canonical(key), pattern: glob.PatternOfKey(key)}
}

// Contains reports whether a key is among others, in any of its spellings.
func Contains(keys []string, key string) bool {
	parsed := Parse(key)
	return slices.ContainsFunc(keys, func(other string) bool { return Parse(other) == parsed })
}

// Conflicts reports whether hands of these projects cannot hold the two keys at once. Names are board-wide. Paths are
// relative to a repository, so those of two different projects never conflict.
func (k Key) Conflicts(project string, other Key, otherProject string) bool {
	if k.name != "" && k.name == other.name {
		return true
	}
	oneRepository := project == "" || otherProject == "" || project == otherProject
	return oneRepository && k.pattern != "" && other.pattern != "" && glob.Conflict(k.pattern, other.pattern)
}

// canonical drops a key's case, separators and leading zeros: "Migration 002" gives "migration2".
// Two numbers stay apart, so 1-23 is not 12-3.
func canonical(key string) string {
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
