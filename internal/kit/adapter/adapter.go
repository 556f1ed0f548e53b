// Package adapter contains everything that differs between agent clients: their config files, the format of their
// hooks, how their sessions are identified, and how an idle session is woken.
//
// Each client has one file that registers one [Adapter]. Other packages look it up with [Find] or [All] and never
// compare a client's name themselves.
package adapter

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
)

// Adapter describes one client. A nil function means that the client lacks that feature.
type Adapter struct {
	// Name is the client's name in commands and handles. Title is its product name.
	Name, Title string
	// SharesFilesWith names a client that reads the same config files. If only one of the two
	// has a saved agent, both use it.
	SharesFilesWith string

	// Files returns the edits that setup makes in a repository, apart from the skill.
	Files func(Options) []File
	// SkillDir is where the client looks for skills. Empty means the directory that most clients share.
	SkillDir string
	// StartDirOnly is set if the client reads its config only from the directory where it starts.
	StartDirOnly bool
	// ApprovedScope describes, for the user, which of the board's tools setup pre-approves. It is empty if the
	// client has no file for approvals.
	ApprovedScope string
	// FirstRunStep describes what the user must accept when the client first starts.
	FirstRunStep string
	// CheckTrust reads the client's settings to see whether the user has done FirstRunStep.
	CheckTrust func(context.Context, repo.Repo) Trust

	// Reply wraps text in the hook output that the client expects at an event. The text is either context for the
	// model, or the reason for blocking a tool call or a stop.
	Reply func(event Event, text string) any
	// ApprovalReply is the hook output that allows a tool call without asking the user.
	ApprovalReply any
	// ForeignPermission returns the reply when this client runs a permission hook from another client's file, or nil.
	ForeignPermission func(Input) any
	// Ignores reports whether to skip an event, because it is spurious or its reply would never reach the model.
	Ignores func(Event, Input, proc.Process) bool
	// DetectCaller returns the name of the client that is running the hook, since some clients run the hooks in other
	// clients' files. It may return "" for this client.
	DetectCaller func(Input) string
	// MatchesMCPName reports whether name is the clientInfo.name that this client sends to an MCP server.
	MatchesMCPName func(name string) bool
	// ToolPrefixes are what the client puts before the name of an aboard tool in its hooks' input.
	ToolPrefixes []string

	// Activity reads whether the client shows itself as working, idle or waiting. It returns "" if it cannot tell.
	Activity func(proc.Process) string

	Sessions Sessions
	Prompts  Prompts
	Waker    *Waker
	OnCall   *OnCall
	// ACPEnv are variables that the client needs under `aboard run --acp`. A command does not say which client
	// it starts, so every command gets them.
	ACPEnv []string
}

// Trust says whether a client's own settings trust a checkout.
type Trust struct {
	// Missing describes what the user has not trusted yet. It is empty if everything is trusted.
	Missing string
	// NeverRun is set if the client has no settings on this machine.
	NeverRun bool
}

// Sessions says how a client's sessions are told apart.
type Sessions struct {
	// PerChat reports whether each chat of a process has a hand of its own.
	// If not, the process has one hand, which lasts through /clear.
	PerChat func(proc.Process) bool
	// CallsNameChat is set if its MCP calls name their chat by the same id as its hooks do.
	CallsNameChat bool
	// ChatEnvVars are the variables that hold the chat id in the client's shell commands. The first one set wins.
	ChatEnvVars []string
	// DirEnvVar is the variable that holds the session's starting directory in the client's hooks.
	DirEnvVar string
	// PIDEnvVar is the variable in which the client passes its own pid to the processes that it starts.
	PIDEnvVar string
	// InTerminal reports whether this process runs in an editor's terminal, where the agent is not an ancestor process.
	InTerminal func() bool
	// SubagentTool is the tool that runs a subagent, for a client whose hooks do not say that they are in one.
	SubagentTool string
	// Headless reports whether a process runs one job, whose last text is its result.
	Headless func(proc.Process) bool
	// Daemon is set if sessions can run in a server that many terminals share.
	Daemon *Daemon
}

// ChatFromEnv returns the chat id in this process's environment, or "".
func (s Sessions) ChatFromEnv() string {
	for _, name := range s.ChatEnvVars {
		if id := os.Getenv(name); id != "" {
			return id
		}
	}
	return ""
}

// Daemon is a server that runs the chats of many terminals, and outlives them.
type Daemon struct {
	// Matches reports whether a client's process is that server.
	Matches func(proc.Process) bool
	// Chats lists its open chats in the checkout that holds dir.
	Chats func(ctx context.Context, dir string) ([]Chat, error)
}

// Chat is a conversation that a daemon has open.
type Chat struct {
	ID string
	// Started is set once the chat has had a turn. Idle is set while no turn is running.
	Started, Idle bool
}

// Waker starts a turn in an idle session.
type Waker struct {
	// Disabled reports whether the installed hook file, given as text, has waking turned off.
	Disabled func(hooks string) bool
	// ReplacesStop reports whether to let the session stop and then wake it, instead of blocking the stop. Some clients
	// show a blocked stop as an error.
	ReplacesStop func(proc.Process) bool
	// Idle asks the client whether a session is idle. It is for clients that can end a turn without running a hook.
	Idle func(context.Context, Target) bool
	// InUse blocks until it knows whether the user still has the session open, and reports the result.
	InUse func(context.Context, Target) bool
	// Send starts the turn, and returns the exit status for the hook.
	Send func(ctx context.Context, to Target, text string) (int, error)
}

// Target is a session to wake or to answer, with the output of the hook that waits for it.
type Target struct {
	Process        proc.Process
	Chat, Dir      string
	Stdout, Stderr io.Writer
}

var registry []*Adapter

func register(a *Adapter) *Adapter {
	registry = append(registry, a)
	return a
}

// All lists the adapters.
func All() []*Adapter { return registry }

// Names lists the clients' names in order.
func Names() []string {
	var names []string
	for _, a := range registry {
		names = append(names, a.Name)
	}
	slices.Sort(names)
	return names
}

// Find returns the adapter with this name or title, or nil. It ignores case, spaces, dashes and a trailing "CLI".
func Find(name string) *Adapter {
	for _, a := range registry {
		if normalizeName(name) == a.Name || normalizeName(name) == normalizeName(a.Title) {
			return a
		}
	}
	return nil
}

func normalizeName(name string) string {
	name = strings.NewReplacer(" ", "", "-", "").Replace(strings.ToLower(name))
	return strings.TrimSuffix(name, "cli")
}

// FindByMCPName returns the adapter of the client that sends this clientInfo.name, or nil.
func FindByMCPName(name string) *Adapter {
	for _, a := range registry {
		if a.MatchesMCPName(name) {
			return a
		}
	}
	return nil
}

func startsWith(prefix string) func(string) bool {
	return func(name string) bool { return strings.HasPrefix(name, prefix) }
}

// SessionsOf returns a client's session rules, or the zero value if the client has no adapter.
func SessionsOf(client string) Sessions {
	if a := Find(client); a != nil {
		return a.Sessions
	}
	return Sessions{}
}

func always(proc.Process) bool { return true }

// servesACP reports whether an editor drives the client through the Agent Client Protocol.
func servesACP(p proc.Process) bool { return p.HasArgument("--acp", "--experimental-acp") }

func hasPrompt(p proc.Process) bool { return p.HasArgument("-p", "--prompt") }

// isHeadlessRun reports whether the client takes its prompt from -p or from a pipe.
func isHeadlessRun(p proc.Process) bool {
	return hasPrompt(p) || (p.Piped() && !servesACP(p))
}
