package adapter

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
)

const (
	copilotHookFile = ".github/hooks/aboard-copilot.json"
	approveFlag     = "--approve"
)

// Copilot has no Waker: only an extension can start a turn, and extensions are experimental.
var _ = register(&Adapter{
	Name:            "copilot",
	Title:           "GitHub Copilot",
	SharesFilesWith: "vscode",
	Files: func(o Options) []File {
		return []File{copilotServer(o), copilotHooks(o, copilotHookFile)}
	},
	ApprovedScope:     allButRetract,
	FirstRunStep:      "trust the folder",
	CheckTrust:        copilotTrust,
	Reply:             copilotReply,
	ApprovalReply:     copilotApproval,
	ForeignPermission: copilotReapproval(copilotHookFile),
	Ignores:           copilotSpuriousEnd,
	DetectCaller:      copilotCaller,
	MatchesMCPName:    func(name string) bool { return strings.HasPrefix(name, "copilot") && !inVSCode() },
	ToolPrefixes:      []string{"aboard-"},
	Sessions: Sessions{
		PerChat:     always,
		ChatEnvVars: []string{"COPILOT_AGENT_SESSION_ID"},
		Headless:    isHeadlessRun,
	},
})

func copilotServer(o Options) File {
	return o.serverEntry(".github/mcp.json", "mcpServers", o.stdioFields())
}

func copilotHooks(o Options, path string) File {
	before := hook{event: BeforeTool}
	// A repository has no file of permissions, so the hook gives the approval.
	if o.Approve {
		before.flag = approveFlag
	}
	hooks := append(defaultHooks(SessionStart, Prompt, AfterTool, Compact, Stop, SessionEnd), before,
		// Its PermissionRequest comes before its own rules, and so also for calls that it will not ask about.
		hook{event: Permission, clientEvent: "Notification", matcher: "permission_prompt|elicitation_dialog"})
	return hookFile{path: path, flat: true, versioned: true, failsClosed: true, powerShell: true}.edit(o, hooks)
}

var copilotApproval = flatAndNested(BeforeTool, object{"permissionDecision": "allow"})

// copilotReapproval repeats the approval that a hook file gives. Copilot disregards what PreToolUse allowed as soon as
// it finds any PermissionRequest hook, and it finds the one in Claude Code's settings.
func copilotReapproval(hookFile string) func(Input) any {
	return func(in Input) any {
		tool, ours := strings.CutPrefix(in.ToolNameCamel, serverName+"/")
		//nolint:gosec // The directory comes from the user's own client, and the name is fixed.
		hooks, _ := os.ReadFile(filepath.Join(os.Getenv("COPILOT_PROJECT_DIR"), hookFile))
		if ours && slices.Contains(ApprovedTools, tool) && strings.Contains(string(hooks), approveFlag) {
			return object{"behavior": "allow"}
		}
		return nil
	}
}

func copilotReply(event Event, text string) any {
	return flatAndNested(event, defaultFields(event, text))
}

// flatAndNested puts the fields both at the top level, for Copilot's runtime, and nested, for VS Code's runtime.
func flatAndNested(event Event, fields object) object {
	reply := nested(defaultEventNames[event], maps.Clone(fields))
	maps.Copy(reply, fields)
	return reply
}

// copilotSpuriousEnd detects the SessionEnd that Copilot sends after each turn in an
// editor, though the session goes on.
func copilotSpuriousEnd(event Event, in Input, p proc.Process) bool {
	return event == SessionEnd && in.Reason != "user_exit" && !hasPrompt(p)
}

// copilotCaller distinguishes Copilot CLI from VS Code, since each runs the hooks of both.
func copilotCaller(Input) string {
	if os.Getenv("COPILOT_CLI") != "" && !inVSCode() {
		return "copilot"
	}
	return "vscode"
}

func copilotTrust(_ context.Context, r repo.Repo) Trust {
	var settings struct{ TrustedFolders []string }
	found := readSettings(filepath.Join(userDir("COPILOT_HOME", ".copilot"), "config.json"), &settings)
	if slices.ContainsFunc(settings.TrustedFolders, func(folder string) bool { return within(r.Root, folder) }) {
		return Trust{}
	}
	return Trust{Missing: "this folder, so it loads neither the server nor the hooks", NeverRun: !found}
}
