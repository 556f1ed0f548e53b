// Package binary builds the aboard program and runs it as a child process, for tests and benchmarks.
package binary

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Path returns the program that ABOARD_BIN names, or else builds one, once for the process.
func Path(tb testing.TB) string {
	tb.Helper()
	path, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// Build is [Path] for a caller that is not a Go test.
func Build() (string, error) { return build() }

// The program goes to one place in the checkout, so that a build that is up to date is not linked again.
var build = sync.OnceValues(func() (string, error) {
	if given := os.Getenv("ABOARD_BIN"); given != "" {
		return filepath.Abs(given)
	}
	ctx := context.Background()
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	path := filepath.Join(root, "e2e", "binary", "built", "aboard")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	// Test packages run side by side, and none may start a program that another is still writing.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	// Go reuses a test's result until something that the test has read changes, so it reads the sources' directories.
	for _, sources := range []string{"cmd", "internal"} {
		err := filepath.WalkDir(filepath.Join(root, sources), func(_ string, _ fs.DirEntry, err error) error {
			return err
		})
		if err != nil {
			return "", err
		}
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", path, "./cmd/aboard")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build aboard: %w\n%s", err, out)
	}
	return path, nil
})
