// Package adapter holds all that differs between agent clients: their files, the shapes of their hooks,
// what a session is, and how an idle one is woken. Each client is one file, which registers one Adapter.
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

// Adapter describes one client. A function that is nil stands for a thing that the client does not do.
type Adapter struct {
	// Name is the client's name in commands and handles, and Title is its maker's.
	Name, Title string
	// SharesFilesWith is a client that reads the same files. Either speaks as the other's agent if it has none.
	SharesFilesWith string

	// Files gives what setup edits in a repository, apart from the skill.
	Files func(Options) []File
	// SkillDir is where it looks for skills. Empty means the directory that most clients share.
	SkillDir string
	// StartDirOnly is set if it reads its files only in the folder where it starts.
	StartDirOnly bool
	// ApprovedScope says which of the board's tools setup approves. It is empty if the client has no file for that.
	ApprovedScope string
	// FirstRunStep is what its user has to accept once.
	FirstRunStep string
	// CheckTrust reads whether its user has done so.
	CheckTrust func(context.Context, repo.Repo) Trust

	// Reply puts text in the form that the client takes at an event: context for the model,
	// or the reason why a tool call or a stop is turned back.
	Reply func(event Event, text string) any
	// ApprovalReply is the reply that lets a tool call through with no prompt.
	ApprovalReply any
	// Ignores reports whether to take no notice of an event, or of a reply that would never reach the model.
	Ignores func(Event, Input, proc.Process) bool
	// DetectCaller names the client that is running a hook out of this one's files. It gives "" for this one.
	DetectCaller func(Input) string
	// MatchesMCPName reports whether this is the client that gives an MCP server that name.
	MatchesMCPName func(name string) bool
	// ToolPrefixes come before the name of a board's tool in the input of its hooks.
	ToolPrefixes []string

	Sessions Sessions
	Waker    *Waker
}

// Trust is what a client's own settings say of a checkout.
type Trust struct {
	// Missing is what its user has yet to trust, if anything.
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
	// ChatEnvVars name the chat in the environment of the client's shell commands. The first that is set counts.
	ChatEnvVars []string
	// DirEnvVar names the folder where the session began, in the environment of its hooks.
	DirEnvVar string
	// InTerminal reports whether this process is in a terminal of an editor, where the agent is no ancestor.
	InTerminal func() bool
	// SubagentTool is the tool that runs a subagent, for a client whose hooks do not say that they are in one.
	SubagentTool string
	// Headless reports whether a process runs one job, whose last text is its result.
	Headless func(proc.Process) bool
	// Daemon is set if sessions can run in a server that many terminals share.
	Daemon *Daemon
}

// ChatFromEnv gives the chat that this process's environment names, if any.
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
	// Started is set once it has had a turn, and Idle while it is in none.
	Started, Idle bool
}

// Waker starts a turn in an idle session.
type Waker struct {
	// Disabled reports whether the text of the client's hooks says that its user wants no waking.
	Disabled func(hooks string) bool
	// ReplacesStop reports whether to let a session stop and wake it at once.
	// It is for a client that shows a stop that is turned back as an error.
	ReplacesStop func(proc.Process) bool
	// Idle asks whether a session is idle, for a client that can end a turn and run no hook.
	Idle func(context.Context, Target) bool
	// InUse waits until the session is known to be one that its user has not left. It reports false if it is not.
	InUse func(context.Context, Target) bool
	// Send starts the turn, and gives the exit status for the hook.
	Send func(ctx context.Context, to Target, text string) (int, error)
}

// Target is a session to wake, with the output of the hook that waits for it.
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

// Find gives the adapter of a client, named as in a command or as its maker writes it, or nil.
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

// FindByMCPName gives the adapter of the client that gives an MCP server this name, or nil.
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

// SessionsOf gives the rules for a client's sessions, which are the usual ones if it has no adapter.
func SessionsOf(client string) Sessions {
	if a := Find(client); a != nil {
		return a.Sessions
	}
	return Sessions{}
}

func always(proc.Process) bool { return true }

// servesACP tells a client that an editor drives, through the Agent Client Protocol.
func servesACP(p proc.Process) bool { return p.HasArgument("--acp", "--experimental-acp") }

func hasPrompt(p proc.Process) bool { return p.HasArgument("-p", "--prompt") }

// isHeadlessRun tells a headless run of a client that takes its prompt from -p or from a pipe.
func isHeadlessRun(p proc.Process) bool {
	return hasPrompt(p) || (p.Piped() && !servesACP(p))
}
