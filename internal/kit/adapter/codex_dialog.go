package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"aboard/internal/wire"
)

// Codex shows no dialog while a hook runs. But its daemon sends a prompt to every connection that has the chat open,
// and takes the first answer.

// codexItem is a step of a turn. One that changes files has Changes.
type codexItem struct {
	ID      string
	Changes []struct {
		Path, Diff string
		Kind       struct {
			Type     string
			MovePath string `json:"move_path"`
		}
	}
}

// codexEvent is a response, a notification or a request from the daemon.
type codexEvent struct {
	ID     json.RawMessage
	Method string
	Error  *struct{ Message string }
	Result struct {
		Thread struct{ Turns []struct{ Items []codexItem } }
	}
	Params struct {
		ThreadID, TurnID, ItemID, Command, Cwd, GrantRoot string
		AdditionalPermissions, NetworkApprovalContext     json.RawMessage
		RequestID                                         json.RawMessage
		Item                                              codexItem
	}
}

// next reads a message. It tolerates a field of an unexpected type, since the daemon sends many kinds.
func (s *codexConn) next() (m codexEvent, err error) {
	var raw json.RawMessage
	err = s.responses.Decode(&raw)
	_ = json.Unmarshal(raw, &m)
	return m, err
}

// codexDialog finds the daemon's prompt for a hook's call. The text of the request is the daemon's own, so that what
// is allowed is what was shown.
func codexDialog(ctx context.Context, to Target, in Input) (*Dialog, error) {
	server, err := dialCodex(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	thread := to.Chat
	if in.Subagent != "" {
		thread = in.Subagent
	}
	if err := server.send("thread/resume", object{"threadId": thread}); err != nil {
		return nil, err
	}
	items := map[string]codexItem{}
	for {
		m, err := server.next()
		if err != nil {
			return nil, err
		}
		if m.Error != nil {
			return nil, errors.New(m.Error.Message)
		}
		items[m.Params.Item.ID] = m.Params.Item
		for _, turn := range m.Result.Thread.Turns {
			for _, item := range turn.Items {
				items[item.ID] = item
			}
		}
		if text := m.describe(in, items[m.Params.ItemID]); text != "" && m.Params.ThreadID == thread {
			return &Dialog{
				Request:    Request{wire.AskApproval{Tool: in.ToolName, Text: text}},
				Answer:     func(d Decision) error { return server.answer(m, d) },
				AwaitClose: func() { server.awaitResolved(m) },
			}, nil
		}
	}
}

// describe puts a message into words if it is the prompt for a hook's call, and otherwise returns "".
func (m codexEvent) describe(in Input, item codexItem) string {
	var lines []string
	add := func(label, value string) {
		if value != "" && value != "null" {
			lines = append(lines, label+value)
		}
	}
	words, _ := shellquote.Split(m.Params.Command)
	switch {
	case m.Method == "item/commandExecution/requestApproval" && slices.Contains(words, in.ShellCommand()):
		add("", m.Params.Command+"\n")
		add("in: ", m.Params.Cwd)
		add("permissions: ", string(m.Params.AdditionalPermissions))
		add("network: ", string(m.Params.NetworkApprovalContext))
	case m.Method == "item/fileChange/requestApproval" && len(in.EditedFiles()) > 0 && len(item.Changes) > 0:
		for _, change := range item.Changes {
			add(change.Kind.Type+" ", change.Path)
			add("move to ", change.Kind.MovePath)
			add("", change.Diff)
		}
		add("and may write under ", m.Params.GrantRoot)
	}
	return strings.Join(lines, "\n")
}

// answer answers a prompt. A refusal has no field for its reason, so that is added to the turn first.
func (s *codexConn) answer(prompt codexEvent, d Decision) error {
	if d.Allow {
		return s.requests.Encode(object{"id": prompt.ID, "result": object{"decision": "accept"}})
	}
	return errors.Join(
		s.send("turn/steer", object{
			"threadId": prompt.Params.ThreadID, "expectedTurnId": prompt.Params.TurnID,
			"input": []object{{"type": "text", "text": d.Reason}},
		}),
		s.requests.Encode(object{"id": prompt.ID, "result": object{"decision": "decline"}}))
}

func (s *codexConn) awaitResolved(prompt codexEvent) {
	for {
		m, err := s.next()
		if err != nil || m.Method == "serverRequest/resolved" && slices.Equal(m.Params.RequestID, prompt.ID) {
			return
		}
	}
}
