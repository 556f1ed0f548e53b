// Package session makes the bridge, hooks, guard and shell commands of one agent session use the same hand.
//
// The client's own session id cannot be used for this: it changes on /clear, and not every component receives it. What
// they share is the client's process. So hooks ([Resolve]) and bridges ([AcquireSlot]) maintain a record file for that
// process, and a shell command ([Current]) looks for a record among its ancestor processes.
package session

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
)

// Session is one running agent. Its zero value means that the caller is in none.
type Session struct {
	Client string
	// Dir is where the session began, which selects its saved agent.
	Dir string
	// ChatDir is where the hand's latest chat was first seen, if it has one. All of the session's callers agree on it.
	ChatDir string
	Hand    string
	// Chat and Process are the client's, if they are known.
	Chat    string
	Process proc.Process
	// Subagent is set if the caller is a subagent of the session.
	Subagent bool
	// Replaces is the process's previous hand, if it has just switched to this session by resuming it.
	Replaces string
	// DaemonEnv holds a hash of each variable that the session's daemon inherited from the terminal that started it.
	DaemonEnv map[string]string
}

// Daemon returns the server that the session shares with other terminals, or nil if it is in none.
func (s Session) Daemon() *adapter.Daemon {
	if daemon := adapter.SessionsOf(s.Client).Daemon; daemon != nil && daemon.Matches(s.Process) {
		return daemon
	}
	return nil
}

// HeadlessEnvVar is 1 in a session that `aboard run` started, in whatever mode its client runs.
const HeadlessEnvVar = "ABOARD_HEADLESS"

// Headless reports whether the session is one job, which ends with its answer.
func (s Session) Headless() bool {
	headless := adapter.SessionsOf(s.Client).Headless
	return os.Getenv(HeadlessEnvVar) == "1" || (headless != nil && headless(s.Process))
}

// Inherited reports whether a variable has the value that the session's daemon took from its first terminal.
func (s Session) Inherited(name string) bool { return s.DaemonEnv[name] == saved.Hash(os.Getenv(name)) }

// Observation is what a hook or an MCP call tells about its session.
type Observation struct {
	Client, Dir string
	// Chat is the client's id for the conversation, if it gave one.
	Chat     string
	Subagent bool
	// Hook is set by a hook, which also gives its Event and its Input.
	Hook  bool
	Event adapter.Event
	Input adapter.Input
	// chatNamed is set if an MCP call named its chat, which then has a hand of its own in any client.
	chatNamed bool
}

func (obs Observation) perChat(client proc.Process) bool {
	perChat := adapter.SessionsOf(obs.Client).PerChat
	return obs.chatNamed || (perChat != nil && perChat(client))
}

// ClientProcess finds the client that started this hook or bridge. It is the
// nearest candidate, because a nested agent inherits the outer one's environment.
// It returns the zero Process to an orphan, or to a container's first process.
func ClientProcess() proc.Process {
	var script proc.Process
	for p := range proc.Ancestors() {
		switch {
		case isDeclaredClient(p):
			return p
		case p.IsReaper():
			return script
		case p.IsLauncher():
		case p.IsShell():
			// A shell script counts as the client, unless its parent is a client that already has a record.
			script = cmp.Or(script, p)
		case script.PID == 0 || saved.LoadState[record](recordFile(p)).Process.PID != 0:
			return p
		default:
			return script
		}
	}
	return script
}

// isDeclaredClient reports whether some client's PIDEnvVar holds the pid of p.
func isDeclaredClient(p proc.Process) bool {
	return slices.ContainsFunc(adapter.All(), func(a *adapter.Adapter) bool {
		pid, err := strconv.Atoi(os.Getenv(a.Sessions.PIDEnvVar))
		return err == nil && pid == p.PID
	})
}

// HookClient is ClientProcess for a hook, which may start just as its client dies. Process 1 then adopts the hook, so
// process 1 counts only if it is the client itself, as it can be in a container.
func HookClient(client string) proc.Process {
	p := ClientProcess()
	if p.PID == 1 && !isDeclaredClient(p) && !p.Runs(client) {
		return proc.Process{}
	}
	return p
}

// Resolve returns the session of a hook or an MCP call, and records it.
func Resolve(client proc.Process, obs Observation) Session {
	session := Session{Client: obs.Client, Dir: obs.Dir, Chat: obs.Chat, Subagent: obs.Subagent}
	if client.PID == 0 {
		if obs.Chat != "" {
			session.Hand = chatHand(obs.Chat)
		}
		return session
	}
	err := saved.Update(recordFile(client), func(r *record) {
		session = r.resolve(client, obs)
		r.observeHook(session, obs)
	})
	if err != nil {
		// The record cannot be written. Derive the hand from the process or the chat, so
		// that all components still agree.
		session.Hand = processHand(client)
		session.Process = client
		if obs.Chat != "" && obs.perChat(client) {
			session.Hand = chatHand(obs.Chat)
		}
	}
	return session
}

// End records that a session is over. It reports false if another process has taken up its hand since.
func (s Session) End() bool {
	var resumed bool
	if s.Process.PID != 0 {
		_ = saved.Update(recordFile(s.Process), func(r *record) {
			r.end(s.Hand)
			resumed = r.usedElsewhere(s.Hand)
		})
	}
	return !resumed
}

// Ended reports whether End has been called for the session, and it has not been resumed since.
func (s Session) Ended() bool {
	r := saved.LoadState[record](recordFile(s.Process))
	return r.chatOf(s) != nil && !r.uses(s.Hand)
}

func processHand(p proc.Process) string {
	host, _ := os.Hostname()
	return "process-" + saved.Hash(host, recordFile(p))
}

// Current returns the session that a shell command in dir runs in.
func Current(dir string) Session {
	for p := range proc.Ancestors() {
		r := saved.LoadState[record](recordFile(p))
		if r.Process.PID == 0 {
			continue
		}
		if r.Hand != "" {
			return r.shellSession()
		}
		return Resolve(p, Observation{})
	}
	return findWithoutAncestor(dir)
}

// findWithoutAncestor finds a session whose client is not an ancestor process, either because a sandbox hides it or
// because an editor runs its terminals separately from its agent.
func findWithoutAncestor(dir string) Session {
	if client, chat := chatFromEnv(""); chat != "" {
		recorded := newest(saved.LoadState[record], func(r *record) Session {
			if r.envChat() == nil {
				return Session{}
			}
			return r.shellSession()
		})
		if recorded.Hand != "" {
			return recorded
		}
		return Session{Client: client, Hand: chatHand(chat)}
	}
	inTerminal := func(a *adapter.Adapter) bool {
		return a != nil && a.Sessions.InTerminal != nil && a.Sessions.InTerminal()
	}
	if !slices.ContainsFunc(adapter.All(), inTerminal) {
		return Session{}
	}
	root := repo.Find(dir).Root
	return newest(saved.LoadState[record], func(r *record) Session {
		if inTerminal(adapter.Find(r.Client)) && r.Process.Alive() && repo.Find(r.Dir).Root == root {
			return r.shellSession()
		}
		return Session{}
	})
}

// chatFromEnv returns the chat that the environment names for a client or, if that is "", for any.
func chatFromEnv(client string) (_, chat string) {
	for _, a := range adapter.All() {
		if id := a.Sessions.ChatFromEnv(); id != "" && (client == "" || client == a.Name) {
			return a.Name, id
		}
	}
	return "", ""
}
