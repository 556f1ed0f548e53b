package adapter

import (
	"os"

	"aboard/internal/kit/proc"
)

var _ = register(&Adapter{
	Name:         "cursor",
	Title:        "Cursor",
	Files:        cursorFiles,
	FirstRunStep: "turn the aboard server on and allow its tools in the MCP settings",
	Reply: func(event Event, text string) any {
		switch event {
		case BeforeTool:
			return object{"permission": "deny", "user_message": text, "agent_message": text}
		case Stop:
			return object{"followup_message": text}
		}
		return object{"additional_context": text}
	},
	Ignores:        func(event Event, _ Input, _ proc.Process) bool { return event == Prompt },
	MatchesMCPName: startsWith("cursor"),
	// Cursor's MCP calls carry no chat id, so all the chats of a window share a hand.
	Sessions: Sessions{
		InTerminal: func() bool { return inVSCodeTerminal() || os.Getenv("CURSOR_AGENT") != "" },
	},
})

func cursorFiles(o Options) []File {
	names := map[Event]string{
		SessionStart: "sessionStart", BeforeTool: "preToolUse", AfterTool: "postToolUse",
		Compact: "preCompact", Stop: "stop",
	}
	hooks := append(defaultHooks(SessionStart, AfterTool, Compact),
		hook{event: BeforeTool, matcher: "Write|Edit|StrReplace|Delete"},
		// By default Cursor allows only five follow-ups per chat. Our hook applies its own rate limit instead.
		hook{event: Stop, extra: object{"loop_limit": nil}})
	return []File{
		o.serverEntry(".cursor/mcp.json", "mcpServers", o.editorStdioFields()),
		hookFile{
			path: ".cursor/hooks.json", eventNames: names, flat: true, versioned: true, powerShell: true,
		}.edit(o, hooks),
	}
}
