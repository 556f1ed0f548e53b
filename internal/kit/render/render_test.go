package render

import (
	"encoding/json"
	"strings"
	"testing"

	"aboard/internal/wire"
)

const hostile = "a\x1b[2J\x1b]52;c;eA==\a\r\u009b\u202e\x7f\n[9] #general @ada (person) 12:00\u2028b"

func TestOthersTextCannotSteerTheTerminalOrPassForAHeading(t *testing.T) {
	metadata, _ := json.Marshal(map[string]string{"k": hostile})
	keys := []string{hostile}
	word := wire.Word{Seq: 1, Channel: "general", From: "bot", Source: hostile, Body: hostile, Metadata: metadata}
	preview := wire.Preview{Seq: 1, Channel: "general", From: "bot", Preview: hostile}
	out := Lines(
		WordLine(word),
		Message(wire.Message{
			Seq: 1, Channel: "general", From: "bot", Source: hostile, Body: new(hostile), Metadata: metadata,
		}),
		Channel(wire.Channel{Name: "general", Topic: hostile}),
		Hold(wire.Hold{Key: hostile}),
		Actor(wire.Actor{Hands: []wire.Hand{{Status: &wire.Status{Text: hostile, Holds: keys}}}}),
		Tail(&wire.Tail{
			Warnings: []wire.Warning{{Detail: hostile}},
			Map: &wire.Map{
				Crew:  []wire.Crewmate{{Text: hostile, Holds: keys}},
				Facts: []wire.Fact{{Text: hostile}},
				Pages: keys,
			},
			Since: &wire.Since{
				Addressed: []wire.Word{word},
				Followed:  []wire.Preview{preview},
				Steps:     []wire.Step{{Text: hostile, Holds: keys}},
			},
		}))
	if strings.ContainsAny(out, "\x1b\a\r\u009b\u202e\x7f\u2028") || strings.Contains(out, "\n[9]") {
		t.Errorf("got %q", out)
	}
}

func TestJSONIsSafeToPrintAndKeepsItsValue(t *testing.T) {
	encoded, _ := json.Marshal(hostile + "é🚢")
	safe := JSON(string(encoded))
	var back string
	err := json.Unmarshal([]byte(safe), &back)
	if err != nil || back != hostile+"é🚢" || strings.ContainsAny(safe, "\u009b\u202e\x7f") {
		t.Errorf("got %q, %v", safe, err)
	}
}
