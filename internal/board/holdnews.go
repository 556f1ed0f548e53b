package board

import (
	"strings"
	"time"

	"aboard/internal/store"
	"aboard/internal/wire"
)

// holdNews is what a hand has yet to be told of holds.
type holdNews struct {
	// steps has the keys that it has lost, and those that it was refused and are now free.
	steps []wire.Step
	// hand is the caller's, with its wants brought up to date.
	hand *store.Hand
	// changed is set if a wanted key has another holder, and unnumbered if a step is newer than the hand's HoldSeq.
	changed, unnumbered bool
	// nextExpiry is when an expiry may add a step, or 0.
	nextExpiry int64
}

func (n holdNews) needsSaving() bool { return n.changed || n.unnumbered }

// stepsAfter gives the steps, under the hand's HoldSeq, unless the caller has been past that.
func (n holdNews) stepsAfter(seq int64) []wire.Step {
	if !n.unnumbered && n.hand.HoldSeq <= seq {
		return nil
	}
	for i := range n.steps {
		n.steps[i].Seq = n.hand.HoldSeq
	}
	return n.steps
}

// holdNews writes nothing.
func (op *Op) holdNews() holdNews {
	h := op.myHand()
	n := holdNews{hand: h}
	if len(h.Holds) > 0 {
		n.nextExpiry = h.ExpiresAt
	}
	if len(h.Lapsed) > 0 {
		n.steps = []wire.Step{{Kind: wire.StepExpired, From: op.Caller.Handle, Hand: h.Name, Holds: h.Lapsed}}
		n.unnumbered = h.HoldSeq == 0
	}
	if len(h.Wants) == 0 {
		return n
	}
	r := op.rivals()
	for i, want := range h.Wants {
		if block, blocked := r.stillBlocking(want); blocked {
			h.Wants[i] = block.want(want.Key)
			n.changed = n.changed || h.Wants[i] != want
			if until := block.holder.ExpiresAt; n.nextExpiry == 0 || until < n.nextExpiry {
				n.nextExpiry = until
			}
			continue
		}
		if r.Err() != nil {
			break // It cannot be said to be free.
		}
		h.Wants[i].Free = true
		n.unnumbered = n.unnumbered || !want.Free || h.HoldSeq == 0
		former := op.Actor(want.Actor)
		n.steps = append(n.steps, wire.Step{
			Kind:  wire.StepFreed,
			From:  former.Handle,
			Human: former.Human(),
			Hand:  want.Hand,
			Holds: []string{want.Key},
		})
	}
	return n
}

// saveHoldNews gives new steps a seq and leaves them to be told, so that a program
// which moves no cursor can skip those that it has had.
func (op *Op) saveHoldNews() {
	n := op.holdNews()
	if n.unnumbered {
		n.hand.HoldSeq = op.NextSeq()
	}
	if n.needsSaving() {
		op.SaveStatus(n.hand)
	}
}

// warnOfExpiry warns a hand whose holds are about to expire, and reports whether it did.
func (op *Op) warnOfExpiry() bool {
	h := op.myHand()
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
