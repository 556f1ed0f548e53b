package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
)

const (
	// marker ends every line that the guard adds to a file.
	marker  = "# aboard guard"
	shebang = "#!/bin/sh\n"
	// guardCommand finds aboard on PATH or else through programKey. It allows the commit if there is none.
	guardCommand = `aboard=$(command -v aboard || command -v "$(git config ` + programKey + `)" || true); ` +
		`if [ -n "$aboard" ]; then "$aboard" guard || exit 1; fi`
	guardLine = guardCommand + " " + marker + "\n"
	// A hook that is not a shell script is renamed with this suffix, and the new hook runs it.
	movedSuffix  = ".before-aboard"
	runMovedLine = `if [ -x "$0` + movedSuffix + `" ]; then exec "$0` + movedSuffix + `" "$@"; fi ` + marker + "\n"
)

// addToScript inserts the guard at the start of a hook. readBySh means that the hook is passed
// to sh, and so needs no #! line.
func addToScript(path string, readBySh bool) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return write(path, shebang+guardLine)
	}
	if err != nil {
		return err
	}
	// Edit a script in place if possible, since hook managers dispatch on their own file name.
	content := read(path)
	first := regexp.MustCompile(`^#!.*[/ ](ba|da|z)?sh( .*)?\n`).FindString(content)
	if info.Mode().IsRegular() && (readBySh || (first != "" && executable(info))) {
		return atomic.WriteFile(path, strings.NewReader(first+guardLine+content[len(first):]))
	}
	if _, err := os.Lstat(path + movedSuffix); err == nil {
		return fmt.Errorf("%s is in the way; delete it, or merge it into %s", path+movedSuffix, path)
	}
	if err := os.Rename(path, path+movedSuffix); err != nil {
		return err
	}
	return write(path, shebang+guardLine+runMovedLine)
}

func read(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// executable reports whether the owner may execute a file. It is always true on Windows, which has no such bit.
func executable(info fs.FileInfo) bool { return info.Mode()&0o100 != 0 || filepath.Separator == '\\' }

func write(path, script string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(script), 0o755) //nolint:gosec // Git runs only a hook that is executable.
}

// remove takes the guard's lines out of a file, and deletes one that had nothing else.
func remove(path string) error {
	content := read(path)
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(content)), func(l string) bool {
		return strings.HasSuffix(strings.TrimSpace(l), marker)
	})
	rest := strings.Join(lines, "")
	chained := strings.Contains(content, runMovedLine)
	switch {
	case rest == content:
		return nil
	case rest != shebang && chained:
		return fmt.Errorf("%s has been edited since it took the place of %s; merge the two by hand",
			path, path+movedSuffix)
	case rest != shebang && rest != "":
		return atomic.WriteFile(path, strings.NewReader(rest))
	case chained:
		return os.Rename(path+movedSuffix, path)
	}
	return os.Remove(path)
}
