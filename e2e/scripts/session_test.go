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
	ended    bool
}

// session NAME start CLIENT starts a fake client. So do resume CLIENT CHAT, and connect CLIENT, which runs no hook.
// session NAME kill kills it, and crash kills all that it started too. Any other command is sent to it: see
// fakeClient.execute.
func sessionCommand(ts *testscript.TestScript, neg bool, args []string) {
	sessions := ts.Value(sessionsKey{}).(map[string]*session)
	name, command := args[0], args[1:]
	switch command[0] {
	case "start", "resume", "connect":
		sessions[name] = startSession(ts, command[1])
	case "crash":
		sessionCommand(ts, neg, []string{name, "kill-children"})
		fallthrough
	case "kill":
		sessions[name].kill()
		return
	}
	s := sessions[name]
	got := s.send(ts, command...)
	s.ended = s.ended || command[0] == "quit"
	fmt.Fprint(ts.Stdout(), got.Stdout)
	fmt.Fprint(ts.Stderr(), got.Stderr)
	if (got.Failure != "") != neg {
		ts.Fatalf("unexpected outcome: %q", got.Failure)
	}
}

func startSession(ts *testscript.TestScript, client string) *session {
	s := &session{cmd: exec.Command("stand-in", client)}
	s.cmd.Dir = ts.MkAbs(".")
	const inherited = "HOME XDG_CONFIG_HOME PATH WORK ABOARD_HOOK_TIMEOUT GIT_CONFIG_NOSYSTEM CLAUDE_CODE_ENTRYPOINT " +
		"ABOARD_TOKEN ABOARD_HAND ABOARD_APPROVALS ABOARD_APPROVAL_TIMEOUT"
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

func (s *session) send(ts *testscript.TestScript, command ...string) (got commandResult) {
	defer time.AfterFunc(timeout, func() { _ = s.cmd.Process.Kill() }).Stop()
	ts.Check(json.NewEncoder(s.commands).Encode(command))
	ts.Check(s.results.Decode(&got))
	return got
}

func (s *session) kill() {
	s.ended = true
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// quit lets the fake client stop its children, so that nothing writes to a directory that is being removed.
func (s *session) quit() {
	_ = s.commands.Close()
	_ = s.cmd.Wait()
}
