package board

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/glob"
	"aboard/internal/holdkey"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxPaths bounds one question about who holds which files.
const maxPaths = 500

// heldKey is a key that a hand holds.
type heldKey struct {
	key    string
	parsed holdkey.Key
	holder *store.Hand
	actor  *store.Actor
}

func (k heldKey) want(key string) store.Want {
	return store.Want{Key: key, Actor: k.actor.ID, Hand: k.holder.Name}
}

func (k heldKey) shape() wire.Hold {
	return wire.Hold{
		Key: k.key, By: k.actor.Handle, Hand: k.holder.Name, Project: k.actor.Project,
		Until: db.Time(k.holder.ExpiresAt), Status: k.holder.Status,
	}
}

// heldKeys returns every key that is held on the board.
func (tx *Tx) heldKeys() (all []heldKey) {
	for _, h := range tx.ListWorkingHands() {
		for _, key := range h.Holds {
			all = append(all, heldKey{key, holdkey.Parse(key), h, tx.Actor(h.Actor)})
		}
	}
	return all
}

// blocking returns those of the holds that stop the caller from holding any of these keys.
func (op *Op) blocking(held []heldKey, keys ...holdkey.Key) (found []heldKey) {
	project := op.Me().Project
	for _, k := range held {
		conflicts := func(key holdkey.Key) bool { return key.Conflicts(project, k.parsed, k.actor.Project) }
		if k.holder.ID != op.Caller.HandID && slices.ContainsFunc(keys, conflicts) {
			found = append(found, k)
		}
	}
	return found
}

// checkHolds refuses keys that others hold, and says which those are.
func (op *Op) checkHolds(keys []string) (refused []store.Want, err error) {
	own := op.myHand().Holds
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(own, key) })
	if len(keys) == 0 {
		return nil, nil
	}
	held := op.heldKeys()
	var clashes []fault.Clash
	var lines []string
	for _, key := range keys {
		for i, block := range op.blocking(held, holdkey.Parse(key)) {
			if i == 0 {
				refused = append(refused, block.want(key))
			}
			if c := fault.Clash(block.shape()); !slices.Contains(clashes, c) {
				clashes = append(clashes, c)
				lines = append(lines, fmt.Sprintf("@%s:%s holds %q until %s, with the status %q",
					c.By, c.Hand, c.Key, c.Until.Format(time.RFC3339), c.Status))
			}
		}
	}
	if clashes == nil {
		return nil, nil
	}
	problem := fault.New(fault.Held,
		"%s. Nothing changed. Take other work, or ask them; an inbox wait ends when it is free.",
		strings.Join(lines[:min(len(lines), 3)], "; "))
	problem.Conflicts = clashes
	return refused, problem
}

func (op *Op) saveWants(wants []store.Want) error {
	op.saveHand()
	h, changed := op.myHand(), false
	for _, want := range wants {
		if !holdkey.Contains(h.Holds, want.Key) { // Another call may have taken it since.
			changed = h.Want(want) || changed
		}
	}
	if changed {
		op.SaveStatus(h)
	}
	return nil
}

// Holds lists what is held. With paths, it lists only what would stop this hand from holding one of them.
func (core *Core) Holds(ctx context.Context, c Caller, paths []string) (*wire.Holds, error) {
	if len(paths) > maxPaths {
		return nil, fault.New(fault.Invalid, "Ask about at most %d paths at once.", maxPaths)
	}
	keys := make([]holdkey.Key, len(paths))
	for i, path := range paths {
		key, err := holdkey.ForPath(strings.TrimPrefix(path, glob.KeyPrefix))
		if err != nil {
			return nil, err
		}
		keys[i] = holdkey.Parse(key)
	}
	return Read(ctx, core, c, Readers, func(op *Op, list *wire.Holds) error {
		held := op.heldKeys()
		if len(keys) > 0 {
			held = op.blocking(held, keys...)
		}
		list.Holds = make([]wire.Hold, len(held))
		for i, k := range held {
			list.Holds[i] = k.shape()
		}
		slices.SortStableFunc(list.Holds, func(a, b wire.Hold) int { return strings.Compare(a.Key, b.Key) })
		return nil
	})
}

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
	held := op.heldKeys()
	for i, want := range h.Wants {
		if blocks := op.blocking(held, holdkey.Parse(want.Key)); len(blocks) > 0 {
			h.Wants[i] = blocks[0].want(want.Key)
			n.changed = n.changed || h.Wants[i] != want
			if until := blocks[0].holder.ExpiresAt; n.nextExpiry == 0 || until < n.nextExpiry {
				n.nextExpiry = until
			}
			continue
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
	op.Warn(wire.WarnHoldExpiring, "Your hold on %s ends in %s. Renew it by setting a status with a ttl alone.",
		strings.Join(h.Holds, ", "), (time.Duration(h.ExpiresAt-op.Now) * time.Microsecond).Round(time.Second))
	return true
}
