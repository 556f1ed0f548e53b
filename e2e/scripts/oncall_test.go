package scripts

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

//go:embed testdata/headless-claude.sh
var headlessClaude []byte

// headless installs a stand-in for Claude Code that `aboard run` can start, and has it trust the script's folders.
func headlessCommand(ts *testscript.TestScript, _ bool, _ []string) {
	work, err := filepath.EvalSymlinks(ts.Getenv("WORK"))
	ts.Check(err)
	settings, err := json.Marshal(object{"projects": object{work: object{"hasTrustDialogAccepted": true}}})
	ts.Check(err)
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), ".claude.json"), settings, 0o600))
	ts.Check(os.WriteFile(filepath.Join(work, "bin", "claude"), headlessClaude, 0o700))
	ts.Check(os.WriteFile(filepath.Join(work, "starts"), nil, 0o600))
}
