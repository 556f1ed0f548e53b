package saved

import (
	"os"
	"path/filepath"

	"aboard/internal/kit/repo"
)

// Checkout finds the checkout that contains dir. If the checkout has been moved, it moves the saved agents too.
//
// Credentials are stored under a hash of the repository's path. A file in the git directory records that path.
func Checkout(dir string) repo.Repo {
	r := repo.Find(dir)
	if r.GitDir == "" {
		return r
	}
	pathFile := filepath.Join(r.GitDir, "aboard-path")
	content, _ := os.ReadFile(pathFile)
	former := string(content)
	if former == r.Main {
		return r
	}
	// While a repository is still at the former path, this one is a copy of it.
	if former != "" && !hasAgents(r) && !isRepository(former) {
		_ = os.RemoveAll(agentsDir(r.Main))
		_ = os.Rename(agentsDir(former), agentsDir(r.Main))
	}
	if hasAgents(r) {
		_ = os.WriteFile(pathFile, []byte(r.Main), 0o600)
	}
	return r
}

func isRepository(dir string) bool {
	r := repo.Find(dir)
	return r.GitDir != "" && r.Main == dir
}

func hasAgents(r repo.Repo) bool { return len(jsonFiles(agentsDir(r.Main))) > 0 }

// AgentCheckout returns the checkout whose saved agents apply in dir. That is the one that contains dir, unless it has
// no agents and is a submodule of one that has. Outside git it is the nearest ancestor directory with agents.
func AgentCheckout(dir string) repo.Repo {
	own := Checkout(dir)
	r := own
	for {
		if hasAgents(r) {
			return r
		}
		outer, ok := r.Outer()
		if !ok {
			return own
		}
		r = Checkout(outer.Root)
	}
}
