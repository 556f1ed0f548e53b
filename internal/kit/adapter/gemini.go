package adapter

import (
	"context"
	"os"
	"path/filepath"

	"aboard/internal/kit/config"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
)

// Gemini has no Waker. The only way to start a turn is a background command's output, which it treats as user input.
var _ = register(&Adapter{
	Name:         "gemini",
	Title:        "Gemini CLI",
	Files:        geminiFiles,
	StartDirOnly: true,
	// A per-tool list in the project would replace the user's own list.
	ApprovedScope: wholeServer,
	FirstRunStep:  "trust the folder",
	CheckTrust:    geminiTrust,
	Reply: func(event Event, text string) any {
		switch event {
		case Stop:
			return object{
				"decision":      "deny",
				"reason":        text,
				"systemMessage": "there is news from aboard, so it goes on",
			}
		case BeforeTool:
			return object{"decision": "deny", "reason": text}
		}
		return nested(geminiEventNames[event], defaultFields(event, text))
	},
	Ignores: func(event Event, in Input, _ proc.Process) bool {
		// Gemini reports an automatic compression on every turn, and drops SessionStart context after /clear.
		return (event == Compact && in.Trigger == "auto") || (event == SessionStart && in.Source == "clear")
	},
	MatchesMCPName: startsWith("gemini-cli"),
	ToolPrefixes:   []string{"mcp_aboard_"},
	OnCall:         geminiOnCall,
	Sessions:       Sessions{PerChat: servesACP, SubagentTool: "invoke_agent", Headless: isHeadlessRun},
})

var geminiEventNames = map[Event]string{
	SessionStart: "SessionStart", Prompt: "BeforeAgent", BeforeTool: "BeforeTool", AfterTool: "AfterTool",
	Compact: "PreCompress", Stop: "AfterAgent", SessionEnd: "SessionEnd", Permission: "Notification",
}

func geminiFiles(o Options) []File {
	const settings = ".gemini/settings.json"
	hooks := append(defaultHooks(SessionStart, Prompt, Permission, AfterTool, Compact, Stop, SessionEnd),
		hook{event: BeforeTool, matcher: "^(write_file|replace|run_shell_command|invoke_agent|mcp_aboard_.*)$"})
	return []File{
		o.serverEntry(settings, "mcpServers", o.stdioFields()),
		hookFile{
			path: settings, eventNames: geminiEventNames, milliseconds: true, failsClosed: true, powerShell: true,
		}.edit(o, hooks),
		jsonFile(settings, "", func(root *config.Node) error {
			return setDefault(root.Key("mcpServers").Key(serverName).Key("trust"), o.approves(), true)
		}),
		// At the lower verbosity, Gemini prints "This request failed" whenever a hook blocks a stop.
		jsonFile(settings, "", func(root *config.Node) error {
			return setDefault(root.Key("ui").Key("errorVerbosity"), !o.Remove, "full")
		}),
	}
}

func geminiTrust(_ context.Context, r repo.Repo) Trust {
	dir := filepath.Join(userDir("GEMINI_CLI_HOME", ""), ".gemini")
	var settings struct {
		Security struct{ FolderTrust struct{ Enabled *bool } }
	}
	found := readSettings(filepath.Join(dir, "settings.json"), &settings)
	enabled := settings.Security.FolderTrust.Enabled
	if (enabled != nil && !*enabled) || os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return Trust{}
	}
	var rules map[string]string
	readSettings(filepath.Join(dir, "trustedFolders.json"), &rules)
	nearest := ""
	for path, rule := range rules {
		folder := path
		if rule == "TRUST_PARENT" {
			folder = filepath.Dir(path)
		}
		if within(r.Root, folder) && len(path) > len(nearest) {
			nearest = path
		}
	}
	if nearest != "" && rules[nearest] != "DO_NOT_TRUST" {
		return Trust{}
	}
	return Trust{Missing: "this folder, so it loads neither the server nor the hooks", NeverRun: !found}
}
