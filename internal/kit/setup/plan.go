package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
)

// What a change does to its file.
const (
	Create = "create"
	Update = "update"
	Delete = "delete"
	Keep   = "keep"
)

// Change is what setup does to one file.
type Change struct {
	// Path is relative to the checkout.
	Path    string `json:"path"`
	Action  string `json:"action"`
	Content string `json:"holds"`

	// file is the absolute path, and dir the folder that was set up.
	file, dir     string
	before, after string
	// firstEdit is set if the file has no aboard entries yet.
	firstEdit bool
}

// Plan computes every change without writing any, so that one bad file leaves them all untouched.
func (s Setup) Plan() ([]Change, error) {
	var paths []string
	contents := map[string][]string{}
	for _, file := range s.files() {
		if !slices.Contains(paths, file.Path) {
			paths = append(paths, file.Path)
		}
		if file.Content != "" {
			contents[file.Path] = append(contents[file.Path], file.Content)
		}
	}
	changes := make([]Change, len(paths))
	for i, path := range paths {
		shown, _ := filepath.Rel(repo.Find(s.Dir).Root, filepath.Join(repo.RealPath(s.Dir), path))
		changes[i] = Change{Path: filepath.ToSlash(shown), Content: strings.Join(contents[path], " and ")}
		if err := s.plan(path, &changes[i]); err != nil {
			return nil, fmt.Errorf("%s cannot be edited: %w", changes[i].Path, err)
		}
	}
	return changes, nil
}

func (s Setup) plan(path string, c *Change) error {
	c.file = s.path(path)
	c.dir = s.Dir
	before, exists, err := read(c.file)
	if err != nil {
		return err
	}
	c.before = before
	c.after, err = s.edit(path, before)
	if err != nil {
		return err
	}
	removal := s
	removal.Remove = true
	cleared, _ := removal.editAlone(path, before)
	c.firstEdit = !s.Remove && cleared == before && !strings.Contains(before, adapter.GeneratedMarker)
	original := saved.LoadState[*string](c.originalFile(before))
	c.Action = Update
	switch {
	case c.after == before:
		c.Action = Keep
	case !exists:
		c.Action = Create
	case s.Remove && original != nil && c.after == cleared:
		c.after = *original
	case c.after == "" && !s.linked(path):
		c.Action = Delete
	case c.after == "" && strings.Contains(filepath.Ext(path), "json"):
		c.after = "{}\n"
	}
	return nil
}

// linked reports whether the file is a symlink, or the target of another client's symlinked file. The user made that
// link, so the file must not be deleted.
func (s Setup) linked(path string) bool {
	for _, client := range adapter.All() {
		for _, file := range (Setup{Client: client, Dir: s.Dir, Remove: true}).files() {
			_, err := os.Readlink(s.path(file.Path))
			if err == nil && repo.RealPath(s.path(file.Path)) == repo.RealPath(s.path(path)) {
				return true
			}
		}
	}
	return false
}

// originalFile returns the state file that backs up the file's content from before setup changed it to text. Removal
// needs the backup because it cannot tell an empty list that the user wrote from one that setup created.
func (c Change) originalFile(text string) string {
	return saved.StateFile("originals", saved.Hash(repo.RealPath(c.file), text))
}

// Apply makes the changes of a plan.
func Apply(changes []Change) error {
	for _, c := range changes {
		if c.Action == Keep {
			continue
		}
		if c.Action == Update && c.firstEdit {
			if err := saved.Write(c.originalFile(c.after), c.before); err != nil {
				return err
			}
		}
		if err := c.apply(); err != nil {
			return fmt.Errorf("%s %s: %w", c.Action, c.Path, err)
		}
		_ = os.Remove(c.originalFile(c.before))
	}
	return nil
}

func (c Change) apply() error {
	switch c.Action {
	case Create:
		//nolint:gosec // It is part of a checkout, and holds no secret.
		if err := os.MkdirAll(filepath.Dir(c.file), 0o755); err != nil {
			return err
		}
		return os.WriteFile(c.file, []byte(c.after), 0o644) //nolint:gosec // The same.
	case Delete:
		err := os.Remove(c.file)
		for dir := filepath.Dir(c.file); dir != c.dir && emptyDir(dir); dir = filepath.Dir(dir) {
			_ = os.Remove(dir)
		}
		return err
	}
	// Write to a symlink's target, so that a link into the user's dotfiles is preserved.
	return atomic.WriteFile(repo.RealPath(c.file), strings.NewReader(c.after))
}

func emptyDir(dir string) bool {
	info, err := os.Lstat(dir)
	entries, _ := os.ReadDir(dir)
	return err == nil && info.IsDir() && len(entries) == 0
}
