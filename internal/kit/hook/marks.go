package hook

import (
	"maps"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const (
	// nudgeGap spaces out the nudges that break into running work.
	nudgeGap = 30 * time.Second
	// Agents' words may give a hand mostTurns more turns within turnWindow. A person's always do.
	mostTurns  = 10
	turnWindow = 10 * time.Minute
	// warningLife is how long an edit that was turned back once goes through.
	warningLife = 15 * time.Minute
)

// marks is what the hooks of one hand have told it so far. It stays on this
// machine: the board's cursor moves only for text that a model asked for.
type marks struct {
	// Nudged and Turned are the newest seqs that caused a nudge, and another turn.
	Nudged   int64     `json:"nudged"`
	NudgedAt time.Time `json:"nudgedAt"`
	Turned   int64     `json:"turned"`
	// Announced is the newest word that the map counted. A turn that began with that map has had its chance at it.
	Announced int64 `json:"announced"`
	// Turns are the recent turns that agents caused.
	Turns []time.Time `json:"turns"`
	// Mapped is set while the model has the map, and Working while it is in a turn.
	Mapped  bool `json:"mapped"`
	Working bool `json:"working"`
	// Paused is set if a pause has interrupted its work.
	Paused bool `json:"paused"`
	// Lapsing is set once it has been warned that its holds are about to lapse.
	Lapsing bool `json:"lapsing"`
	// Waiter names the one process that may wake the session.
	Waiter string `json:"waiter"`
	// CloserFor is the pid of the client whose exit a detached process awaits, to close the hand.
	CloserFor int `json:"closerFor"`
	// Warned has the time at which each edit was turned back.
	Warned map[string]time.Time `json:"warned"`
	// Stalled is when the board last failed to answer in time.
	Stalled time.Time `json:"stalled"`
}

// nudge gives the news that a working session is to be told now, and marks it.
func (m *marks) nudge(inbox *wire.Inbox, midWork bool, now time.Time) news {
	n := newsIn(inbox, m.Nudged, now)
	if midWork && !n.human && !n.freed && !n.lapsed && now.Sub(m.NudgedAt) < nudgeGap {
		n = news{}
	}
	if n.newest != 0 {
		m.Nudged, m.NudgedAt = n.newest, now
	}
	lapsing := client.Warns(inbox.Tail, wire.WarnHoldExpiring)
	n.lapsing, m.Lapsing = lapsing && !m.Lapsing, lapsing
	m.Paused = m.Paused || inbox.Paused != nil
	return n
}

// needsNoTurn reports whether a word can wait for the session's next turn. An idle session
// has nothing to pause, and nothing to resume unless a pause is what stopped it.
func (m *marks) needsNoTurn(word wire.Word) bool {
	return word.Answered != "" || word.Via == "system" || isOrder(word, "/pause") ||
		(isOrder(word, "/resume") && !m.Paused)
}

// due gives the news that calls for another turn.
func (m *marks) due(inbox *wire.Inbox, now time.Time) news {
	words := slices.DeleteFunc(slices.Clone(inbox.Items), m.needsNoTurn)
	return newsIn(&wire.Inbox{Items: words, Steps: inbox.Steps}, m.Turned, now)
}

// mayTurn reports whether this news gives the hand another turn now.
func (m *marks) mayTurn(n news, now time.Time) bool {
	m.Turns = slices.DeleteFunc(m.Turns, func(at time.Time) bool { return now.Sub(at) >= turnWindow })
	return n.newest > m.Turned && (n.human || len(m.Turns) < mostTurns)
}

// turn gives the news back if the hand may have a turn for it, and marks that turn.
func (m *marks) turn(n news, now time.Time) news {
	if !m.mayTurn(n, now) {
		return news{}
	}
	if !n.human {
		m.Turns = append(m.Turns, now)
	}
	m.Turned, m.Nudged, m.Working = n.newest, max(m.Nudged, n.newest), true
	return n
}

// warn reports whether the hand has yet to be warned of this, and marks it.
func (m *marks) warn(about string, now time.Time) bool {
	maps.DeleteFunc(m.Warned, func(_ string, at time.Time) bool { return now.Sub(at) >= warningLife })
	if _, warned := m.Warned[about]; warned {
		return false
	}
	if m.Warned == nil {
		m.Warned = map[string]time.Time{}
	}
	m.Warned[about] = now
	return true
}
