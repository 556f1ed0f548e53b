package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aboard/internal/glob"
)

// ResolveKeys calls ResolveKey on each key. Nil stays nil.
func (r Repo) ResolveKeys(dir string, typed []string) ([]string, error) {
	keys := slices.Clone(typed)
	for i, key := range typed {
		var err error
		keys[i], err = r.ResolveKey(dir, key)
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// ResolveKey rewrites a hold key that was typed in dir so that its path is relative to the repository's root.
// dir must be inside this checkout.
//
// An absolute path, or one that starts with ./ or ../, is unambiguous. Any other path is resolved against dir or the
// root, whichever has more of its leading components on disk. A key that is not a path in the checkout is unchanged.
func (r Repo) ResolveKey(dir, key string) (string, error) {
	typed := strings.TrimSpace(key)
	prefixed := strings.HasPrefix(strings.ToLower(typed), glob.KeyPrefix)
	if prefixed {
		typed = strings.TrimSpace(typed[len(glob.KeyPrefix):])
	}
	if !prefixed && asksForNumber(typed) {
		return key, nil
	}
	typed = strings.ReplaceAll(typed, `\`, "/")
	file, err := r.locate(RealPath(dir), typed, prefixed)
	if file == "" {
		return key, err
	}
	path, inside := r.Relative(file)
	switch {
	case RealPath(file) == r.Root:
		return glob.KeyPrefix + "**", nil
	case !inside:
		return key, nil
	case strings.HasSuffix(typed, "/"):
		path += "/"
	}
	return glob.KeyPrefix + path, nil
}

// asksForNumber reports whether a key ends in a number and +, which the board replaces with a number.
func asksForNumber(key string) bool {
	key, plus := strings.CutSuffix(key, "+")
	key = strings.TrimSpace(key)
	return plus && strings.TrimRight(key, "0123456789") != key
}

// locate returns the absolute path that was meant, or "" if the key is right as it is.
func (r Repo) locate(dir, typed string, prefixed bool) (string, error) {
	if rest, ok := strings.CutPrefix(typed, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	first, _, _ := strings.Cut(typed, "/")
	switch {
	case filepath.IsAbs(typed):
		return typed, nil
	case dir == r.Root || typed == "" || first == "**":
		return "", nil
	case first == "." || first == "..":
		return filepath.Join(dir, typed), nil
	}
	here := partsOnDisk(dir, typed)
	atRoot := partsOnDisk(r.Root, typed)
	switch {
	case here > atRoot && (prefixed || glob.PatternOfKey(typed) != ""), prefixed && atRoot == 0:
		return filepath.Join(dir, typed), nil
	case here == atRoot && prefixed:
		up, _ := filepath.Rel(dir, r.Root)
		return "", fmt.Errorf("path:%s could be in this folder or at the repository's root; "+
			"write path:./%[1]s or path:%s/%[1]s",
			typed, filepath.ToSlash(up))
	}
	return "", nil
}

// partsOnDisk counts the leading parts of a path that exist under dir.
func partsOnDisk(dir, path string) int {
	count := 0
	for part := range strings.SplitSeq(strings.TrimSuffix(path, "/"), "/") {
		dir = filepath.Join(dir, part)
		if _, err := os.Stat(dir); err != nil {
			break
		}
		count++
	}
	return count
}
