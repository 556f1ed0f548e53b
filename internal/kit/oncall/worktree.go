package oncall

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/setup"
)

// worktreesMu is held while a worktree is added or removed, since git reads them all meanwhile.
var worktreesMu sync.Mutex

func (a *Agent) checkWorktrees(ctx context.Context) error {
	if _, err := repo.Git(ctx, a.checkout.Root, "rev-parse", "--verify", "HEAD"); err != nil {
		return errors.New("--sessions gives each session a git worktree, which takes a repository with a commit")
	}
	return nil
}

// worktreePath is inside the checkout, so that a client which trusts that trusts the worktree too.
func (a *Agent) worktreePath(handle, hand string) string {
	return filepath.Join(a.checkout.Root, ".aboard", "worktrees", handle+"-"+saved.Hash(hand)[:8])
}

func branchOf(worktree string) string { return "aboard/" + filepath.Base(worktree) }

// openWorktree makes a worktree unless it is there, and returns the folder in it where the client starts.
func (a *Agent) openWorktree(ctx context.Context, worktree string) (string, error) {
	worktreesMu.Lock()
	defer worktreesMu.Unlock()
	folder, err := filepath.Rel(a.checkout.Root, a.dir)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(worktree, folder)
	if _, err := os.Stat(filepath.Join(worktree, ".git")); err == nil {
		return dir, nil
	}
	if err := writeFile(filepath.Join(filepath.Dir(worktree), ".gitignore"), []byte("*\n")); err != nil {
		return "", err
	}
	branch := branchOf(worktree)
	// Force lets git reuse the place of a worktree whose folder was deleted.
	add := []string{"worktree", "add", "--force", worktree, branch}
	if _, err := repo.Git(ctx, a.checkout.Root, "rev-parse", "--verify", "refs/heads/"+branch); err != nil {
		add = []string{"worktree", "add", "--force", "-b", branch, worktree, "HEAD"}
	}
	if _, err := repo.Git(ctx, a.checkout.Root, add...); err != nil {
		return "", err
	}
	for _, file := range a.configFiles() {
		if content, same := a.compare(worktree, file); content != nil && !same {
			if err := writeFile(filepath.Join(worktree, file), content); err != nil {
				return "", err
			}
		}
	}
	return dir, os.MkdirAll(dir, 0o750)
}

func writeFile(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o600)
}

// configFiles lists the client's files, from the checkout's root. They may not have been committed.
func (a *Agent) configFiles() (files []string) {
	if client := adapter.Find(a.conn.Saved.Client); client != nil {
		changes, _ := setup.Setup{Client: client, Dir: a.dir}.Plan() // The client could not read such a file either.
		for _, change := range changes {
			files = append(files, change.Path)
		}
	}
	for _, name := range a.mode.LocalFiles {
		if file, ok := a.checkout.Relative(filepath.Join(a.dir, name)); ok {
			files = append(files, file)
		}
	}
	return files
}

// compare returns the checkout's version of a file, or nil, and whether a worktree has the same.
func (a *Agent) compare(worktree, file string) (content []byte, same bool) {
	content, _ = os.ReadFile(filepath.Join(a.checkout.Root, file))
	other, err := os.ReadFile(filepath.Join(worktree, file))
	bare := func(text []byte) string { return strings.Replace(string(text), a.mode.Inserted, "", 1) }
	return content, content != nil && err == nil && bare(content) == bare(other)
}

// removeIfUnused removes a worktree that has nothing which the checkout lacks, and reports whether it is gone.
func (a *Agent) removeIfUnused(ctx context.Context, worktree string) bool {
	worktreesMu.Lock()
	defer worktreesMu.Unlock()
	if _, err := os.Stat(filepath.Join(worktree, ".git")); err != nil {
		return true
	}
	if a.hasWork(ctx, worktree) {
		return false
	}
	// Force is for the copies of the client's files.
	if _, err := repo.Git(ctx, a.checkout.Root, "worktree", "remove", "--force", worktree); err != nil {
		return false
	}
	_, _ = repo.Git(ctx, a.checkout.Root, "branch", "--delete", branchOf(worktree)) // Git keeps one that is not merged.
	return true
}

// hasWork reports whether a worktree may have a commit or a file of its own, even an ignored one.
func (a *Agent) hasWork(ctx context.Context, worktree string) bool {
	head, err := repo.Git(ctx, worktree, "rev-parse", "HEAD")
	if err == nil {
		_, err = repo.Git(ctx, a.checkout.Root, "merge-base", "--is-ancestor", head, "HEAD")
	}
	if err != nil {
		return true
	}
	status, err := repo.Git(ctx, worktree,
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored", "--ignore-submodules=none")
	if err != nil {
		return true
	}
	config := a.configFiles()
	for entry := range strings.FieldsFuncSeq(status, func(r rune) bool { return r == 0 }) {
		state, file := entry[:2], entry[3:]
		_, same := a.compare(worktree, file)
		copied := same && slices.Contains(config, file)
		generated := state == "!!" && slices.ContainsFunc(a.mode.Generated, func(name string) bool {
			return strings.Contains("/"+file+"/", "/"+name+"/")
		})
		if !copied && !generated {
			return true
		}
	}
	return false
}
