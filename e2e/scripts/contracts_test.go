package scripts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// contract is what a client's documentation says about its files and hooks. It shares nothing with the product's own
// tables, so that each checks the other.
//
// Fake clients imitate the editors, which cannot be run here, and Claude Code for the rules that all clients share. The
// real clients are tested in e2e/clients.
type contract struct {
	mcpFile, mcpKey, hookFile string
	// chatField, metaField and chatVariable name the conversation to a hook, an MCP server and a shell.
	chatField, metaField, chatVariable string
	// editor is set if the client starts its servers outside the repository.
	editor bool
	// events maps each hook event to the client's name for it.
	events map[string]string
	// outputFormats has the hook output that the client accepts for each event, with TEXT as a placeholder.
	outputFormats  map[string]string
	addCommonInput func(dir string, input object)
	edit           func(dir, file string) object
}

func contextFormat(event string) string {
	return `{"hookSpecificOutput":{"additionalContext":TEXT,"hookEventName":"` + event + `"}}`
}

// bothFormats has fields for VS Code's own runtime, and again at the top for Copilot's.
func bothFormats(event, before, after string) string {
	nested := `"hookSpecificOutput":{` + before + `"hookEventName":"` + event + `"` + after + `}`
	return `{` + before + nested + after + `}`
}

func editBy(tool, field string) func(dir, file string) object {
	return func(dir, file string) object {
		return object{"tool_name": tool, "tool_input": object{field: filepath.Join(dir, file)}}
	}
}

func inCwd(dir string, input object) { input["cwd"] = dir }

func inCwdWithTimestamp(dir string, input object) {
	input["cwd"], input["timestamp"] = dir, "2030-01-01T12:00:00Z"
}

var usualEvents = map[string]string{
	"start": "SessionStart", "prompt": "UserPromptSubmit", "edit": "PreToolUse",
	"after-tool": "PostToolUse", "compact": "PreCompact", "stop": "Stop", "permission": "PermissionRequest",
}

const denial = `,"permissionDecision":"deny","permissionDecisionReason":TEXT`

var contracts = map[string]contract{
	"claude": {
		mcpFile: ".mcp.json", mcpKey: "mcpServers", hookFile: ".claude/settings.json",
		chatField: "session_id", chatVariable: "CLAUDE_CODE_SESSION_ID",
		events: usualEvents, addCommonInput: inCwd, edit: editBy("Edit", "file_path"),
		outputFormats: map[string]string{
			"start": contextFormat("SessionStart"), "prompt": contextFormat("UserPromptSubmit"),
			"after-tool": contextFormat("PostToolUse"), "stop": contextFormat("Stop"),
			"edit": `{"hookSpecificOutput":{"hookEventName":"PreToolUse"` + denial + `}}`,
		},
	},
	"cursor": {
		mcpFile: ".cursor/mcp.json", mcpKey: "mcpServers", hookFile: ".cursor/hooks.json", chatField: "conversation_id",
		editor: true,
		events: map[string]string{
			"start": "sessionStart", "prompt": "beforeSubmitPrompt", "edit": "preToolUse",
			"after-tool": "postToolUse", "compact": "preCompact", "stop": "stop",
		},
		outputFormats: map[string]string{
			"start": `{"additional_context":TEXT}`, "after-tool": `{"additional_context":TEXT}`,
			"edit": `{"agent_message":TEXT,"permission":"deny","user_message":TEXT}`,
			"stop": `{"followup_message":TEXT}`,
		},
		addCommonInput: func(dir string, input object) {
			input["workspace_roots"], input["cursor_version"] = []string{dir}, "2.4"
		},
		edit: editBy("Write", "file_path"),
	},
	"vscode": {
		mcpFile: ".vscode/mcp.json", mcpKey: "servers", hookFile: ".github/hooks/aboard.json",
		chatField: "sessionId", metaField: "vscode.conversationId", editor: true,
		events: usualEvents,
		outputFormats: map[string]string{
			"start":      bothFormats("SessionStart", `"additionalContext":TEXT,`, ""),
			"after-tool": bothFormats("PostToolUse", `"additionalContext":TEXT,`, ""),
			"edit":       bothFormats("PreToolUse", "", denial),
			"stop":       bothFormats("Stop", `"decision":"block",`, `,"reason":TEXT`),
		},
		addCommonInput: inCwdWithTimestamp, edit: editBy("replace_string_in_file", "filePath"),
	},
}

func readConfig(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if content, err = hujson.Standardize(content); err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}

// server gives the command line of the MCP server named aboard.
func (c contract) server() ([]string, error) {
	var file object
	if err := readConfig(c.mcpFile, &file); err != nil {
		return nil, err
	}
	entry := file[c.mcpKey].(object)["aboard"].(object)
	words := []string{entry["command"].(string)}
	for _, arg := range entry["args"].([]any) {
		words = append(words, arg.(string))
	}
	return words, nil
}

type handler struct {
	Matcher, Command string
	AsyncRewake      bool
	Hooks            []handler
}

func (c contract) handlers(event, tool string) ([]handler, error) {
	var file struct{ Hooks map[string][]handler }
	err := readConfig(c.hookFile, &file)
	var found []handler
	for _, entry := range file.Hooks[c.events[event]] {
		switch {
		case entry.Matcher != "" && !regexp.MustCompile("^("+entry.Matcher+")$").MatchString(tool):
		case c.editor:
			found = append(found, entry)
		default:
			found = append(found, entry.Hooks...)
		}
	}
	return found, err
}

// parseHookOutput gives the text in a hook's output, which must have the documented form and nothing more.
func (c contract) parseHookOutput(event, output string) (string, error) {
	format := strings.ReplaceAll(regexp.QuoteMeta(c.outputFormats[event]), "TEXT", `("(?:[^"\\]|\\.)*")`)
	match := regexp.MustCompile("^" + format + "\n$").FindStringSubmatch(output)
	if len(match) < 2 {
		return "", fmt.Errorf("at %s the client does not take %s", event, output)
	}
	var text string
	err := json.Unmarshal([]byte(match[1]), &text)
	return text + "\n", err
}
