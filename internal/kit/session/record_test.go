package session

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/adrg/xdg"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/proc"
)

// processes returns two that are running and one that has gone, with a state directory of the test's own.
func processes(t *testing.T) (first, second, dead proc.Process) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	xdg.Reload()
	first, _ = proc.Find(os.Getpid())
	second, _ = proc.Find(os.Getppid())
	return first, second, proc.Process{PID: first.PID, Started: first.Started - 1}
}

func TestWhichObservationsShareAHand(t *testing.T) {
	type step struct {
		in  proc.Process
		obs Observation
	}
	one, two, dead := processes(t)
	hook := func(in proc.Process, chat, source string) step {
		return step{in, Observation{Chat: chat, Hook: true, Input: adapter.Input{Source: source}}}
	}
	call := func(chat string) step { return step{one, Observation{Chat: chat}} }
	for name, c := range map[string]struct {
		client string
		steps  []step
		// hands has a letter for each step, the same letter for the same hand.
		hands string
	}{
		"the bridge comes first": {"claude", []step{call(""), hook(one, "1", "startup"), call("")}, "aaa"},
		"clear and compaction": {"claude",
			[]step{hook(one, "1", "startup"), hook(one, "2", "clear"), hook(one, "2", "compact"), call("1")}, "aaaa"},
		"a resumed chat": {"claude",
			[]step{hook(dead, "1", "startup"), hook(dead, "2", "clear"), hook(one, "2", "resume")}, "aaa"},
		"a resume within a process": {"claude",
			[]step{hook(dead, "1", "startup"), hook(one, "2", "startup"), hook(one, "1", "resume"), call("2")}, "abaa"},
		"two chats of one hand are resumed": {"claude",
			[]step{
				hook(dead, "1", ""), hook(dead, "2", "clear"), hook(one, "1", "resume"), hook(two, "2", "resume"),
			}, "aaab"},
		"chats that cannot be told apart": {"cursor", []step{hook(one, "1", ""), hook(one, "2", ""), call("")}, "aaa"},
		"a cleared chat takes no other's hand": {"codex",
			[]step{hook(one, "1", "startup"), hook(one, "2", "startup"), call("1"), hook(one, "3", "clear")}, "abac"},
		"a chat that is open twice": {"opencode",
			[]step{
				hook(dead, "1", ""), hook(one, "1", ""), hook(two, "1", ""), hook(two, "1", ""), call("1"),
			}, "aabba"},
	} {
		processes(t)
		var hands []string
		var got []rune
		for _, step := range c.steps {
			step.obs.Client = c.client
			hand := Resolve(step.in, step.obs).Hand
			if !slices.Contains(hands, hand) {
				hands = append(hands, hand)
			}
			got = append(got, rune('a'+slices.Index(hands, hand)))
		}
		if string(got) != c.hands {
			t.Errorf("%s: got %s, want %s", name, string(got), c.hands)
		}
	}
}

func TestCallsThatAreMadeAtOnceAreEachKnownByTheirHook(t *testing.T) {
	client, _, _ := processes(t)
	slot, err := AcquireSlot(client, "opencode", "")
	if err != nil {
		t.Fatal(err)
	}
	before := func(chat string, subagent bool, arguments string) Session {
		in := adapter.Input{ToolName: "aboard_inbox", ToolInput: json.RawMessage(arguments)}
		return Resolve(client, Observation{
			Client: "opencode", Chat: chat, Subagent: subagent, Hook: true, Event: adapter.BeforeTool, Input: in,
		})
	}
	first := before("1", false, `{"ack": true, "limit": 5}`)
	before("1", true, `{"ack": true}`)
	second := before("2", false, `{}`)
	for arguments, want := range map[string]Session{
		`{"limit":5,"ack":true}`: first,
		`{"ack":true}`:           {Hand: first.Hand, Subagent: true},
		`{}`:                     second,
	} {
		got := slot.ResolveCall("inbox", json.RawMessage(arguments), nil)
		if got.Hand != want.Hand || got.Subagent != want.Subagent {
			t.Errorf("%s: got %+v, want %+v", arguments, got, want)
		}
	}
}
