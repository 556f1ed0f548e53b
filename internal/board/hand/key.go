package hand

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"aboard/internal/fault"
	"aboard/internal/glob"
)

// MaxKeys is how many keys one line can hold.
const MaxKeys = 20

// Keys checks the keys that a hand asks for, and drops repeats.
func Keys(asked []string) ([]string, error) {
	var keys []string
	for _, input := range asked {
		key, err := Line("A key in holds", input)
		if err != nil {
			return nil, err
		}
		if key == "" {
			return nil, fault.New(fault.Invalid,
				"A key in holds is empty. Name what you are taking, such as migration-028 or path:src/**.")
		}
		if n := len(glob.KeyPrefix); len(key) >= n && strings.EqualFold(key[:n], glob.KeyPrefix) {
			if key, err = PathKey(key[n:]); err != nil {
				return nil, err
			}
		}
		if !HasKey(keys, key) {
			keys = append(keys, key)
		}
		if len(keys) > MaxKeys {
			return nil, fault.New(fault.Invalid,
				"holds has more than the limit of %d keys. Hold a directory or a glob instead of each file.", MaxKeys)
		}
	}
	return keys, nil
}

// PathKey returns the key that holds the files of a pattern.
func PathKey(pattern string) (string, error) {
	pattern, err := glob.Clean(pattern)
	return glob.KeyPrefix + pattern, err
}

// Key is what a hold's key stands for: a name, files, or both if it is a plain key that spells a path.
type Key struct{ name, pattern string }

// ParseKey reads a key that Keys has checked.
func ParseKey(key string) Key {
	if strings.HasPrefix(key, glob.KeyPrefix) {
		return Key{pattern: glob.OfKey(key)}
	}
	return Key{name: canonical(key), pattern: glob.OfKey(key)}
}

// HasKey reports whether a key is among others, in any of its spellings.
func HasKey(keys []string, key string) bool {
	parsed := ParseKey(key)
	return slices.ContainsFunc(keys, func(other string) bool { return ParseKey(other) == parsed })
}

// Conflicts reports whether hands of these projects cannot have the two keys at once. Names are
// board-wide. Paths are relative to a repository, so those of two different projects never meet.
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
		return unicode.IsSpace(r) || unicode.In(r, unicode.Pd, unicode.Pc, unicode.Cf) || strings.ContainsRune(`./\:#,`, r)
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
