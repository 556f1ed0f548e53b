package adapter

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"aboard/internal/kit/config"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
	"aboard/internal/wire"
)

var _ = register(&Adapter{
	Name:          "claude",
	Title:         "Claude Code",
	Files:         claudeFiles,
	SkillDir:      ".claude/skills",
	StartDirOnly:  true,
	ApprovedScope: allButRetract,
	FirstRunStep:  "trust the folder",
	CheckTrust:    claudeTrust,
	Reply: func(event Event, text string) any {
		// Added context continues the turn just as blocking the stop would, and is not shown as an error.
		if event == Stop {
			return nested("Stop", object{"additionalContext": text})
		}
		return defaultReply(event, text)
	},
	DetectCaller:   claudeCaller,
	MatchesMCPName: startsWith("claude-code"),
	ToolPrefixes:   []string{"mcp__aboard__"},
	Activity:       claudeActivity,
	Prompts: Prompts{
		// A subagent in the background gets its dialog only after the hook.
		CanWait: func(in Input, headless bool) bool { return headless || in.Subagent == "" },
		Reply:   defaultDecision,
	},
	Sessions: Sessions{
		ChatEnvVars: []string{"CLAUDE_CODE_SESSION_ID"},
		DirEnvVar:   "CLAUDE_PROJECT_DIR",
		PIDEnvVar:   "CLAUDE_PID",
		Headless: func(p proc.Process) bool {
			return strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk") || p.HasArgument("-p", "--print")
		},
	},
	OnCall: claudeOnCall,
	Waker: &Waker{
		Disabled: func(hooks string) bool {
			return strings.Contains(hooks, " hook claude stop") && !strings.Contains(hooks, " hook claude wake")
		},
		Idle: func(_ context.Context, t Target) bool { return claudeActivity(t.Process) == wire.ActivityIdle },
		// A background hook that exits with status 2 starts a turn, with its standard error as the prompt.
		Send: func(_ context.Context, to Target, text string) (int, error) {
			_, err := fmt.Fprintln(to.Stderr, text)
			return 2, err
		},
	},
})

func claudeFiles(o Options) []File {
	const settings = ".claude/settings.json"
	hooks := append(defaultHooks(SessionStart, Prompt, AfterTool, Stop, SessionEnd),
		hook{event: BeforeTool, matcher: "^(Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|mcp__aboard__.*)$"},
		hook{event: Permission, timeout: waiterTimeoutSeconds})
	// No hook runs after an interrupt, so a waiter is started at the beginning of each turn too.
	for _, event := range []Event{SessionStart, Prompt, Stop} {
		if o.Wake {
			extra := object{"asyncRewake": true, "rewakeSummary": "News from aboard", "rewakeMessage": "A hook says:"}
			hooks = append(hooks, hook{
				event: Wake, clientEvent: defaultEventNames[event], timeout: waiterTimeoutSeconds, extra: extra,
			})
		}
	}
	return []File{
		o.serverEntry(".mcp.json", "mcpServers", o.stdioFields()),
		// Copilot CLI reads this file too.
		hookFile{path: settings, failsClosed: true}.edit(o, hooks),
		jsonFile(settings, "", o.allowTools),
		jsonFile(settings, "", func(root *config.Node) error {
			return setListed(root.Key("enabledMcpjsonServers"), o.approves(), serverName)
		}),
	}
}

// claudeCaller detects the other clients that run the hooks in Claude Code's settings. They would
// block on its background wake hook.
func claudeCaller(in Input) string {
	switch {
	case in.CursorVersion != "":
		return "cursor"
	case in.Timestamp != nil && os.Getenv("COPILOT_PROJECT_DIR") != "":
		return "copilot"
	case in.SessionIDCamel != "" || (in.Timestamp != nil && os.Getenv("CLAUDE_CODE_SESSION_ID") == ""):
		return "vscode"
	}
	return ""
}

// claudeActivity reads the status that Claude Code keeps for each of its running sessions.
func claudeActivity(p proc.Process) string {
	var session struct{ Status string }
	name := strconv.Itoa(p.PID) + ".json"
	readSettings(filepath.Join(userDir("CLAUDE_CONFIG_DIR", ".claude"), "sessions", name), &session)
	return map[string]string{
		"busy": wire.ActivityWorking, "idle": wire.ActivityIdle, "waiting": wire.ActivityWaiting,
	}[session.Status]
}

func claudeTrust(_ context.Context, r repo.Repo) Trust {
	var settings struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	found := readSettings(filepath.Join(userDir("CLAUDE_CONFIG_DIR", ""), ".claude.json"), &settings)
	for folder, project := range settings.Projects {
		if project.HasTrustDialogAccepted && (within(r.Root, folder) || within(r.Main, folder)) {
			return Trust{}
		}
	}
	return Trust{Missing: "this folder, so it ignores the approval of aboard's tools", NeverRun: !found}
}
