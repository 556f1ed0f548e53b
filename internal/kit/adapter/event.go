package adapter

// Event is a point in an agent's session at which a hook runs.
type Event string

// The events that a hook can be run for.
const (
	SessionStart Event = "session-start"
	Prompt       Event = "prompt"
	// BeforeTool comes before an edit, a shell command or a call of the board.
	BeforeTool Event = "before-edit"
	// Permission says that the session has stopped to ask its user for permission, or a question.
	Permission Event = "permission"
	AfterTool  Event = "after-tool"
	// Compact is for clients that do not send SessionStart again after compaction.
	Compact Event = "compact"
	Stop    Event = "stop"
	// Interrupt says that the session is idle, although its turn may not have run to a stop.
	Interrupt Event = "interrupt"
	// Wake waits in the background for a reason to start a turn.
	Wake       Event = "wake"
	SessionEnd Event = "session-end"
)

// Events lists every event, in the order of a session.
var Events = []Event{
	SessionStart, Prompt, BeforeTool, Permission, AfterTool, Compact, Stop, Interrupt, Wake, SessionEnd,
}

type object = map[string]any

// defaultEventNames are Claude Code's names for the events, which most clients have adopted.
var defaultEventNames = map[Event]string{
	SessionStart: "SessionStart", Prompt: "UserPromptSubmit", BeforeTool: "PreToolUse", AfterTool: "PostToolUse",
	Compact: "PreCompact", Stop: "Stop", SessionEnd: "SessionEnd", Permission: "PermissionRequest",
}

// defaultFields returns the fields of a reply, in Claude Code's terms.
func defaultFields(event Event, text string) object {
	switch event {
	case BeforeTool:
		return object{"permissionDecision": "deny", "permissionDecisionReason": text}
	case Stop:
		return object{"decision": "block", "reason": text}
	}
	return object{"additionalContext": text}
}

// defaultReply nests the fields under the event's name, except at a stop.
func defaultReply(event Event, text string) any {
	if event == Stop {
		return defaultFields(event, text)
	}
	return nested(defaultEventNames[event], defaultFields(event, text))
}

func nested(event string, fields object) object {
	fields["hookEventName"] = event
	return object{"hookSpecificOutput": fields}
}
