package glob

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// KeyPrefix begins a hold's key that names files.
const KeyPrefix = "path:"

// otherPrefixes are what models write in the place of path.
var otherPrefixes = []string{"file", "files", "dir", "directory", "folder", "paths", "glob"}

var (
	extension = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^.]\.[A-Za-z]\w*$`) })
	// bareFile matches the usual names of files that have no extension: Makefile, LICENSE, .gitignore, .env.
	bareFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([A-Z]\w*file|[A-Z]{6,}|\.\w*(rc|ignore|attributes|config|env))$`)
	})
)

// PatternOfKey returns the cleaned pattern of the files that a hold's key stands for, or "" if there are none.
// A key without KeyPrefix counts if it spells a path: it has no space, and a slash or a file's extension.
// So does one with a prefix such as "file:".
func PatternOfKey(key string) string {
	pattern, prefixed := strings.CutPrefix(key, KeyPrefix)
	if prefixed {
		return pattern
	}
	if kind, rest, ok := strings.Cut(key, ":"); ok && slices.Contains(otherPrefixes, strings.ToLower(kind)) {
		pattern, _ = Clean(rest)
		return pattern
	}
	pathLike := strings.ContainsAny(key, `/\`) || extension().MatchString(key)
	if !pathLike || strings.ContainsFunc(key, unicode.IsSpace) {
		return ""
	}
	pattern, _ = Clean(key) // An invalid path matches no files.
	return pattern
}

// KeyCovers reports whether a hold's key covers a file. A path with no wildcard covers what is under it.
func KeyCovers(key, file string) bool {
	pattern := PatternOfKey(key)
	return pattern != "" && (Covers(pattern, file) || literal(pattern) && Covers(pattern+"/", file))
}

func literal(pattern string) bool {
	return !strings.ContainsAny(pattern, "*?") && !strings.HasSuffix(pattern, "/")
}
