package repo

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

const shortCommit = 7

// Branch returns the checkout's branch, or the start of its commit if it is on none. It is "" if that is not known.
func (r Repo) Branch() string {
	if r.GitDir == "" {
		return ""
	}
	content, _ := os.ReadFile(filepath.Join(cmp.Or(readPathFile(r.Root, ".git", "gitdir:"), r.GitDir), "HEAD"))
	head := strings.TrimSpace(string(content))
	ref, onBranch := strings.CutPrefix(head, "ref: ")
	switch {
	case !onBranch:
		return head[:min(len(head), shortCommit)]
	case ref == "refs/heads/.invalid": // The repository keeps its refs in a reftable.
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}
