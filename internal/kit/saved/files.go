// Package saved stores what the client commands keep between runs: credentials in the user's config directory, and
// disposable state in the state directory.
//
// Use [Credential] for credentials, and [StateFile] with [LoadState] and [Update] for state. Files are readable only by
// the user, are replaced atomically, and are guarded by a file lock, so concurrent processes are safe.
package saved

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// A server forgets a hand after a week, so state older than stateTTL is useless.
const stateTTL = 8 * 24 * time.Hour

// Hash returns a short hash of its arguments, which is safe as a file name and does not reveal them.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// StateDir is where state of one kind is kept.
func StateDir(kind string) string { return filepath.Join(xdg.StateHome, "aboard", kind) }

// StateFile is where one piece of state is kept.
func StateFile(kind, name string) string { return filepath.Join(StateDir(kind), name+".json") }

// lockFile guards every file in its directory. Readers take it too, because Windows cannot replace an open file.
func lockFile(path string) string { return filepath.Join(filepath.Dir(path), "lock") }

// Read decodes a file, and reports false if there is none.
func Read(path string, into any) (bool, error) {
	lock := flock.New(lockFile(path), flock.SetFlag(os.O_RDONLY))
	_ = lock.RLock() // There is no lock file until something is written.
	defer lock.Close()
	return read(path, into)
}

func read(path string, into any) (bool, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return false, fmt.Errorf("%s is damaged; delete it: %w", path, err)
	}
	return true, nil
}

// Write atomically replaces a file with value as JSON.
func Write(path string, value any) error {
	return withLock(path, func() error { return write(path, value) })
}

func withLock(path string, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(lockFile(path))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

func write(path string, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(append(content, '\n'))); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}

// LoadState reads a state file. It returns the zero value if the file is missing or damaged.
func LoadState[T any](path string) T { return loadStateWith[T](Read, path) }

// LoadStateLocked is LoadState for use inside an Update of the same kind of state, which already holds the lock.
func LoadStateLocked[T any](path string) T { return loadStateWith[T](read, path) }

func loadStateWith[T any](read func(string, any) (bool, error), path string) T {
	var state, fresh T
	if _, err := read(path, &state); err != nil {
		return fresh
	}
	return state
}

// Update does a read-modify-write of a state file under an exclusive lock. It writes only if the value changed.
func Update[T any](path string, change func(*T)) error {
	return withLock(path, func() error {
		state := LoadStateLocked[T](path)
		before, err := json.Marshal(state)
		if err != nil {
			return err
		}
		change(&state)
		after, err := json.Marshal(state)
		if err != nil || bytes.Equal(before, after) {
			return err
		}
		return write(path, state)
	})
}

// DeleteIf deletes a state file if its content meets a condition, which is checked under the lock.
func DeleteIf[T any](path string, condition func(*T) bool) {
	_ = withLock(path, func() error {
		if !condition(new(LoadStateLocked[T](path))) {
			return nil
		}
		return os.Remove(path)
	})
}

// StateFiles lists the state of one kind.
func StateFiles(kind string) []string { return jsonFiles(StateDir(kind)) }

func jsonFiles(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// Sweep deletes the state files of one kind that are older than stateTTL and not in use.
func Sweep(kind string, inUse func(file string) bool) {
	for _, path := range StateFiles(kind) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > stateTTL && !inUse(path) {
			_ = os.Remove(path)
		}
	}
}
