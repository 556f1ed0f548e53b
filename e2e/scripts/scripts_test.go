// Package scripts drives the built program through the scripts in testdata.
// Each has a board, a home directory and an environment of its own.
package scripts

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"aboard/e2e/binary"
)

// timeout bounds every wait. A script that passes never reaches it.
const timeout = time.Minute

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"stand-in": fakeClientMain, "stand-in-acp": fakeAgentMain})
}

func TestScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts need a POSIX shell")
	}
	program := binary.Path(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { return prepare(env, program) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"board":    boardCommand,
			"agent":    agentCommand,
			"as":       asCommand,
			"words":    wordsCommand,
			"session":  sessionCommand,
			"woken":    wokenCommand,
			"asleep":   asleepCommand,
			"capture":  captureCommand,
			"await":    awaitCommand,
			"asked":    askedCommand,
			"http":     httpCommand,
			"requests": requestsCommand,
			"exits":    exitsCommand,
			"headless": headlessCommand,
		},
	})
}

// prepare starts a script in the repository shop, which holds the script's files under shop/.
func prepare(env *testscript.Env, program string) error {
	bin, home := filepath.Join(env.WorkDir, "bin"), filepath.Join(env.WorkDir, "home")
	env.Cd = filepath.Join(env.WorkDir, "shop")
	for _, dir := range []string{bin, home, env.Cd} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	for name, value := range map[string]string{
		"HOME":            home,
		"XDG_CONFIG_HOME": filepath.Join(home, ".config"),
		"PATH":            bin + string(filepath.ListSeparator) + env.Getenv("PATH"),
		// A loaded machine must not make a hook give up.
		"ABOARD_HOOK_TIMEOUT": timeout.String(),
		"GIT_CONFIG_NOSYSTEM": "1",
	} {
		env.Setenv(name, value)
	}
	gitconfig := []byte("[user]\nname = test\nemail = test@example.com\n")
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), gitconfig, 0o600); err != nil {
		return err
	}
	if err := os.Symlink(program, filepath.Join(bin, "aboard")); err != nil {
		return err
	}
	b := &board{program: program, dir: env.WorkDir}
	env.Values[boardKey{}], env.Values[sessionsKey{}] = b, map[string]*session{}
	env.Defer(b.stop)
	return b.bootstrap(env)
}

// capture NAME PATTERN sets a variable to what the pattern's group matches in the last output.
func captureCommand(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %#q", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// await PATTERN COMMAND… repeats a command until it prints a match, or with ! until it prints none.
func awaitCommand(ts *testscript.TestScript, neg bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	deadline := time.Now().Add(timeout)
	for ts.Exec(args[1], args[2:]...) != nil || pattern.MatchString(ts.ReadFile("stdout")) == neg {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting on %#q", args[0])
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// exits STATUS COMMAND… runs a command that must end with that status.
func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
