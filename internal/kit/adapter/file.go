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

// What a file holds of ours.
const (
	ContentServer = "MCP entry"
	ContentHooks  = "hooks"
	ContentSkill  = "skill"
)

// GeneratedMarker is in every file that setup writes whole. A file without it is the user's.
const GeneratedMarker = "Written by `aboard setup`"

const serverName = "aboard"

// ApprovedTools are the board's tools that setup approves. Retract is left out, since it cannot be undone.
var ApprovedTools = []string{
	"directory", "dm", "follow", "inbox", "memory", "post", "read", "search", "set_status", "whoami",
}

// The values of Adapter.Approves.
const (
	allButRetract = "aboard's MCP tools, except retract"
	wholeServer   = "aboard's MCP tools"
)

// Options is the configuration that is wanted for a client.
type Options struct {
	Client string
	// Dir is the folder that the files' paths start from.
	Dir string
	// Program is how the client starts aboard.
	Program       string
	Wake, Approve bool
	// Remove asks for none of it.
	Remove bool
	// Windows is set if the client runs its hooks there.
	Windows bool
}

func (o Options) approves() bool { return o.Approve && !o.Remove }

// File is one edit of a file. A client may have several for one path.
type File struct {
	// Path has forward slashes.
	Path string
	// Content is what the edit puts there. It is empty for a setting that only serves the rest.
	Content string
	// Edit gives the file's new text, which is empty if nothing is left in it.
	Edit func(text string) (string, error)
	// Program reads from an MCP entry how it starts aboard.
	Program func(text string) string
}

// WholeFile is a file that setup writes whole.
func (o Options) WholeFile(path, content, generated string) File {
	if o.Remove {
		generated = ""
	}
	return File{Path: path, Content: content, Edit: func(text string) (string, error) {
		if (text != "" && !strings.Contains(text, GeneratedMarker)) || strings.ReplaceAll(text, "\r\n", "\n") == generated {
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

// stdioFields gives the fields of the usual MCP entry.
func (o Options) stdioFields() []field {
	return []field{{"command", o.Program}, {"args", o.bridgeArgs()}}
}

// editorStdioFields gives those for an editor, which may start a server outside the repository.
func (o Options) editorStdioFields() []field {
	return []field{{"type", "stdio"}, {"command", o.Program}, {"args", o.bridgeArgs("--dir", "${workspaceFolder}")}}
}

// serverEntry adds the bridge to the list of servers under key. What the user added to its entry stays.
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

// setListed puts values in an array, or takes them out.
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

// setDefault gives a setting a value if it has none, or takes that value back. Another value is the user's choice.
func setDefault(setting *config.Node, wanted bool, value any) error {
	if wanted && setting.Get() == nil {
		return setting.Set(value)
	}
	if !wanted && setting.Get() == value {
		setting.Delete()
	}
	return nil
}

// allowTools edits the permissions that Claude Code and its likes keep in their settings.
func (o Options) allowTools(root *config.Node) error {
	var rules []string
	for _, tool := range ApprovedTools {
		rules = append(rules, "mcp__aboard__"+tool)
	}
	return setListed(root.Key("permissions").Key("allow"), o.approves(), rules...)
}

// userDir gives the directory of a client's own settings: the one that a variable names, or else one in the home.
func userDir(variable, name string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, name)
}

// readSettings decodes as much as it can of a client's own file, and reports whether there is one.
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
