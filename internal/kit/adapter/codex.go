package adapter

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"aboard/internal/kit/config"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
)

var _ = register(&Adapter{
	Name:           "codex",
	Title:          "Codex",
	Files:          codexFiles,
	ApprovedScope:  allButRetract,
	FirstRunStep:   "trust the project and aboard's hooks",
	CheckTrust:     codexTrust,
	Reply:          defaultReply,
	MatchesMCPName: startsWith("codex"),
	ToolPrefixes:   []string{"mcp__aboard__"},
	Prompts:        Prompts{CanWait: whenHeadless, Reply: defaultDecision, FindDialog: codexDialog},
	OnCall:         codexOnCall,
	Sessions: Sessions{
		// The chat created by /clear does not say which chat it replaces, so it cannot inherit that hand.
		PerChat:       always,
		CallsNameChat: true,
		ChatEnvVars:   []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"},
		Headless:      func(p proc.Process) bool { return p.HasArgument("exec", "e", "review", "mcp-server") },
		Daemon:        &Daemon{Matches: isCodexDaemon, Chats: codexChats},
	},
	Waker: &Waker{Disabled: hasNoWakeFlag, ReplacesStop: always, Idle: codexIdle, InUse: codexInUse, Send: codexQueue},
})

const codexHooksPath = ".codex/hooks.json"

var codexTable = config.Table{Outer: "mcp_servers", Inner: serverName}

// codexSettings are the lines that setup puts at the top of Codex's settings.
var codexSettings = []string{
	"thread_unload_delay_secs = 0 # aboard: a chat that you leave frees its holds at once",
	// The default is one second, and the bridge's handshake may wait six for the board.
	"mcp_optional_startup_grace_ms = 8000 # aboard: the first turn waits for the board's tools",
}

func codexFiles(o Options) []File {
	const settings = ".codex/config.toml"
	// Codex allows the interrupt and session-end hooks at most this many seconds.
	const shortTimeout = 3
	hooks := append(defaultHooks(SessionStart, Prompt, AfterTool, Compact),
		hook{event: BeforeTool, matcher: "^(apply_patch|Edit|Write|Bash|mcp__aboard__.*)$"},
		hook{event: Permission, timeout: waiterTimeoutSeconds},
		hook{event: Stop, flag: o.wakeFlag()},
		hook{event: Interrupt, clientEvent: "Interrupt", flag: o.wakeFlag(), timeout: shortTimeout},
		hook{event: SessionEnd, timeout: shortTimeout})
	return []File{
		{Path: settings, Edit: func(text string) (string, error) {
			for _, line := range codexSettings {
				key, _, _ := strings.Cut(line, " ")
				text = config.SetLine(text, key, line, !o.Remove)
			}
			return text, nil
		}},
		{Path: settings, Content: ContentServer, Edit: o.codexServer, Program: func(text string) string {
			entry, _ := codexTable.Get(text)
			program, _ := entry["command"].(string)
			return program
		}},
		hookFile{path: codexHooksPath, powerShell: true}.edit(o, hooks),
	}
}

func (o Options) codexServer(text string) (string, error) {
	entry, err := codexTable.Get(text)
	switch {
	case err != nil || (o.Remove && entry == nil):
		return text, err
	case o.Remove:
		return codexTable.Put(text, nil)
	}
	before := fmt.Sprint(entry)
	if entry == nil || entry["url"] != nil {
		entry = object{
			// Codex must pass these on for the bridge to find the same credentials and state as the hooks.
			"env_vars": []string{
				"XDG_CONFIG_HOME", "XDG_STATE_HOME", "CODEX_HOME", "ABOARD_URL", "ABOARD_TOKEN", "ABOARD_HAND",
			},
			// This covers the longest wait of the inbox tool and a restart of the board.
			"tool_timeout_sec": 90,
		}
	}
	entry["command"] = o.Program
	entry["args"] = o.bridgeArgs()
	codexApprove(entry, o.Approve)
	if fmt.Sprint(entry) == before {
		return text, nil
	}
	return codexTable.Put(text, entry)
}

// codexApprove adds or removes the approval of the server's tools. Retract keeps Codex's default approval mode.
func codexApprove(entry object, wanted bool) {
	const mode = "default_tools_approval_mode"
	if !wanted && entry[mode] == "approve" {
		delete(entry, mode)
	}
	if !wanted || entry[mode] != nil {
		return
	}
	tools, _ := entry["tools"].(object)
	if tools == nil {
		tools = object{}
	}
	if tools["retract"] == nil {
		tools["retract"] = object{"approval_mode": "auto"}
	}
	entry[mode] = "approve"
	entry["tools"] = tools
}

func codexHome() string { return userDir("CODEX_HOME", ".codex") }

func codexTrust(ctx context.Context, r repo.Repo) Trust {
	var settings struct {
		Projects map[string]struct {
			Level string `toml:"trust_level"`
		}
	}
	content, err := os.ReadFile(filepath.Join(codexHome(), "config.toml"))
	_ = toml.Unmarshal(content, &settings)
	if settings.Projects[r.Root].Level != "trusted" && settings.Projects[r.Main].Level != "trusted" {
		return Trust{Missing: "this project, so it loads neither the server nor the hooks", NeverRun: err != nil}
	}
	for _, h := range codexHooks(ctx, r.Root) {
		if strings.Contains(h.Command, " hook codex ") && (h.TrustStatus != "trusted" || !h.Enabled) {
			return Trust{Missing: "aboard's hooks as they are now, so it does not run them"}
		}
	}
	return Trust{}
}
