package hook

import (
	"maps"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const (
	// noticeInterval is the minimum time between notices in the middle of a turn.
	noticeInterval = 30 * time.Second
	// Words from agents start at most maxAgentTurns turns per turnWindow. A person's words are not limited.
	maxAgentTurns = 10
	turnWindow    = 10 * time.Minute
	// warningTTL is how long an edit is allowed after it was blocked once.
	warningTTL = 15 * time.Minute
)

// handState records what the hooks have already told one hand. It is stored locally, because the board's cursor moves
// only for responses that the model requested.
type handState struct {
	// NoticeSeq is the newest seq that caused a notice, and NoticeAt is when. TurnSeq is the newest that caused a turn.
	NoticeSeq int64     `json:"nudged"`
	NoticeAt  time.Time `json:"nudgedAt"`
	TurnSeq   int64     `json:"turned"`
	// MapSeq is the newest waiting word that the map counted. A turn that began with that map already knew of the word,
	// so the word causes no extra turn.
	MapSeq int64 `json:"announced"`
	// AgentTurns holds the start times of the recent turns that agents' words caused.
	AgentTurns []time.Time `json:"turns"`
	// HasMap is set while the map is in the model's context. InTurn is set while a turn is running.
	HasMap bool `json:"mapped"`
	InTurn bool `json:"working"`
	// Paused is set if the board was paused while the session was working.
	Paused bool `json:"paused"`
	// ExpiryWarned is set once the hand has been warned that its holds are about to expire.
	ExpiryWarned bool `json:"lapsing"`
	// WaiterID identifies the only waiter that may wake the session.
	WaiterID string `json:"waiter"`
	// CloserPID is the pid of the client process that a closer is already watching.
	CloserPID int `json:"closerFor"`
	// EditWarnings records when each edit was blocked, keyed by a hash of the path and the holder.
	EditWarnings map[string]time.Time `json:"warned"`
	// TimedOutAt is when a request to the board last timed out.
	TimedOutAt time.Time `json:"stalled"`
}

// takeNotice returns the news to report to a working session now, and records it as reported.
func (st *handState) takeNotice(inbox *wire.Inbox, midTurn bool, now time.Time) news {
	n := newsIn(inbox, st.NoticeSeq, now)
	if midTurn && !n.human && !n.freed && !n.expired && now.Sub(st.NoticeAt) < noticeInterval {
		n = news{}
	}
	if n.newest != 0 {
		st.NoticeSeq = n.newest
		st.NoticeAt = now
	}
	expiring := client.HasWarning(inbox.Tail, wire.WarnHoldExpiring)
	n.expiring = expiring && !st.ExpiryWarned
	st.ExpiryWarned = expiring
	st.Paused = st.Paused || inbox.Paused != nil
	return n
}

// needsNoTurn reports whether a word can wait for the session's next turn. An idle session
// has nothing to pause, and nothing to resume unless a pause is what stopped it.
func (st *handState) needsNoTurn(word wire.Word) bool {
	return word.Answered != "" || word.Via == "system" || isCommand(word, "/pause") ||
		(isCommand(word, "/resume") && !st.Paused)
}

// newsForTurn returns the news that justifies another turn.
func (st *handState) newsForTurn(inbox *wire.Inbox, now time.Time) news {
	words := slices.DeleteFunc(slices.Clone(inbox.Items), st.needsNoTurn)
	return newsIn(&wire.Inbox{Items: words, Steps: inbox.Steps}, st.TurnSeq, now)
}

// mayStartTurn reports whether n is new and within the rate limit on turns.
func (st *handState) mayStartTurn(n news, now time.Time) bool {
	st.AgentTurns = slices.DeleteFunc(st.AgentTurns, func(at time.Time) bool { return now.Sub(at) >= turnWindow })
	return n.newest > st.TurnSeq && (n.human || len(st.AgentTurns) < maxAgentTurns)
}

// startTurn records a turn for n and returns n. It returns no news if a turn is not allowed.
func (st *handState) startTurn(n news, now time.Time) news {
	if !st.mayStartTurn(n, now) {
		return news{}
	}
	if !n.human {
		st.AgentTurns = append(st.AgentTurns, now)
	}
	st.TurnSeq = n.newest
	st.NoticeSeq = max(st.NoticeSeq, n.newest)
	st.InTurn = true
	return n
}

// warnOnce records a warning for key, and reports whether it is the first within warningTTL.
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
