package saved

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/adrg/xdg"

	"aboard/internal/kit/repo"
)

func TestACredentialOfTheFirstReleaseIsFound(t *testing.T) {
	config := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	xdg.Reload()
	dir := filepath.Join(config, "aboard", "agents", "ff0a01d53d837e70275074a4")
	content := `{"url": "http://127.0.0.1:7420", "token": "ab_x", "handle": "claude-shop-2", "asked": "claude-shop",
		"client": "claude", "repository": "/home/ada/shop"}`
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "claude.json"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	want := Credential{
		URL: "http://127.0.0.1:7420", Token: "ab_x", Handle: "claude-shop-2", Requested: "claude-shop",
		Client: "claude", Repository: "/home/ada/shop",
	}
	if got, err := Agents(repo.Repo{Main: "/home/ada/shop"}); err != nil || !slices.Equal(got, []Credential{want}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
