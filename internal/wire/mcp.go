package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
)

// HoldsArgumentNames are the names under which the set_status tool accepts its holds argument.
var HoldsArgumentNames = []string{"holds", "hold", "keys"}

// ConversationHand is the hand key for the conversation that an MCP request's
// _meta names, or "". An id that could not travel in HeaderHand is hashed.
func ConversationHand(meta json.RawMessage) string {
	var known struct {
		Turn struct {
			Session string `json:"session_id"`
		} `json:"x-codex-turn-metadata"`
		Thread   string `json:"threadId"`
		VSCode   string `json:"vscode.conversationId"`
		OpenCode string `json:"ai.opencode/sessionID"`
		Session  string `json:"sessionID"`
	}
	_ = json.Unmarshal(meta, &known) // A key of another type is skipped, and the rest still count.
	for _, id := range []string{known.Turn.Session, known.Thread, known.VSCode, known.OpenCode, known.Session} {
		if len(id) > 128 || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
			sum := sha256.Sum256([]byte(id))
			return hex.EncodeToString(sum[:])
		}
		if id != "" {
			return id
		}
	}
	return ""
}

// FromSubagent reports whether an MCP request's _meta says that a subagent of the conversation makes it.
func FromSubagent(meta json.RawMessage) bool {
	var known struct {
		Turn struct {
			Parent string `json:"parent_thread_id"`
		} `json:"x-codex-turn-metadata"`
	}
	_ = json.Unmarshal(meta, &known)
	return known.Turn.Parent != ""
}
