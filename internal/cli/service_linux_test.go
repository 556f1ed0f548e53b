package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/setup"
)

// runService runs `aboard service`, and returns what it printed.
func runService(args ...string) (string, error) {
	root := Root()
	var out strings.Builder
	root.SetOut(&out)
	root.SetErr(&out)
	root.SetArgs(append([]string{"service"}, args...))
	err := root.Execute()
	return out.String(), err
}

func TestAgentsOnCallAreInstalledSideBySideWithWhatTheirClientsNeed(t *testing.T) {
	home, bin := t.TempDir(), t.TempDir()
	t.Cleanup(xdg.Reload)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home+"/settings")
	t.Setenv("PATH", bin+":node_modules/.bin")
	t.Setenv("GIVEN_API_KEY", "made-up-key")
	t.Setenv("OTHER_API_KEY", "another-key")
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-key")
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	xdg.Reload()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"systemctl", "loginctl", "claude", "codex", "my-agent"} {
		must(os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho active\n"), 0o700))
	}
	program, err := os.Executable()
	must(err)
	expect := func(command string, parts ...string) {
		t.Helper()
		out, err := runService(strings.Fields(command)...)
		if err != nil {
			out += err.Error()
		}
		for _, part := range parts {
			if !strings.Contains(out, part) || strings.Contains(out, "made-up-key") {
				t.Errorf("%s should print %s, and no key:\n%s", command, part, out)
			}
		}
	}

	for _, parent := range []string{"work", "play"} {
		shop := repo.RealPath(filepath.Join(home, parent, "shop"))
		must(os.MkdirAll(shop+"/.git", 0o700))
		t.Chdir(shop)
		must(saved.Credential{Client: "claude", Repository: shop, Token: "made-up"}.Save())
		changes, err := setup.Setup{Client: adapter.Find("claude"), Dir: shop, Program: program}.Plan()
		must(err)
		must(setup.Apply(changes))
		expect("install run claude", "does not trust this folder")
		trust := `{"projects": {"` + shop + `": {"hasTrustDialogAccepted": true}}}`
		must(os.WriteFile(filepath.Join(home, ".claude.json"), []byte(trust), 0o600))
		expect("install run --sessions 2 claude --dry-run --env GIVEN_API_KEY -- --dry-run --env x",
			`ExecStart="`+program+`" "run" "--sessions" "2" "claude" "--" "--dry-run" "--env" "x"`+"\n",
			"WorkingDirectory="+shop+"/\n", `PATH="`+bin+":"+filepath.Dir(program)+`"`,
			`XDG_CONFIG_HOME="`+home+`/settings"`, `GIVEN_API_KEY="(hidden)"`, "add --env OTHER_API_KEY",
			"add --env CLAUDE_CODE_OAUTH_TOKEN")
		expect("install --env GIVEN_API_KEY run claude", "Installed the service aboard-run-claude-shop-")
	}
	expect("install run claude", "Replaced")
	expect("install run --acp my-agent", "Installed the service aboard-run-agent-shop-")
	expect("install run codex", "aboard setup codex")
	expect("install run clod", "CLIENT is one of")
	expect("install run cursor", "CLIENT is one of")
	expect("install run claude --sessions 0", "--sessions is from 1")
	expect("install claude", "`aboard service install run claude`")
	expect("install run claude --sesions 2", "unknown flag")
	must(os.Remove(filepath.Join(bin, "claude")))
	expect("install run claude", "claude is not on PATH")

	out, err := runService("status")
	must(err)
	if strings.Count(out, " is running") != 3 {
		t.Fatalf("three should be running:\n%s", out)
	}
	expect("remove "+strings.Fields(out)[0], "Removed")
	if out, _ := runService("status"); strings.Count(out, " is running") != 2 {
		t.Errorf("two should be left:\n%s", out)
	}
}
