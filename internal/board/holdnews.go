package board

import (
	"strings"
	"time"

	"aboard/internal/store"
	"aboard/internal/wire"
)

// HoldNews is what a hand has yet to be told of holds.
type HoldNews struct {
	// Steps has the keys that it has lost, and those that it was refused and are now free.
	Steps []wire.Step
	// hand is the caller's, with its wants brought up to date.
	hand *store.Hand
	// Changed is set if a wanted key has another holder, and unnumbered if a step is newer than the hand's HoldSeq.
	Changed, unnumbered bool
	// NextExpiry is when an expiry may add a step, or 0.
	NextExpiry int64
}

// NeedsSaving reports whether SaveHoldNews has something to write.
func (n HoldNews) NeedsSaving() bool { return n.Changed || n.unnumbered }

// stepsAfter gives the steps, under the hand's HoldSeq, unless the caller has been past that.
func (n HoldNews) stepsAfter(seq int64) []wire.Step {
	if !n.unnumbered && n.hand.HoldSeq <= seq {
		return nil
	}
	for i := range n.Steps {
		n.Steps[i].Seq = n.hand.HoldSeq
	}
	return n.Steps
}

// HoldNews gathers that for the caller's hand. It writes nothing.
func (op *Op) HoldNews() HoldNews {
	h := op.MyHand()
	n := HoldNews{hand: h}
	if len(h.Holds) > 0 {
		n.NextExpiry = h.ExpiresAt
	}
	if len(h.Lapsed) > 0 {
		n.Steps = []wire.Step{{Kind: wire.StepExpired, From: op.Caller.Handle, Hand: h.Name, Holds: h.Lapsed}}
		n.unnumbered = h.HoldSeq == 0
	}
	if len(h.Wants) == 0 {
		return n
	}
	r := op.rivals()
	for i, want := range h.Wants {
		if block, blocked := r.stillBlocking(want); blocked {
			h.Wants[i] = block.want(want.Key)
			n.Changed = n.Changed || h.Wants[i] != want
			if until := block.holder.ExpiresAt; n.NextExpiry == 0 || until < n.NextExpiry {
				n.NextExpiry = until
			}
			continue
		}
		if r.Err() != nil {
			break // It cannot be said to be free.
		}
		h.Wants[i].Free = true
		n.unnumbered = n.unnumbered || !want.Free || h.HoldSeq == 0
		former := op.Actor(want.Actor)
		n.Steps = append(n.Steps, wire.Step{
			Kind:  wire.StepFreed,
			From:  former.Handle,
			Human: former.Human(),
			Hand:  want.Hand,
			Holds: []string{want.Key},
		})
	}
	return n
}

// SaveHoldNews gives new steps a seq and leaves them to be told, so that a program
// which moves no cursor can skip those that it has had.
func (op *Op) SaveHoldNews() {
	n := op.HoldNews()
	if n.unnumbered {
		n.hand.HoldSeq = op.NextSeq()
	}
	if n.NeedsSaving() {
		op.SaveStatus(n.hand)
	}
}

// WarnOfExpiry warns a hand whose holds are about to expire, and reports whether it did.
func (op *Op) WarnOfExpiry() bool {
	h := op.MyHand()
	if h.WarnAt == 0 || h.WarnAt > op.Now {
		return false
	}
	held := h.Holds
	if len(h.Tasks) > 0 {
		held = append(held, "task "+JoinSeqs(h.TaskSeqs()))
	}
	op.Warn(wire.WarnHoldExpiring, "Your hold on %s ends in %s. Renew it by setting a status with a ttl alone.",
		strings.Join(held, ", "), op.lifeLeft(h).Round(time.Second))
	return true
}
