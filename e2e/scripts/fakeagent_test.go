package scripts

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// fakeAgentMain is the least agent that speaks the Agent Client Protocol. At a prompt it asks to make each file that
// its arguments name, and makes those that it may. Its answer lists the options that were chosen.
func fakeAgentMain() {
	type message struct {
		ID     json.RawMessage
		Method string
		Result struct {
			Outcome struct{ Outcome, OptionID string }
		}
	}
	lines := bufio.NewScanner(os.Stdin)
	receive := func() (m message) {
		if !lines.Scan() {
			os.Exit(0)
		}
		_ = json.Unmarshal(lines.Bytes(), &m)
		return m
	}
	send := func(m object) {
		m["jsonrpc"] = "2.0"
		_ = json.NewEncoder(os.Stdout).Encode(m)
	}
	update := func(u object) {
		send(object{"method": "session/update", "params": object{"sessionId": "s", "update": u}})
	}
	say := func(text string) {
		update(object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": text}})
	}
	ask := func(file string) string {
		update(object{
			"sessionUpdate": "tool_call", "toolCallId": file, "title": "Make a file", "kind": "execute",
			"rawInput": object{"command": "touch " + file},
		})
		var options []object
		for _, kind := range []string{"allow_always", "reject_always", "allow_once", "reject_once"} {
			options = append(options, object{"optionId": kind, "name": kind, "kind": kind})
		}
		send(object{"id": file, "method": "session/request_permission", "params": object{
			"sessionId": "s", "toolCall": object{"toolCallId": file}, "options": options,
		}})
		chosen := receive().Result.Outcome.OptionID
		if strings.HasPrefix(chosen, "allow") {
			_ = os.WriteFile(file, nil, 0o600)
		}
		return fmt.Sprintf("%s: %s. ", file, chosen)
	}
	for {
		m := receive()
		if m.Method == "session/prompt" {
			_ = exec.Command("aboard", "inbox").Run()
			say("Let me see.")
			var choices []string
			for _, file := range os.Args[1:] {
				choices = append(choices, ask(file))
			}
			for _, choice := range choices {
				say(choice)
			}
		}
		send(object{"id": m.ID, "result": object{"protocolVersion": 1, "sessionId": "s", "stopReason": "end_turn"}})
	}
}
