package hook

import (
	"fmt"
	"slices"
	"time"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/saved"
)

// The reasons for withdrawing a request.
const (
	atTerminal   = "terminal"
	timedOut     = "timeout"
	sessionEnded = ""
)

// prompt is a permission prompt or a question at which the session has stopped.
type prompt struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Subagent string    `json:"subagent,omitempty"`
	// Call identifies its tool call, and Relay is the process that waits for its answer. One that nothing waits for has
	// neither, and is over at the next tool call.
	Call  string       `json:"call,omitempty"`
	Relay proc.Process `json:"relay,omitzero"`
	// Seq is its pending request on the board, if it has one.
	Seq int64 `json:"seq,omitempty"`
}

// withdrawal is a request that is still to be closed on the board.
type withdrawal struct {
	Seq    int64  `json:"seq"`
	Reason string `json:"reason"`
}

// callKey is the same before and after a tool call.
func callKey(in adapter.Input) string { return saved.Hash(fmt.Sprint(in.Request())) }

// prompt returns the open prompt with an id, or nil.
func (st *handState) prompt(id string) *prompt {
	if at := slices.IndexFunc(st.Prompts, func(p prompt) bool { return p.ID == id }); at >= 0 {
		return &st.Prompts[at]
	}
	return nil
}

// closePrompts forgets the prompts that are over, and marks their requests to be withdrawn.
func (st *handState) closePrompts(reason string, over func(prompt) bool) {
	st.Prompts = slices.DeleteFunc(st.Prompts, func(p prompt) bool {
		if !over(p) {
			return false
		}
		st.withdraw(p.Seq, reason)
		return true
	})
}

func (st *handState) withdraw(seq int64, reason string) {
	if seq != 0 {
		st.Withdrawals = append(st.Withdrawals, withdrawal{seq, reason})
	}
}

// closeAnswered closes the prompts that this hook shows to be over.
func (r *invocation) closeAnswered() error {
	if len(r.loadState().Prompts) == 0 {
		return nil
	}
	return r.updateState(func(st *handState) { st.closePrompts(atTerminal, r.comesAfter) })
}

// comesAfter reports whether this hook can run only once a prompt is over. A subagent may outlast its session's turn.
func (r *invocation) comesAfter(p prompt) bool {
	if p.Relay.PID != 0 && !p.Relay.Alive() {
		return true
	}
	switch r.Event {
	case adapter.AfterTool:
		return p.Subagent == r.in.Subagent && (p.Call == "" || p.Call == callKey(r.in))
	case adapter.Stop:
		return p.Subagent == r.in.Subagent
	case adapter.SessionStart, adapter.Prompt, adapter.Interrupt:
		return p.Subagent == r.in.Subagent || r.in.Subagent == "" && p.Call == ""
	default:
		return false
	}
}
