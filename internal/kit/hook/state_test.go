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
		got := st.takeNotice(inboxOf(step.word), step.midTurn, noon.Add(step.after))
		if got.has(kindWord) != step.want {
			t.Errorf("step %d: got %v", i, got)
		}
	}
}

func TestAWordForASiblingIsNoticedOnlyAfterFiveMinutes(t *testing.T) {
	inbox := inboxOf(wire.Word{Seq: 7, For: "bow", At: noon})
	if len(noticeable(inbox, noon.Add(time.Minute))) != 0 || len(noticeable(inbox, noon.Add(5*time.Minute))) != 1 {
		t.Error("it must be left to the sibling at first, and then be noticed")
	}
}

func TestTwoAgentsCannotKeepEachOtherRunning(t *testing.T) {
	var st handState
	turn := func(i item, at time.Time) bool { return len(st.startTurn(st.withinLimit(news{i}, at), at)) == 1 }
	turns := 0
	for seq := range int64(50) {
		if turn(item{seq: seq + 1}, noon.Add(time.Duration(seq)*time.Second)) {
			turns++
		}
	}
	if turns != 10 {
		t.Errorf("50 words in a minute gave %d turns", turns)
	}
	if !turn(item{seq: 51, human: true}, noon.Add(time.Minute)) {
		t.Error("a person's word was held back")
	}
	if turn(item{seq: 52}, noon.Add(9*time.Minute)) || !turn(item{seq: 52}, noon.Add(10*time.Minute)) {
		t.Error("a word that was held back must get its turn once ten minutes have passed")
	}
}

func TestOnlyWordsThatCallForThisHandGiveItATurn(t *testing.T) {
	for name, c := range map[string]struct {
		word   wire.Word
		paused bool
		want   int64
	}{
		"plain":                     {word: wire.Word{Seq: 7}, want: 7},
		"aimed at this hand":        {word: wire.Word{Seq: 7, For: "you", At: noon}, want: 7},
		"answered by a sibling":     {word: wire.Word{Seq: 7, Answered: "bow"}},
		"one that has had its turn": {word: wire.Word{Seq: 3}},
		"an older one that has not": {word: wire.Word{Seq: 2}, want: 2},
		"the welcome":               {word: wire.Word{Seq: 7, Human: true, Via: "system"}},
		"a pause":                   {word: wire.Word{Seq: 7, Channel: "general", Body: " /Pause"}, paused: true},
		"a resume while idle":       {word: wire.Word{Seq: 7, Channel: "all-hands", Body: "/resume"}},
		"a resume of paused work": {
			word: wire.Word{Seq: 7, Channel: "general", Body: "/resume"}, paused: true, want: 7,
		},
		"no order outside general": {word: wire.Word{Seq: 7, Channel: "@ada", Body: "/pause"}, want: 7},
	} {
		st := handState{Known: []int64{3}, Paused: c.paused}
		if got := st.newsForTurn(inboxOf(c.word)).newest(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
