package handle

import (
	"slices"
	"strings"
)

var clients = []string{
	"claude-code", "claude", "codex", "gemini", "cursor", "copilot", "vscode", "opencode",
	"openclaw", "qwen", "aider", "amp", "cline", "goose", "windsurf", "zed",
}

// Project reads the project out of a handle of the form <client>-<project>.
// The longest client name wins, so "claude-code" alone has no project.
// It returns "" too if the rest could not name a channel.
func Project(handle string, moreClients []string) string {
	longest := ""
	for _, client := range slices.Concat(clients, moreClients) {
		client = FoldActor(client)
		if len(client) > len(longest) && strings.HasPrefix(handle+"-", client+"-") {
			longest = client
		}
	}
	project, found := strings.CutPrefix(handle, longest+"-")
	if !found || !Valid(project) {
		return ""
	}
	return project
}
