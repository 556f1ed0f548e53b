package hook

import (
	"testing"
	"time"

	"aboard/internal/wire"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func inboxOf(words ...wire.Word) *wire.Inbox { return &wire.Inbox{Items: words} }

func TestMidTurnNoticesAreThrottledAndNoneIsLost(t *testing.T) {
	var st handState
	for i, step := range []struct {
		word    wire.Word
		midTurn bool
		after   time.Duration
		want    bool
	}{
		{wire.Word{Seq: 1}, true, 0, true},
		{wire.Word{Seq: 2}, true, 29 * time.Second, false},
		{wire.Word{Seq: 2}, true, 30 * time.Second, true},
		{wire.Word{Seq: 3, Human: true}, true, 31 * time.Second, true},
		{wire.Word{Seq: 4}, false, 32 * time.Second, true},
		{wire.Word{Seq: 4}, false, time.Hour, false},
	} {
		if got := st.takeNotice(inboxOf(step.word), step.midTurn, noon.Add(step.after)).words; got != step.want {
			t.Errorf("step %d: got %v", i, got)
		}
	}
}

func TestTwoAgentsCannotKeepEachOtherRunning(t *testing.T) {
	var st handState
	turn := func(n news, at time.Time) bool { return st.startTurn(n, at) == n }
	turns := 0
	for seq := range int64(50) {
		if turn(news{newest: seq + 1}, noon.Add(time.Duration(seq)*time.Second)) {
			turns++
		}
	}
	if turns != 10 {
		t.Errorf("50 words in a minute gave %d turns", turns)
	}
	if !turn(news{newest: 51, human: true}, noon.Add(time.Minute)) {
		t.Error("a person's word was held back")
	}
	if turn(news{newest: 52}, noon.Add(9*time.Minute)) || !turn(news{newest: 52}, noon.Add(10*time.Minute)) {
		t.Error("a word that was held back must get its turn once ten minutes have passed")
	}
}

func TestOnlyWordsThatCallForThisHandGiveItATurn(t *testing.T) {
	for name, c := range map[string]struct {
		word   wire.Word
		paused bool
		want   int64
	}{
		"plain":                       {word: wire.Word{Seq: 7}, want: 7},
		"aimed at this hand":          {word: wire.Word{Seq: 7, For: "you", At: noon}, want: 7},
		"answered by a sibling":       {word: wire.Word{Seq: 7, Answered: "bow"}},
		"just aimed at a sibling":     {word: wire.Word{Seq: 7, For: "bow", At: noon.Add(-time.Minute)}},
		"long left to a sibling":      {word: wire.Word{Seq: 7, For: "bow", At: noon.Add(-5 * time.Minute)}, want: 7},
		"not past what has been told": {word: wire.Word{Seq: 3}},
		"the welcome":                 {word: wire.Word{Seq: 7, Human: true, Via: "system"}},
		"a pause":                     {word: wire.Word{Seq: 7, Channel: "general", Body: " /Pause"}, paused: true},
		"a resume while idle":         {word: wire.Word{Seq: 7, Channel: "all-hands", Body: "/resume"}},
		"a resume of paused work": {
			word: wire.Word{Seq: 7, Channel: "general", Body: "/resume"}, paused: true, want: 7,
		},
		"no order outside general": {word: wire.Word{Seq: 7, Channel: "@ada", Body: "/pause"}, want: 7},
	} {
		st := handState{TurnSeq: 3, Paused: c.paused}
		if got := st.newsForTurn(inboxOf(c.word), noon).newest; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
