package adapter

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"aboard/internal/kit/config"
)

// The values of File.Content.
const (
	ContentServer = "MCP entry"
	ContentHooks  = "hooks"
	ContentSkill  = "skill"
)

// GeneratedMarker is in every file that setup generates entirely. A file without it belongs to the user.
const GeneratedMarker = "Written by `aboard setup`"

const serverName = "aboard"

// ApprovedTools are the board's tools that setup approves. Retract is left out, since it cannot be undone.
var ApprovedTools = []string{
	"directory", "dm", "follow", "inbox", "memory", "post", "read", "search", "set_status", "task", "whoami",
}

// The values of Adapter.ApprovedScope.
const (
	allButRetract = "aboard's MCP tools, except retract"
	wholeServer   = "aboard's MCP tools"
)

// Options is the desired configuration of a client.
type Options struct {
	Client string
	// Dir is the folder that the files' paths start from.
	Dir string
	// Program is how the client starts aboard.
	Program       string
	Wake, Approve bool
	// Remove asks for the edits that uninstall everything.
	Remove bool
	// Windows is set if the hooks will run on Windows.
	Windows bool
}

func (o Options) approves() bool { return o.Approve && !o.Remove }

// File is one edit of a file. A client may have several for one path.
type File struct {
	// Path has forward slashes.
	Path string
	// Content names what the edit installs. It is empty for a supporting setting.
	Content string
	// Edit returns the file's new text, which is empty if nothing is left in it.
	Edit func(text string) (string, error)
	// Program returns the command in the file's MCP entry. It is set only when Content is ContentServer.
	Program func(text string) string
}

// WholeFile returns an edit that replaces the entire file, unless the user has written or taken over that file.
func (o Options) WholeFile(path, content, generated string) File {
	if o.Remove {
		generated = ""
	}
	return File{Path: path, Content: content, Edit: func(text string) (string, error) {
		usersOwn := text != "" && !strings.Contains(text, GeneratedMarker)
		if usersOwn || strings.ReplaceAll(text, "\r\n", "\n") == generated {
			return text, nil
		}
		return generated, nil
	}}
}

func jsonFile(path, content string, change func(root *config.Node) error) File {
	return File{Path: path, Content: content, Edit: func(text string) (string, error) {
		file, err := config.ParseJSON(text)
		if err != nil {
			return "", err
		}
		before := file.String()
		if err := change(file.Root()); err != nil {
			return "", err
		}
		switch {
		case file.String() == before:
			return text, nil
		case file.Empty():
			return "", nil
		}
		return file.String(), nil
	}}
}

// field is a member of an MCP entry.
type field struct {
	name  string
	value any
}

func (o Options) bridgeArgs(more ...string) []string {
	return append([]string{"mcp", "--client", o.Client}, more...)
}

// stdioFields returns the fields of the usual MCP entry.
func (o Options) stdioFields() []field {
	return []field{{"command", o.Program}, {"args", o.bridgeArgs()}}
}

// editorStdioFields is stdioFields for an editor, which may start the server outside the repository.
func (o Options) editorStdioFields() []field {
	return []field{{"type", "stdio"}, {"command", o.Program}, {"args", o.bridgeArgs("--dir", "${workspaceFolder}")}}
}

// serverEntry returns an edit that adds the bridge to the MCP servers under key. Fields that the user added are kept.
func (o Options) serverEntry(path, key string, fields []field) File {
	file := jsonFile(path, ContentServer, func(root *config.Node) error {
		entry := root.Key(key).Key(serverName)
		if o.Remove {
			entry.Delete()
			return nil
		}
		if entry.Key("url").Get() != nil || entry.Key("httpUrl").Get() != nil {
			if err := entry.Set(struct{}{}); err != nil {
				return err
			}
		}
		for _, f := range fields {
			if err := entry.Key(f.name).Set(f.value); err != nil {
				return err
			}
		}
		return nil
	})
	file.Program = func(text string) string {
		parsed, err := config.ParseJSON(text)
		if err != nil {
			return ""
		}
		command := parsed.Root().Key(key).Key(serverName).Key("command")
		if words := command.Children(); len(words) > 0 {
			command = words[len(words)-1]
		}
		return strings.TrimSpace(command.Text())
	}
	return file
}

// setListed adds the values to an array if wanted is true, and removes them otherwise.
func setListed(list *config.Node, wanted bool, values ...string) error {
	for _, value := range values {
		elements := list.Children()
		at := slices.IndexFunc(elements, func(n *config.Node) bool { return n.Text() == value })
		if at >= 0 && !wanted {
			elements[at].Delete()
		}
		if at < 0 && wanted {
			if err := list.Append(value); err != nil {
				return err
			}
		}
	}
	return nil
}

// setDefault sets an unset setting to value if wanted is true, and otherwise deletes the setting if it equals value.
// Any other value is the user's choice and is kept.
func setDefault(setting *config.Node, wanted bool, value any) error {
	if wanted && setting.Get() == nil {
		return setting.Set(value)
	}
	if !wanted && setting.Get() == value {
		setting.Delete()
	}
	return nil
}

// allowTools edits permissions.allow, which Claude Code and clients modelled on it keep in their settings.
func (o Options) allowTools(root *config.Node) error {
	var rules []string
	for _, tool := range ApprovedTools {
		rules = append(rules, "mcp__aboard__"+tool)
	}
	return setListed(root.Key("permissions").Key("allow"), o.approves(), rules...)
}

// userDir returns a client's settings directory: the value of variable if it is set, or else ~/name.
func userDir(variable, name string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, name)
}

// readSettings decodes a client's settings file, ignoring errors, and reports whether the file could be read.
func readSettings(path string, into any) bool {
	content, err := os.ReadFile(path)
	standard, _ := hujson.Standardize(content)
	_ = json.Unmarshal(standard, into)
	return err == nil
}

// within reports whether dir is folder, or under it.
func within(dir, folder string) bool {
	relative, err := filepath.Rel(folder, dir)
	return err == nil && filepath.IsLocal(relative)
}
