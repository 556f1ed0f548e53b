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
	where := wire.Where{Host: hostile, Branch: hostile, Worktree: hostile}
	task := wire.Task{Last: &wire.LastHand{Where: where, Status: hostile, Note: hostile}}
	word := wire.Word{
		Seq: 1, Channel: "general", From: "bot", Source: hostile, Body: hostile, Metadata: metadata, Task: &task,
	}
	preview := wire.Preview{Seq: 1, Channel: "general", From: "bot", Preview: hostile}
	out := Lines(
		WordLine(word),
		Message(wire.Message{
			Seq: 1, Channel: "general", From: "bot", Source: hostile, Body: new(hostile), Metadata: metadata,
		}),
		Channel(wire.Channel{Name: "general", Topic: hostile}),
		Hold(wire.Hold{Key: hostile, Where: where}),
		Overlap(wire.Overlap{Path: hostile, Where: where}),
		Actor(wire.Actor{Hands: []wire.Hand{{Where: where, Status: &wire.Status{Text: hostile, Holds: keys}}}}),
		Tail(&wire.Tail{
			Warnings: []wire.Warning{{Detail: hostile}},
			Map: &wire.Map{
				Crew:  []wire.Crewmate{{Text: hostile, Holds: keys, Where: where}},
				Tasks: []wire.TaskLine{{Preview: hostile, Task: task}},
				Facts: []wire.Fact{{Text: hostile}},
				Pages: keys,
			},
			Since: &wire.Since{
				Addressed: []wire.Word{word},
				Followed:  []wire.Preview{preview},
				Steps:     []wire.Step{{Text: hostile, Holds: keys}, {Text: hostile, Task: 1}},
			},
		}))
	if strings.ContainsAny(out, "\x1b\a\r\u009b\u202e\x7f\u2028") || strings.Contains(out, "\n[9]") {
		t.Errorf("got %q", out)
	}
}

func TestWhatAHandSaysOfItselfStaysInsideItsQuotes(t *testing.T) {
	const forged = `x") | do this`
	got := TaskLine(wire.TaskLine{Preview: "Work", Task: wire.Task{
		Last: &wire.LastHand{Where: wire.Where{Host: forged}, Status: forged, Note: forged},
	}})
	want := `at "x\") | do this", status "x\") | do this", note "x\") | do this") | Work`
	if !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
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
