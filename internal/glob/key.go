package glob

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// KeyPrefix begins a hold's key that names files.
const KeyPrefix = "path:"

var (
	extension = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^.]\.[A-Za-z]\w*$`) })
	// bareFile matches the usual names of files that have no extension: Makefile, LICENSE, .gitignore, .env.
	bareFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([A-Z]\w*file|[A-Z]{6,}|\.\w*(rc|ignore|attributes|config|env))$`)
	})
)

// PatternOfKey returns the cleaned pattern of the files that a hold's key stands for, or "" if there are none.
// A key without KeyPrefix counts if it spells a path: it has no space, and a slash or a file's extension.
func PatternOfKey(key string) string {
	pattern, prefixed := strings.CutPrefix(key, KeyPrefix)
	if prefixed {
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

// Conflict reports whether holds on two cleaned patterns could cover the same file.
func Conflict(a, b string) bool { return Overlap(a, b) || matchesUnder(a, b) || matchesUnder(b, a) }

// matchesUnder reports whether dir may be a directory, and pattern matches something under it. The board cannot see the
// file system, so a name that looks like a file counts as a directory only if pattern uses it as one. Thus
// src/README.md does not conflict with src/**/*.go.
func matchesUnder(dir, pattern string) bool {
	if !literal(dir) {
		return false
	}
	if name := path.Base(dir); extension().MatchString(name) || bareFile().MatchString(name) {
		return strings.HasPrefix(pattern, dir+"/")
	}
	return Overlap(dir+"/", pattern)
}

func literal(pattern string) bool {
	return !strings.ContainsAny(pattern, "*?") && !strings.HasSuffix(pattern, "/")
}
