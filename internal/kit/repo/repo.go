// Package repo locates the git checkout that contains a directory, and converts paths to the
// root-relative form that holds use.
//
// Start with [Find], which also accepts a directory outside git. It reads git's files directly, because a hook cannot
// afford to start git on every tool call. Only [Git] and [Repo.Origin] run git.
package repo

import (
	"os"
	"path/filepath"
	"strings"
)

// Repo is a checkout, or a plain directory that is in none.
type Repo struct {
	// Root is the top of this checkout.
	Root string
	// Main is the same for a repository and all of its worktrees.
	Main string
	// GitDir is the git directory that they have in common. It is empty outside git.
	GitDir string
}

// Find returns the checkout that holds dir, which need not exist yet.
func Find(dir string) Repo {
	dir = RealPath(dir)
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return checkout(at)
		}
		if at == filepath.Dir(at) {
			return Repo{Root: dir, Main: dir}
		}
	}
}

// checkout follows a worktree's .git file to the repository that it belongs to.
func checkout(root string) Repo {
	gitDir := readPathFile(root, ".git", "gitdir:")
	if gitDir == "" {
		return Repo{Root: root, Main: root, GitDir: filepath.Join(root, ".git")}
	}
	common := readPathFile(gitDir, "commondir", "")
	switch {
	case common == "":
		return Repo{Root: root, Main: root, GitDir: gitDir}
	case strings.HasPrefix(filepath.Base(common), "."):
		return Repo{Root: root, Main: filepath.Dir(common), GitDir: common}
	}
	return Repo{Root: root, Main: common, GitDir: common}
}

// Outer returns the checkout that this one is a submodule of or, outside git, the directory above.
func (r Repo) Outer() (Repo, bool) {
	parent := filepath.Dir(r.Root)
	if parent == r.Root {
		return Repo{}, false
	}
	outer := Find(parent)
	if r.GitDir == "" {
		return outer, true
	}
	modules, _ := os.ReadFile(filepath.Join(outer.Root, ".gitmodules"))
	path, _ := filepath.Rel(outer.Root, r.Root)
	for line := range strings.Lines(string(modules)) {
		name, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(name) == "path" && strings.Trim(value, "\" \t\r\n") == filepath.ToSlash(path) {
			return outer, true
		}
	}
	return Repo{}, false
}

// readPathFile reads a file that holds a path, absolute or relative to the file.
func readPathFile(dir, name, prefix string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(content), prefix))
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return RealPath(target)
}

// Relative returns a file's slash-separated path from the root of its checkout, as holds use it. It reports false for a
// file outside this repository and its worktrees.
func (r Repo) Relative(file string) (string, bool) {
	file = RealPath(file)
	root := r.Root
	if r.GitDir != "" {
		other := Find(filepath.Dir(file))
		if other.Main == r.Main {
			root = other.Root
		}
	}
	relative, err := filepath.Rel(root, file)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative) && relative != "."
}

// RealPath makes a path absolute and resolves the links in the part of it that exists.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}
