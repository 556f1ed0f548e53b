package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/saved"
)

// Most clients do not say which chat an MCP call or a shell command comes from, or whether a subagent made it. The hook
// that runs before the call does know, so it records the call for the bridge or the command to look up.

// ErrSubagent rejects a subagent's call that would consume its parent session's words or change its holds or tasks.
var ErrSubagent = errors.New("a subagent has no inbox, status or tasks; they belong to the session that " +
	"started it, whose holds cover its edits. Say in your result what that session should take or answer")

const maxCalls = 32

// call is a call of one of the board's tools.
type call struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	Chat      string `json:"chat"`
	Subagent  bool   `json:"subagent,omitempty"`
}

// fingerprint hashes JSON arguments, ignoring key order and whitespace.
func fingerprint(arguments json.RawMessage) string {
	var value any
	_ = json.Unmarshal(arguments, &value)
	encoded, _ := json.Marshal(value)
	return saved.Hash(string(encoded))
}

// observeHook records the tool calls, turns and subagents that a hook reveals.
func (r *record) observeHook(s Session, obs Observation) {
	a := adapter.Find(obs.Client)
	if a == nil {
		return
	}
	if tool := a.BoardTool(obs.Input); tool != "" && obs.Event == adapter.BeforeTool && !a.Sessions.CallsNameChat {
		next := call{tool, fingerprint(obs.Input.ToolInput), s.Chat, s.Subagent}
		r.Calls = append(r.Calls[max(0, len(r.Calls)-maxCalls):], next)
	}
	c := r.chatOf(s)
	runsSubagent := a.Sessions.SubagentTool != "" && obs.Input.ToolName == a.Sessions.SubagentTool
	switch {
	case c == nil:
	case obs.startsOrEndsTurn():
		c.InTurn = obs.Event == adapter.Prompt
		c.Subagents = 0
		c.SubagentShell = false
	case runsSubagent && obs.Event == adapter.BeforeTool:
		c.Subagents++
	case runsSubagent && obs.Event == adapter.AfterTool:
		c.Subagents = max(0, c.Subagents-1)
	case obs.Event == adapter.BeforeTool && strings.Contains(obs.Input.ShellCommand(), "aboard"):
		c.SubagentShell = s.Subagent
	}
}

func (obs Observation) startsOrEndsTurn() bool {
	return !obs.Subagent && (obs.Event == adapter.Prompt || obs.Event == adapter.Stop)
}

// chatOf returns a session's chat or, if it names none, the latest with its hand.
func (r *record) chatOf(s Session) *chat {
	if c := r.find(s.Chat); c != nil {
		return c
	}
	for i, c := range slices.Backward(r.Chats) {
		if c.Hand == s.Hand {
			return &r.Chats[i]
		}
	}
	return nil
}

// findCall returns the latest recorded call of tool with these arguments. If there is none it returns the latest with
// any arguments, since a client may alter them after the hook.
func (r *record) findCall(tool string, arguments json.RawMessage) (call, bool) {
	var latest call
	same := fingerprint(arguments)
	for _, c := range slices.Backward(r.Calls) {
		if c.Tool == tool && c.Arguments == same {
			return c, true
		}
		if c.Tool == tool && latest.Tool == "" {
			latest = c
		}
	}
	return latest, latest.Tool != ""
}

// onlyInTurn returns the chat that is in a turn, if just one is.
func (r *record) onlyInTurn() *chat {
	var only *chat
	for i, c := range r.Chats {
		switch {
		case !c.InTurn || c.Ended:
		case only != nil:
			return nil
		default:
			only = &r.Chats[i]
		}
	}
	return only
}

// unassignedBridge returns the pid of the newest bridge that serves no chat, which is likely to be a new chat's own.
func (r *record) unassignedBridge() int {
	for _, bridge := range slices.Backward(r.Bridges) {
		if r.servedBy(bridge.PID) == nil {
			return bridge.PID
		}
	}
	return 0
}

func (r *record) servedBy(bridge int) *chat {
	if at := slices.IndexFunc(r.Chats, func(c chat) bool { return c.Bridge == bridge }); at >= 0 {
		return &r.Chats[at]
	}
	return nil
}

// inferChat guesses the chat of a call that no hook recorded, for clients that run one bridge per chat. If exactly one
// chat is in a turn, the call is that chat's, and the bridge is reassigned to it.
func (r *record) inferChat(bridge int) string {
	assigned := r.servedBy(bridge)
	only := r.onlyInTurn()
	switch {
	case only == nil && assigned == nil:
		return ""
	case only == nil:
		return assigned.ID
	case assigned != nil:
		assigned.Bridge = only.Bridge
	}
	only.Bridge = bridge
	return only.ID
}

// shellSession returns the session of a shell command under the record's process.
func (r *record) shellSession() Session {
	s := r.session(cmp.Or(r.envChat(), r.onlyInTurn()))
	c := r.chatOf(s)
	s.Subagent = c != nil && c.SubagentShell
	return s
}
