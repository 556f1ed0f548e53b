package repo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARemoteIsSpelledOneWayAndWithoutItsCredential(t *testing.T) {
	for remote, want := range map[string]string{
		"https://git.example/Acme/Shop.git":         "git.example/acme/shop",
		"https://ada:p@ss@git.example/acme/shop/":   "git.example/acme/shop",
		"https://git.example/acme/shop.git?token=x": "git.example/acme/shop",
		"git@git.example:acme/shop.git":             "git.example/acme/shop",
		"git.example:/acme/shop":                    "git.example/acme/shop",
		"ssh://git@git.example:2222/acme/shop.git":  "git.example/acme/shop",
		"https://git.example/other/shop":            "git.example/other/shop",
		"/srv/git/shop.git":                         "",
		"../a:b":                                    "",
		`C:\src\shop`:                               "",
		"file:///srv/git/shop.git":                  "",
	} {
		if got, hosted := hostedName(remote); got != want || hosted != (want != "") {
			t.Errorf("%s: got %q", remote, got)
		}
	}
}

func TestAHeldPathIsSpelledFromTheRoot(t *testing.T) {
	root := RealPath(t.TempDir())
	for _, dir := range []string{".git", "db", "src/lib", "apps/api/src/auth", "apps/api/routes"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", filepath.Dir(root))
	for _, c := range []struct{ dir, typed, want string }{
		{".", "path:db/", "path:db/"},
		{".", "path:" + root + "/db/", "path:db/"},
		{".", "Path: " + root + "/db/**/*.sql", "path:db/**/*.sql"},
		{".", root + "/db/new.sql", "path:db/new.sql"},
		{".", "path:~/" + filepath.Base(root) + "/db", "path:db"},
		{".", "path:" + root, "path:**"},
		{".", "path:/elsewhere/db", "path:/elsewhere/db"},
		{"apps/api", "path:routes/", "path:apps/api/routes/"},
		{"apps/api", `path:.\src\`, "path:apps/api/src/"},
		{"apps/api", "path:.", "path:apps/api"},
		{"apps/api", "path:../../db/", "path:db/"},
		{"apps/api", "path:new.go", "path:apps/api/new.go"},
		{"apps/api", "path:src/auth/new.go", "path:apps/api/src/auth/new.go"},
		{"apps/api", "routes/new.go", "path:apps/api/routes/new.go"},
		{"apps/api", "path:src/lib/", "path:src/lib/"},
		{"apps/api", "path:apps/api/routes/", "path:apps/api/routes/"},
		{"apps/api", "path:**/*.go", "path:**/*.go"},
		{"apps/api", "routes", "routes"},
		{"apps/api", "release/1.4", "release/1.4"},
		{"apps/api", "path:src/", "write path:./src/ or path:../../src/"},
	} {
		got, err := Find(root).ResolveKey(filepath.Join(root, c.dir), c.typed)
		if got != c.want && (err == nil || !strings.HasSuffix(err.Error(), c.want)) {
			t.Errorf("%s in %s: got %q, %v", c.typed, c.dir, got, err)
		}
	}
}
