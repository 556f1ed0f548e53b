package repo

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxCloneDepth bounds a chain of local clones of clones, which may be a cycle.
const maxCloneDepth = 8

// Origin returns a canonical name for the repository: its remote's host and path, without credentials. With no remote
// it is the machine's hostname and the local path. The last element is the repository's name.
func (r Repo) Origin(ctx context.Context) string {
	for range maxCloneDepth {
		remote := r.remote(ctx)
		if remote == "" {
			break
		}
		if hosted, ok := hostedName(remote); ok {
			return hosted
		}
		dir := strings.TrimPrefix(remote, "file://")
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(r.Main, dir)
		}
		dir = strings.TrimSuffix(RealPath(dir), string(filepath.Separator)+".git")
		r = Find(dir)
		if r.Root != dir {
			r = Repo{Root: dir, Main: dir}
		}
	}
	host, _ := os.Hostname()
	return host + ":" + strings.TrimSuffix(filepath.ToSlash(r.Main), ".git")
}

// remote returns the address of the remote named origin, or else of the first.
func (r Repo) remote(ctx context.Context) string {
	if r.GitDir == "" {
		return ""
	}
	listed, _ := Git(ctx, r.Root, "--git-dir", r.GitDir, "remote")
	names := strings.Fields(listed)
	if len(names) == 0 {
		return ""
	}
	name := names[max(0, slices.Index(names, "origin"))]
	address, _ := Git(ctx, r.Root, "--git-dir", r.GitDir, "remote", "get-url", "--", name)
	return address
}

// hostedName normalizes an HTTPS or SSH remote to host/path. It reports false for a local path.
func hostedName(remote string) (string, bool) {
	pattern := `^(?:[^/]*@)?([^:/\\]{2,}):(.+)$`
	if strings.Contains(remote, "://") {
		pattern = `^[\w+.-]+://(?:[^/]*@)?([^/]+?)(?::\d*)?/([^?#]+)`
	}
	match := regexp.MustCompile(pattern).FindStringSubmatch(strings.ToLower(remote))
	if match == nil || strings.HasPrefix(remote, "file://") {
		return "", false
	}
	return strings.TrimSuffix(path.Join(match[1], match[2]), ".git"), true
}
