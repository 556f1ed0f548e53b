package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"github.com/google/go-cmp/cmp"

	"aboard/internal/kit/adapter"
)

// checkout makes a directory with these files, and a state directory of its own.
func checkout(t *testing.T, files map[string]string) string {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	xdg.Reload()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// run applies a setup, and returns every file afterwards.
func run(t *testing.T, s Setup) map[string]string {
	t.Helper()
	changes, err := s.Plan()
	if err == nil {
		err = Apply(changes)
	}
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			files[path], _, _ = read(filepath.Join(s.Dir, path))
		}
		return nil
	})
	return files
}

func TestSetupCanBeRepeatedAndUndoneToTheByte(t *testing.T) {
	forms := map[string]string{
		"empty":    "",
		"braces":   "{}",
		"minified": `{"mcpServers":{},"servers":null,"hooks":{"Stop":[]}}`,
		"notepad":  "\ufeff{\r\n    // mine\r\n    \"theme\": \"é\", /* too */\r\n}",
	}
	for _, client := range adapter.All() {
		for form, text := range forms {
			t.Run(client.Name+" "+form, func(t *testing.T) {
				before := map[string]string{}
				for _, file := range client.Files(adapter.Options{}) {
					if strings.HasSuffix(file.Path, ".json") {
						before[file.Path] = text
					}
				}
				s := Setup{Client: client, Dir: checkout(t, before), Program: "aboard"}
				installed := run(t, s)
				if _, program := s.Installed(); program != "aboard" || !s.HasHooks() {
					t.Errorf("no entry in %q", installed)
				}
				if diff := cmp.Diff(installed, run(t, s)); diff != "" {
					t.Errorf("a second run: %s", diff)
				}
				s.Remove = true
				if diff := cmp.Diff(before, run(t, s)); diff != "" {
					t.Errorf("removal: %s", diff)
				}
			})
		}
	}
}

func TestAProgramThatMovedLeavesNoOldHook(t *testing.T) {
	for _, client := range adapter.All() {
		s := Setup{Client: client, Dir: checkout(t, nil), Program: "/old place/aboard"}
		run(t, s)
		s.Program = "aboard"
		moved := run(t, s)
		s.Dir = checkout(t, nil)
		for name, fresh := range run(t, s) {
			if strings.Contains(moved[name], "old place") || len(moved[name]) != len(fresh) {
				t.Errorf("%s: %s", name, cmp.Diff(fresh, moved[name]))
			}
		}
	}
}

func TestWhatTheUserMadeOfOurEntriesStays(t *testing.T) {
	mine := map[string]string{
		".mcp.json": `{"mcpServers": {"aboard": {"command": "/old/aboard", ` +
			`"env": {"HTTPS_PROXY": "mine"}}}}`,
		".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"command": "say mine"}, ` +
			`{"command": "/old/aboard hook claude stop"}, ` +
			`{"command": "tee log | aboard hook claude stop"}]}]}}`,
		".claude/skills/aboard/SKILL.md": "mine",
	}
	s := Setup{Client: adapter.Find("claude"), Dir: checkout(t, mine), Program: "aboard"}
	for name, text := range run(t, s) {
		if !strings.Contains(text, "mine") || strings.Contains(text, "/old/") {
			t.Errorf("%s: %s", name, text)
		}
	}
	s.Remove = true
	want := map[string]string{
		".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"command": "say mine"}, ` +
			`{"command": "tee log | aboard hook claude stop"}]}]}}`,
		".claude/skills/aboard/SKILL.md": "mine",
	}
	unspaced := cmp.Transformer("unspaced", func(s string) []byte {
		return []byte(strings.Join(strings.Fields(s), ""))
	})
	if diff := cmp.Diff(want, run(t, s), unspaced); diff != "" {
		t.Error(diff)
	}
}

func TestASharedSkillStaysUntilItsLastClientGoes(t *testing.T) {
	root := checkout(t, nil)
	run(t, Setup{Client: adapter.Find("codex"), Dir: root, Program: "aboard"})
	run(t, Setup{Client: adapter.Find("gemini"), Dir: root, Program: "aboard"})
	left := run(t, Setup{Client: adapter.Find("codex"), Dir: root, Remove: true})
	if left[".agents/skills/aboard/SKILL.md"] != skill {
		t.Error("the skill went with the first")
	}
	run(t, Setup{Client: adapter.Find("gemini"), Dir: root, Remove: true})
	if left, _ := os.ReadDir(root); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestTheChoiceToWakeOutlastsARunThatDoesNotMakeOne(t *testing.T) {
	for _, client := range []string{"claude", "codex", "opencode", "qwen"} {
		s := Setup{Client: adapter.Find(client), Dir: checkout(t, nil), Program: "aboard"}
		usual := run(t, s)
		s.Wake = new(false)
		chosen := run(t, s)
		s.Wake = nil
		if cmp.Equal(usual, chosen) || !cmp.Equal(chosen, run(t, s)) {
			t.Errorf("%s: the choice made no difference, or was forgotten", client)
		}
	}
}

func TestOnlyOneClientsEntriesGoFromFilesThatAreLinked(t *testing.T) {
	mine := map[string]string{".mcp.json": "{}", ".agents/skills/own/SKILL.md": "mine"}
	for _, order := range [][]string{{"claude", "cursor"}, {"cursor", "claude"}} {
		root := checkout(t, mine)
		links := map[string]string{".claude/skills": "../.agents/skills", ".cursor/mcp.json": "../.mcp.json"}
		for link, target := range links {
			path := filepath.Join(root, link)
			if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o755), os.Symlink(target, path)); err != nil {
				t.Skip(err)
			}
		}
		setup := func(client string, remove bool) Setup {
			return Setup{Client: adapter.Find(client), Dir: root, Program: "aboard", Remove: remove}
		}
		run(t, setup("claude", false))
		both := run(t, setup("cursor", false))
		if diff := cmp.Diff(both, run(t, setup("claude", false))); diff != "" {
			t.Errorf("each undoes the other's entry: %s", diff)
		}
		left := run(t, setup(order[0], true))
		_, program := setup(order[1], false).Installed()
		if program == "" || left[".agents/skills/aboard/SKILL.md"] != skill {
			t.Errorf("removing %s left %q", order[0], left)
		}
		left = run(t, setup(order[1], true))
		left[".mcp.json"] = strings.TrimSpace(left[".mcp.json"])
		if diff := cmp.Diff(mine, left); diff != "" {
			t.Errorf("removing %s: %s", order, diff)
		}
		for link := range links {
			if _, err := os.Stat(filepath.Join(root, link)); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestCodexsSettingsComeOutAsTheyWent(t *testing.T) {
	for _, text := range []string{
		"",
		"\ufeffmodel = 'm' # mine\r\n\r\n[tui]\r\na = 1\r\n",
		"thread_unload_delay_secs = 5\n",
		"mcp_optional_startup_grace_ms = 0\n",
	} {
		mine := map[string]string{".codex/config.toml": text}
		s := Setup{Client: adapter.Find("codex"), Dir: checkout(t, mine), Program: "aboard"}
		installed := run(t, s)
		once := func(key string) bool { return strings.Count(installed[".codex/config.toml"], key) == 1 }
		if !once("thread_unload") || !once("startup_grace") || !cmp.Equal(installed, run(t, s)) {
			t.Errorf("from %q: %q", text, installed)
		}
		s.Remove = true
		if diff := cmp.Diff(mine, run(t, s)); diff != "" {
			t.Error(diff)
		}
	}
}
