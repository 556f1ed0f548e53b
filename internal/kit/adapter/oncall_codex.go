package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
)

// `codex exec` never asks for permission, so a job runs in an app server of its own.
var codexOnCall = &OnCall{Args: fixedArgs("app-server"), Drive: driveCodex}

// codexRefusals answers the prompts that reach the app server's client, which are those that no hook has settled.
var codexRefusals = map[string]object{
	"item/commandExecution/requestApproval": {"decision": "decline"},
	"item/fileChange/requestApproval":       {"decision": "decline"},
	"item/permissions/requestApproval":      {"permissions": object{}},
	"item/tool/requestUserInput":            {"answers": object{}},
	"mcpServer/elicitation/request":         {"action": "decline"},
}

// codexMessage is a request, a response or a notification of the app server.
type codexMessage struct {
	ID     json.RawMessage
	Method string
	Error  *struct{ Message string }
	Result struct{ Thread struct{ ID string } }
	Params struct {
		ThreadID string
		Item     struct{ Type, Text string }
		Turn     struct {
			Status string
			Error  struct{ Message string }
		}
	}
}

func driveCodex(job Job, stdin io.WriteCloser, stdout io.Reader) (text string, err error) {
	// If a write fails, the output ends too.
	send := func(message object) { _ = json.NewEncoder(stdin).Encode(message) }
	call := func(id, method string, params object) { send(object{"id": id, "method": method, "params": params}) }
	call("hello", "initialize", object{"clientInfo": object{"name": "aboard", "version": "1"}})
	var thread string
	for line := range jsonLines(stdout) {
		var m codexMessage
		_ = json.Unmarshal(line, &m) // Other messages use some of these names for other shapes.
		switch id := string(m.ID); {
		case m.Method != "" && id != "" && codexRefusals[m.Method] != nil:
			send(object{"id": m.ID, "result": codexRefusals[m.Method]})
		case m.Method != "" && id != "":
			send(object{"id": m.ID, "error": object{"code": -32601, "message": "Nobody is here to answer this."}})
		case m.Error != nil:
			return "", errors.New(m.Error.Message)
		case id == `"hello"` && job.Resume != "":
			call("open", "thread/resume", object{"cwd": job.Dir, "threadId": job.Resume, "excludeTurns": true})
		case id == `"hello"`:
			call("open", "thread/start", object{"cwd": job.Dir})
		case id == `"open"`:
			thread = m.Result.Thread.ID
			job.Opened(thread)
			input := []object{{"type": "text", "text": job.Prompt}}
			call("turn", "turn/start", object{"threadId": thread, "input": input})
		case m.Params.ThreadID != thread:
			// It is a subagent's.
		case m.Method == "item/completed" && m.Params.Item.Type == "agentMessage":
			text = m.Params.Item.Text
		case m.Method == "turn/completed" && m.Params.Turn.Status == "completed":
			return text, nil
		case m.Method == "turn/completed":
			return text, errors.New(cmp.Or(m.Params.Turn.Error.Message, "its turn was "+m.Params.Turn.Status))
		}
	}
	return text, ErrCutShort
}
