//go:build unix

package proofs

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"aboard/internal/wire"
)

func TestFilesArePrivateAndHoldNoCredential(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	cl := startCluster(t, store{dir: root + "/data"}, 1, "--log-level", "debug")
	agent := cl.agent("scout")
	ticket := post[wire.Ticket](t, agent, "/v1/stream/tickets", nil).Ticket
	cl.store.mustAdmin(t, "backup", root+"/backup.db")
	cl.store.mustAdmin(t, "export", root+"/export.jsonl")
	store{dir: root + "/restored"}.mustAdmin(t, "import", root+"/backup.db")

	contents := map[string][]byte{"the log": []byte(cl.nodes[0].log())}
	check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		check(t, err)
		if mode := must(entry.Info())(t).Mode(); path != root && mode.Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, mode)
		}
		if !entry.IsDir() {
			contents[path] = must(os.ReadFile(path))(t)
		}
		return nil
	}))
	if !bytes.Contains(contents[root+"/data/aboard.db-wal"], []byte("scout")) {
		t.Error("the write-ahead log was not among the files")
	}
	for name, content := range contents {
		for _, credential := range []string{cl.key, cl.owner.Credential, agent.Credential, ticket} {
			if bytes.Contains(content, []byte(credential)) {
				t.Errorf("%s holds a credential that starts %.4s", name, credential)
			}
		}
	}
}
