package scripts

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

type sessionsKey struct{}

// session is a running fake client.
type session struct {
	cmd      *exec.Cmd
	commands io.WriteCloser
	results  *json.Decoder
}

// session NAME start CLIENT starts a fake client, and session NAME kill kills it. Any other command is sent to it: see
// fakeClient.execute.
func sessionCommand(ts *testscript.TestScript, neg bool, args []string) {
	sessions := ts.Value(sessionsKey{}).(map[string]*session)
	name, command := args[0], args[1:]
	if command[0] == "start" {
		sessions[name] = startSession(ts, command[1])
	}
	s := sessions[name]
	if command[0] == "kill" {
		s.kill()
		return
	}
	defer time.AfterFunc(timeout, func() { _ = s.cmd.Process.Kill() }).Stop()
	var got commandResult
	ts.Check(json.NewEncoder(s.commands).Encode(command))
	ts.Check(s.results.Decode(&got))
	fmt.Fprint(ts.Stdout(), got.Stdout)
	fmt.Fprint(ts.Stderr(), got.Stderr)
	if (got.Failure != "") != neg {
		ts.Fatalf("unexpected outcome: %q", got.Failure)
	}
}

func startSession(ts *testscript.TestScript, client string) *session {
	s := &session{cmd: exec.Command("stand-in", client)}
	s.cmd.Dir = ts.MkAbs(".")
	const inherited = "HOME XDG_CONFIG_HOME PATH WORK ABOARD_HOOK_TIMEOUT GIT_CONFIG_NOSYSTEM CLAUDE_CODE_ENTRYPOINT"
	for name := range strings.FieldsSeq(inherited) {
		s.cmd.Env = append(s.cmd.Env, name+"="+ts.Getenv(name))
	}
	s.commands, _ = s.cmd.StdinPipe()
	results, _ := s.cmd.StdoutPipe()
	s.results = json.NewDecoder(results)
	ts.Check(s.cmd.Start())
	ts.Defer(s.quit)
	return s
}

func (s *session) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// quit lets the fake client stop its children, so that nothing writes to a directory that is being removed.
func (s *session) quit() {
	_ = s.commands.Close()
	_ = s.cmd.Wait()
}
