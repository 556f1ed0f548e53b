package bridge

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Error codes of JSON-RPC.
const (
	codeParse    = -32700
	codeInvalid  = -32600
	codeNoMethod = -32601
	codeInternal = -32603
)

type object = map[string]any

// message has the fields of a JSON-RPC message that the bridge inspects, and the raw bytes that it relays.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		ProtocolVersion string                `json:"protocolVersion"`
		RequestID       json.RawMessage       `json:"requestId"`
		Meta            json.RawMessage       `json:"_meta"`
		ClientInfo      struct{ Name string } `json:"clientInfo"`
		Name            string                `json:"name"`
		Arguments       json.RawMessage       `json:"arguments"`
	} `json:"params"`
	Result json.RawMessage `json:"result"`

	raw []byte
}

// parse decodes a message. A field of an unexpected type is left empty, for the server to reject.
func parse(raw []byte) message {
	m := message{raw: bytes.Clone(raw)}
	_ = json.Unmarshal(raw, &m)
	return m
}

// isLongPoll reports whether a call has a wait argument, as a number or a string.
func (m message) isLongPoll() bool {
	var arguments struct{ Wait any }
	_ = json.Unmarshal(m.Params.Arguments, &arguments)
	return arguments.Wait != nil && arguments.Wait != "" && arguments.Wait != 0.0
}

// deniedToSubagents reports whether a call would consume its hand's words, or change its holds or tasks.
func (m message) deniedToSubagents() bool {
	if m.Params.Name != "task" {
		return m.Params.Name == "inbox" || m.Params.Name == "set_status"
	}
	var arguments struct{ Action string }
	_ = json.Unmarshal(unquote(m.Params.Arguments), &arguments)
	return !strings.EqualFold(strings.TrimSpace(arguments.Action), "list")
}

func resultResponse(id json.RawMessage, value any) object {
	return object{"jsonrpc": "2.0", "id": id, "result": value}
}

func errorResponse(id json.RawMessage, code int, text string) object {
	return object{"jsonrpc": "2.0", "id": id, "error": object{"code": code, "message": text}}
}
