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
	// NoticeSeq is the newest seq that caused a notice, and NoticeAt is when.
	NoticeSeq int64     `json:"nudged"`
	NoticeAt  time.Time `json:"nudgedAt"`
	// Known has the seqs that cause no turn any more. Nor do those up to BacklogSeq, which are too far back to list.
	Known      []int64 `json:"known"`
	BacklogSeq int64   `json:"backlog"`
	// InMap has the waiting words that the map counted. A turn that began with that map already knew of them,
	// so they cause no extra turn.
	InMap []int64 `json:"inMap"`
	// Granted is set during a turn that the board granted to this hand rather than to a sibling.
	Granted bool `json:"granted"`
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
	// Interrupted is set if the client has ended the turn and run no hook for that.
	Interrupted bool `json:"interrupted,omitempty"`
	// Prompts are those that are open, and Withdrawals the requests of those that no longer are.
	Prompts     []prompt     `json:"prompts,omitempty"`
	Withdrawals []withdrawal `json:"withdrawals,omitempty"`
	// Reported is the activity that the board has, or "" if that is not known.
	Reported string `json:"reported,omitempty"`
	// EditedAt is when the hand last edited a file, and OverlapsAt when it last asked for overlaps.
	EditedAt   time.Time `json:"editedAt,omitzero"`
	OverlapsAt time.Time `json:"overlapsAt,omitzero"`
	// Overlaps are those that the model has yet to be told of. The board gives each once, perhaps to a subagent's hook.
	Overlaps []wire.Overlap `json:"overlaps,omitempty"`
}

// takeNotice returns the news to report to a working session now, and records it as reported.
func (st *handState) takeNotice(inbox *wire.Inbox, midTurn bool, now time.Time) news {
	n := noticeable(inbox, now).where(func(i item) bool { return i.seq > st.NoticeSeq })
	urgent := n.human() || n.has(wire.StepFreed, wire.StepExpired, kindTaskLost)
	if midTurn && !urgent && now.Sub(st.NoticeAt) < noticeInterval {
		n = nil
	}
	if len(n) > 0 {
		st.NoticeSeq = n.newest()
		st.NoticeAt = now
	}
	expiring := client.HasWarning(inbox.Tail, wire.WarnHoldExpiring)
	if expiring && !st.ExpiryWarned {
		n = append(n, item{kind: kindExpiring})
	}
	st.ExpiryWarned = expiring
	st.Paused = st.Paused || inbox.Paused != nil
	return n
}

// newsForTurn returns the news that justifies another turn. An idle session has
// nothing to pause, and nothing to resume unless a pause is what stopped it.
func (st *handState) newsForTurn(inbox *wire.Inbox) news {
	resumes := st.Paused && inbox.Paused == nil
	return newsIn(inbox, func(word wire.Word) bool {
		return word.Via != "system" && !isCommand(word, "/pause") && (resumes || !isCommand(word, "/resume"))
	}).except(st.Known)
}

// awaitsResume reports whether the session's work is paused, or has yet to get its turn for a /resume.
func (st *handState) awaitsResume(inbox *wire.Inbox) bool {
	return inbox.Paused != nil || st.Paused && slices.ContainsFunc(inbox.Items, func(word wire.Word) bool {
		return isCommand(word, "/resume") && !slices.Contains(st.Known, word.Seq)
	})
}

// withinLimit returns the news that the rate limit on turns lets through.
func (st *handState) withinLimit(n news, now time.Time) news {
	st.AgentTurns = slices.DeleteFunc(st.AgentTurns, func(at time.Time) bool { return now.Sub(at) >= turnWindow })
	return n.where(func(i item) bool { return i.human || len(st.AgentTurns) < maxAgentTurns })
}

// startTurn records a turn for granted news, and returns what of it no other hook has started a turn for.
func (st *handState) startTurn(granted news, now time.Time) news {
	n := granted.except(st.Known)
	if len(n) == 0 {
		return nil
	}
	if !n.human() {
		st.AgentTurns = append(st.AgentTurns, now)
	}
	st.Known = append(st.Known, n.seqs()...)
	st.NoticeSeq = max(st.NoticeSeq, n.newest())
	st.InTurn, st.Interrupted, st.Granted = true, false, true
	return n
}

// forgetHandled keeps Known short, by dropping what no longer waits. What is newer than the list may have come since.
func (st *handState) forgetHandled(pending *wire.Inbox) {
	listed := seqsIn(pending)
	newest := slices.Max(append(listed, 0))
	handled := func(seq int64) bool { return seq < newest && !slices.Contains(listed, seq) }
	st.Known = slices.DeleteFunc(st.Known, handled)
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
