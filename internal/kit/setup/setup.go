// Package setup installs an agent client's configuration in a repository: the MCP entry, the hooks and the skill.
//
// [Setup.Plan] computes the changes, [Apply] writes them, and [EnsureAgent] gets the client a credential. Setup is
// idempotent and can be undone. The files contain no credential and no board address, so they can be committed.
package setup

import (
	"cmp"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/repo"
)

//go:embed SKILL.md
var skill string

// Setup is the desired configuration of one client in one directory.
type Setup struct {
	Client *adapter.Adapter
	Dir    string
	// Program is how the client starts aboard.
	Program string
	// Wake says whether to wake an idle session. Nil leaves that as it is.
	Wake      *bool
	NoApprove bool
	Remove    bool
}

// Program returns the command that a client should use to start this program. That is "aboard" if PATH resolves it to
// this program, since that also works on a teammate's machine, and otherwise the absolute path.
func Program() string {
	self, err := os.Executable()
	found, _ := exec.LookPath("aboard")
	if err != nil || (found != "" && repo.RealPath(found) == repo.RealPath(self)) {
		return "aboard"
	}
	return self
}

func (s Setup) path(relative string) string {
	return filepath.Join(s.Dir, filepath.FromSlash(relative))
}

func read(path string) (text string, exists bool, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return string(content), err == nil, err
}

func (s Setup) text(file adapter.File) string {
	text, _, _ := read(s.path(file.Path))
	return text
}

func (s Setup) files() []adapter.File {
	o := adapter.Options{
		Client: s.Client.Name, Dir: s.Dir, Program: s.Program,
		Wake: !s.Remove && s.Wakes(), Approve: !s.NoApprove, Remove: s.Remove, Windows: runtime.GOOS == "windows",
	}
	skillPath := cmp.Or(s.Client.SkillDir, ".agents/skills") + "/aboard/SKILL.md"
	return append(s.Client.Files(o), o.WholeFile(skillPath, adapter.ContentSkill, skill))
}

// removalEdits returns the edits that uninstall one kind of content.
func (s Setup) removalEdits(content string) []adapter.File {
	s.Remove = true
	return slices.DeleteFunc(s.files(), func(file adapter.File) bool { return file.Content != content })
}

// Wakes reports whether an idle session is to be woken: as asked, or else as it was set up before.
func (s Setup) Wakes() bool {
	switch {
	case s.Client.Waker == nil:
		return false
	case s.Wake != nil:
		return *s.Wake
	}
	return !s.Client.Waker.Disabled(s.text(s.removalEdits(adapter.ContentHooks)[0]))
}

// HasHooks reports whether the client's hooks are in the folder, up to date or not.
func (s Setup) HasHooks() bool {
	file := s.removalEdits(adapter.ContentHooks)[0]
	text := s.text(file)
	cleared, err := file.Edit(text)
	return err == nil && cleared != text
}

// Installed returns the file of the client's MCP entry, and the program that it starts as the bridge, if any.
func (s Setup) Installed() (path, program string) {
	file := s.removalEdits(adapter.ContentServer)[0]
	return file.Path, file.Program(s.text(file))
}

// sharedEdits returns the MCP entry and skill edits of other installed clients that target the same file,
// directly or through a symlink.
func (s Setup) sharedEdits(path string) []adapter.File {
	var shared []adapter.File
	for _, client := range adapter.All() {
		other := Setup{Client: client, Dir: s.Dir, Program: s.Program}
		if client == s.Client || !other.HasHooks() {
			continue
		}
		if _, program := other.Installed(); s.Remove && program != "" {
			other.Program = program
		}
		for _, file := range other.files() {
			sharable := file.Content == adapter.ContentServer || file.Content == adapter.ContentSkill
			if sharable && repo.RealPath(s.path(file.Path)) == repo.RealPath(s.path(path)) {
				shared = append(shared, file)
			}
		}
	}
	return shared
}

// edit applies all of the client's edits to one file, but keeps what another client needs there. One MCP entry serves
// both clients, since the bridge identifies its client from the MCP handshake.
func (s Setup) edit(path, before string) (string, error) {
	after, err := s.editAlone(path, before)
	if err != nil || after == before {
		return after, err
	}
	for _, other := range s.sharedEdits(path) {
		kept, _ := other.Edit(before)
		restored, err := other.Edit(after)
		switch {
		case err != nil || restored == after:
		case kept == before:
			return before, nil
		case s.Remove:
			return restored, nil
		}
	}
	return after, nil
}

func (s Setup) editAlone(path, text string) (_ string, err error) {
	for _, file := range s.files() {
		if file.Path == path && err == nil {
			text, err = file.Edit(text)
		}
	}
	return text, err
}
