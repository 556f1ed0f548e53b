package connect

import (
	"os"
	"path/filepath"
	"strings"

	"aboard/internal/kit/repo"
	"aboard/internal/wire"
)

// Locate says where a hand that works in dir is. It starts no process.
func Locate(dir string) wire.Where {
	name, _ := os.Hostname()
	host, _, _ := strings.Cut(name, ".")
	checkout := repo.Find(dir)
	return wire.Where{Host: host, Branch: checkout.Branch(), Worktree: filepath.ToSlash(fromHome(checkout.Root))}
}

// fromHome writes the home directory in a path as ~.
func fromHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	relative, err := filepath.Rel(repo.RealPath(home), path)
	if err != nil || !filepath.IsLocal(relative) {
		return path
	}
	return filepath.Join("~", relative)
}
