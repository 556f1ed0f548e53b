package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/kit/proc"
	"aboard/internal/kit/repo"
)

var _ = register(&Adapter{
	Name:           "qwen",
	Title:          "Qwen Code",
	Files:          qwenFiles,
	SkillDir:       ".qwen/skills",
	StartDirOnly:   true,
	ApprovedScope:  allButRetract,
	FirstRunStep:   "approve the aboard server (or run `qwen mcp approve aboard`)",
	CheckTrust:     qwenTrust,
	Reply:          defaultReply,
	MatchesMCPName: startsWith("qwen"),
	ToolPrefixes:   []string{"mcp__aboard__"},
	Sessions: Sessions{
		PerChat:     servesACP,
		ChatEnvVars: []string{"QWEN_CODE_SESSION_ID"},
		DirEnvVar:   "QWEN_PROJECT_DIR",
		Headless:    isHeadlessRun,
	},
	Waker: &Waker{
		Disabled:     hasNoWakeFlag,
		ReplacesStop: func(p proc.Process) bool { return qwenSocket() != "" && !servesACP(p) },
		Send:         qwenSend,
	},
	// Without it, the first prompt does not wait for the board's tools.
	ACPEnv: []string{"QWEN_CODE_LEGACY_MCP_BLOCKING=1"},
})

func qwenFiles(o Options) []File {
	const settings = ".qwen/settings.json"
	hooks := append(defaultHooks(Prompt, AfterTool, SessionEnd),
		hook{event: SessionStart, flag: o.wakeFlag()},
		hook{event: BeforeTool, matcher: "^(edit|write_file|notebook_edit|run_shell_command|mcp__aboard__.*)$"},
		hook{event: Permission, clientEvent: "Notification", matcher: "permission_prompt"},
		hook{event: Stop, flag: o.wakeFlag()},
		hook{event: Interrupt, clientEvent: "Notification", matcher: "idle_prompt", flag: o.wakeFlag()})
	return []File{
		o.serverEntry(settings, "mcpServers", o.stdioFields()),
		hookFile{path: settings}.edit(o, hooks),
		jsonFile(settings, "", o.allowTools),
	}
}

// qwenSocket is where a session takes messages from its own hooks, unless its user has turned that off.
func qwenSocket() string { return os.Getenv("QWEN_CODE_MESSAGING_SOCKET") }

func qwenSend(ctx context.Context, _ Target, text string) (int, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", qwenSocket())
	if err != nil {
		return 0, err
	}
	lines := json.NewEncoder(conn)
	message := object{"role": "user", "content": text}
	return 0, errors.Join(
		lines.Encode(object{"msgV": 1, "type": "auth", "token": os.Getenv("QWEN_CODE_MESSAGING_TOKEN")}),
		lines.Encode(object{
			"msgV": 1, "type": "user", "msgId": uuid.NewString(), "priority": "next", "message": message,
		}),
		conn.Close())
}

func qwenTrust(_ context.Context, r repo.Repo) Trust {
	dir := userDir("QWEN_HOME", ".qwen")
	folder := r.Root
	if runtime.GOOS == "windows" {
		folder = strings.ToLower(folder)
	}
	var approvals map[string]map[string]struct{ Status string }
	readSettings(filepath.Join(dir, "mcpApprovals.json"), &approvals)
	if approvals[folder][serverName].Status == "approved" {
		return Trust{}
	}
	_, err := os.Stat(dir)
	return Trust{Missing: "the aboard server, so it has none of its tools", NeverRun: err != nil}
}
