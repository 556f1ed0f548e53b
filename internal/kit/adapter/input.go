package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Input is the JSON that a client passes to a hook. It is the union of all clients' fields.
type Input struct {
	SessionID      string   `json:"session_id"`
	SessionIDCamel string   `json:"sessionId"`
	ConversationID string   `json:"conversation_id"`
	Cwd            string   `json:"cwd"`
	WorkspaceRoots []string `json:"workspace_roots"`
	// Source is why a session starts, and Reason why it ends.
	Source  string `json:"source"`
	Reason  string `json:"reason"`
	Trigger string `json:"trigger"`
	// Prompt is the user's prompt. It is present but empty when a client runs its prompt hook between tool calls.
	Prompt *string `json:"prompt"`
	Status string  `json:"status"`
	// Subagent is set inside a subagent. Parent is the parent session's id, when SessionID is the subagent's own.
	Subagent      string          `json:"agent_id"`
	Parent        string          `json:"parent_agent_id"`
	ToolName      string          `json:"tool_name"`
	ToolNameCamel string          `json:"toolName,omitempty"`
	ToolInput     json.RawMessage `json:"tool_input"`
	ToolResponse  json.RawMessage `json:"tool_response,omitempty"`
	CursorVersion string          `json:"cursor_version"`
	Timestamp     json.RawMessage `json:"timestamp"`
}

// ReadInput reads a hook's standard input, which may be empty.
func ReadInput(stdin io.Reader) (Input, error) {
	var in Input
	err := json.NewDecoder(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop))).Decode(&in)
	in.Cwd = nativePath(in.Cwd)
	for i, root := range in.WorkspaceRoots {
		in.WorkspaceRoots[i] = nativePath(root)
	}
	// Tolerate a field of an unexpected type: the other fields are still decoded.
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err == nil || mistyped || errors.Is(err, io.EOF) {
		return in, nil
	}
	return in, fmt.Errorf("standard input is not the JSON that a client gives its hooks: %w", err)
}

// nativePath strips the leading slash from a Windows path that an editor took from a URI, such as /c:/src.
func nativePath(path string) string {
	if len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return path[1:]
	}
	return path
}

// Chat is the client's id for the conversation.
func (in Input) Chat() string {
	return cmp.Or(in.Parent, in.ConversationID, in.SessionID, in.SessionIDCamel)
}

// Dir is the session's working directory.
func (in Input) Dir() string {
	dir := in.Cwd
	if dir == "" && len(in.WorkspaceRoots) > 0 {
		dir = in.WorkspaceRoots[0]
	}
	if dir == "" {
		dir, _ = os.Getwd()
	}
	return dir
}

// StartDir is where a hook's session began. Its shell may have moved since.
func (a *Adapter) StartDir(in Input) string {
	if len(in.WorkspaceRoots) == 1 {
		return in.WorkspaceRoots[0]
	}
	return cmp.Or(os.Getenv(a.Sessions.DirEnvVar), in.Dir())
}

// BoardTool returns the name of the board's tool that a hook is run for, or "" if it is for another.
func (a *Adapter) BoardTool(in Input) string {
	for _, prefix := range a.ToolPrefixes {
		if tool, ok := strings.CutPrefix(in.ToolName, prefix); ok {
			return tool
		}
	}
	return ""
}

// ShellCommand returns the command that a tool call would run, if it is a call of the shell.
func (in Input) ShellCommand() string {
	var arguments struct{ Command string }
	if containsAny(strings.ToLower(in.ToolName), "bash", "shell", "terminal") {
		_ = json.Unmarshal(in.ToolInput, &arguments)
	}
	return arguments.Command
}

// EditedFiles lists the files that a tool call would change. Not every client can limit a hook to some tools, so this
// also filters by the tool's name.
func (in Input) EditedFiles() []string {
	if command := in.ShellCommand(); containsAny(command, "apply_patch", "applypatch") {
		return patchedByShell(command)
	}
	name := strings.ToLower(in.ToolName)
	edits := containsAny(name, "edit", "write", "replace", "patch", "create_file", "createfile", "delete")
	if !edits || strings.HasPrefix(name, "mcp") {
		return nil
	}
	var arguments any
	_ = json.Unmarshal(in.ToolInput, &arguments)
	return filesIn("input", arguments)
}

// ToolFailed reports whether a tool call's result is an error. Most clients run no hook after such a call.
func (in Input) ToolFailed() bool {
	var response struct{ Error any }
	_ = json.Unmarshal(in.ToolResponse, &response)
	return response.Error != nil && response.Error != ""
}

// patchedByShell reads a patch in a shell command, which may begin with `cd DIR &&`.
func patchedByShell(command string) []string {
	files := filesIn("patch", command)
	first, _, _ := strings.Cut(command, "&&")
	words, _ := shellquote.Split(first)
	for i, file := range files {
		if len(words) == 2 && words[0] == "cd" && !filepath.IsAbs(file) {
			files[i] = filepath.Join(words[1], file)
		}
	}
	return files
}

func containsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

func filesIn(field string, value any) (files []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			files = append(files, filesIn(name, inner)...)
		}
	case []any:
		for _, inner := range value {
			files = append(files, filesIn(field, inner)...)
		}
	case string:
		switch field {
		case "file_path", "filePath", "notebook_path", "path", "files", "target_file":
			return []string{nativePath(value)}
		case "command", "input", "patch", "patchText":
			header := regexp.MustCompile(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$`)
			for _, match := range header.FindAllStringSubmatch(value, -1) {
				files = append(files, strings.TrimSpace(match[1]))
			}
		}
	}
	return files
}
