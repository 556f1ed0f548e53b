package hook

import (
	"maps"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const (
	// noticeInterval spaces out the nudges that break into running work.
	noticeInterval = 30 * time.Second
	// Agents' words may give a hand mostTurns more turns within turnWindow. A person's always do.
	maxAgentTurns = 10
	turnWindow    = 10 * time.Minute
	// warningTTL is how long an edit that was turned back once goes through.
	warningTTL = 15 * time.Minute
)

// handState is what the hooks of one hand have told it so far. It stays on this
// machine: the board's cursor moves only for text that a model asked for.
type handState struct {
	// NoticeSeq and Turned are the newest seqs that caused a nudge, and another turn.
	NoticeSeq int64     `json:"nudged"`
	NoticeAt  time.Time `json:"nudgedAt"`
	TurnSeq   int64     `json:"turned"`
	// MapSeq is the newest word that the map counted. A turn that began with that map has had its chance at it.
	MapSeq int64 `json:"announced"`
	// AgentTurns are the recent turns that agents caused.
	AgentTurns []time.Time `json:"turns"`
	// HasMap is set while the model has the map, and Working while it is in a turn.
	HasMap bool `json:"mapped"`
	InTurn bool `json:"working"`
	// Paused is set if a pause has interrupted its work.
	Paused bool `json:"paused"`
	// ExpiryWarned is set once it has been warned that its holds are about to lapse.
	ExpiryWarned bool `json:"lapsing"`
	// WaiterID names the one process that may wake the session.
	WaiterID string `json:"waiter"`
	// CloserPID is the pid of the client whose exit a detached process awaits, to close the hand.
	CloserPID int `json:"closerFor"`
	// EditWarnings has the time at which each edit was turned back.
	EditWarnings map[string]time.Time `json:"warned"`
	// TimedOutAt is when the board last failed to answer in time.
	TimedOutAt time.Time `json:"stalled"`
}

// takeNotice gives the news that a working session is to be told now, and marks it.
func (st *handState) takeNotice(inbox *wire.Inbox, midTurn bool, now time.Time) news {
	n := newsIn(inbox, st.NoticeSeq, now)
	if midTurn && !n.human && !n.freed && !n.expired && now.Sub(st.NoticeAt) < noticeInterval {
		n = news{}
	}
	if n.newest != 0 {
		st.NoticeSeq, st.NoticeAt = n.newest, now
	}
	expiring := client.Warns(inbox.Tail, wire.WarnHoldExpiring)
	n.expiring, st.ExpiryWarned = expiring && !st.ExpiryWarned, expiring
	st.Paused = st.Paused || inbox.Paused != nil
	return n
}

// needsNoTurn reports whether a word can wait for the session's next turn. An idle session
// has nothing to pause, and nothing to resume unless a pause is what stopped it.
func (st *handState) needsNoTurn(word wire.Word) bool {
	return word.Answered != "" || word.Via == "system" || isCommand(word, "/pause") ||
		(isCommand(word, "/resume") && !st.Paused)
}

// newsForTurn gives the news that calls for another turn.
func (st *handState) newsForTurn(inbox *wire.Inbox, now time.Time) news {
	words := slices.DeleteFunc(slices.Clone(inbox.Items), st.needsNoTurn)
	return newsIn(&wire.Inbox{Items: words, Steps: inbox.Steps}, st.TurnSeq, now)
}

// mayStartTurn reports whether this news gives the hand another turn now.
func (st *handState) mayStartTurn(n news, now time.Time) bool {
	st.AgentTurns = slices.DeleteFunc(st.AgentTurns, func(at time.Time) bool { return now.Sub(at) >= turnWindow })
	return n.newest > st.TurnSeq && (n.human || len(st.AgentTurns) < maxAgentTurns)
}

// startTurn gives the news back if the hand may have a turn for it, and marks that turn.
func (st *handState) startTurn(n news, now time.Time) news {
	if !st.mayStartTurn(n, now) {
		return news{}
	}
	if !n.human {
		st.AgentTurns = append(st.AgentTurns, now)
	}
	st.TurnSeq, st.NoticeSeq, st.InTurn = n.newest, max(st.NoticeSeq, n.newest), true
	return n
}

// warnOnce reports whether the hand has yet to be warned of this, and marks it.
func (st *handState) warnOnce(key string, now time.Time) bool {
	maps.DeleteFunc(st.EditWarnings, func(_ string, at time.Time) bool { return now.Sub(at) >= warningTTL })
	if _, warned := st.EditWarnings[key]; warned {
		return false
	}
	if st.EditWarnings == nil {
		st.EditWarnings = map[string]time.Time{}
	}
	st.EditWarnings[key] = now
	return true
}
