package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aboard/internal/glob"
)

// Keys is Key for each of a status's keys. Nil stays nil.
func (r Repo) Keys(dir string, typed []string) ([]string, error) {
	keys := slices.Clone(typed)
	for i, key := range typed {
		var err error
		if keys[i], err = r.Key(dir, key); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// Key spells a hold's key for the board, where paths start at the repository's root. It was typed in dir,
// which is in this checkout.
//
// An absolute path, or one that starts with ./ or ../, says where it is. Any other is read from dir
// or from the root, whichever has more of it on disk. A key that is no path in the checkout stays as it is.
func (r Repo) Key(dir, key string) (string, error) {
	typed := strings.TrimSpace(key)
	marked := strings.HasPrefix(strings.ToLower(typed), glob.KeyPrefix)
	if marked {
		typed = strings.TrimSpace(typed[len(glob.KeyPrefix):])
	}
	typed = strings.ReplaceAll(typed, `\`, "/")
	file, err := r.locate(Real(dir), typed, marked)
	if file == "" {
		return key, err
	}
	path, inside := r.Relative(file)
	switch {
	case Real(file) == r.Root:
		return glob.KeyPrefix + "**", nil
	case !inside:
		return key, nil
	case strings.HasSuffix(typed, "/"):
		path += "/"
	}
	return glob.KeyPrefix + path, nil
}

// locate gives the absolute path that was meant, or "" if the key is right as it is.
func (r Repo) locate(dir, typed string, marked bool) (string, error) {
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
	here, atRoot := partsOnDisk(dir, typed), partsOnDisk(r.Root, typed)
	switch {
	case here > atRoot && (marked || glob.OfKey(typed) != ""), marked && atRoot == 0:
		return filepath.Join(dir, typed), nil
	case here == atRoot && marked:
		up, _ := filepath.Rel(dir, r.Root)
		return "", fmt.Errorf("path:%s could be in this folder or at the repository's root; write path:./%[1]s or path:%s/%[1]s",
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
