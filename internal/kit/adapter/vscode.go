package adapter

import (
	"os"
	"strings"

	"aboard/internal/kit/proc"
)

const vscodeHookFile = ".github/hooks/aboard.json"

// VS Code runs its agent either on its own runtime or on Copilot's, so setup writes the files for both.
var _ = register(&Adapter{
	Name:            "vscode",
	Title:           "VS Code",
	SharesFilesWith: "copilot",
	Files: func(o Options) []File {
		return []File{
			o.serverEntry(".vscode/mcp.json", "servers", o.editorStdioFields()),
			copilotServer(o),
			copilotHooks(o, vscodeHookFile),
		}
	},
	ApprovedScope:     allButRetract,
	FirstRunStep:      "trust the aboard server",
	Reply:             copilotReply,
	ApprovalReply:     copilotApproval,
	ForeignPermission: copilotReapproval(vscodeHookFile),
	Ignores: func(event Event, in Input, p proc.Process) bool {
		// Only Copilot's runtime passes on the context of a prompt.
		return copilotSpuriousEnd(event, in, p) || (event == Prompt && os.Getenv("COPILOT_CLI") == "")
	},
	DetectCaller: copilotCaller,
	MatchesMCPName: func(name string) bool {
		return strings.HasPrefix(name, "Visual Studio Code") || (strings.HasPrefix(name, "copilot") && inVSCode())
	},
	ToolPrefixes: []string{"aboard-", "mcp_aboard_"},
	Sessions: Sessions{
		PerChat:     always,
		ChatEnvVars: []string{"COPILOT_AGENT_SESSION_ID"},
		InTerminal:  inVSCodeTerminal,
		Headless:    hasPrompt,
	},
})

// inVSCode reports whether the editor itself started this process. Its terminals do not get these variables.
func inVSCode() bool { return os.Getenv("VSCODE_PID") != "" || os.Getenv("VSCODE_CWD") != "" }

func inVSCodeTerminal() bool { return os.Getenv("TERM_PROGRAM") == "vscode" }
