package board

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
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

const (
	// maxPaths bounds one question about who holds which files.
	maxPaths = 500
	// maxListedHolds bounds the answer to it, and maxConflicts a refusal.
	maxListedHolds = 1000
	maxConflicts   = holdkey.Max
	// maxCountedConflicts is how many more a refusal counts.
	maxCountedConflicts = 100
)

// heldKey is one key of a holder.
type heldKey struct {
	holder *store.Hand
	index  int
}

func (k heldKey) key() string { return k.holder.Holds[k.index] }

func (k heldKey) want(key string) store.Want {
	return store.Want{Key: key, Actor: k.holder.Actor, Hand: k.holder.Name}
}

func (tx *Tx) shapeHold(k heldKey) wire.Hold {
	a := tx.Actor(k.holder.Actor)
	return wire.Hold{
		Key: k.key(), By: a.Handle, Hand: k.holder.Name, Project: a.Project,
		Until: db.Time(k.holder.ExpiresAt), Status: k.holder.Status,
	}
}

// rivals finds the holds of other hands that stand in the caller's way.
type rivals struct {
	holdkey.Comparer
	holders  []store.Holder
	projects []string // of each holder
}

func (op *Op) rivals() *rivals {
	r := &rivals{Comparer: holdkey.Comparer{Project: op.Me().Project}}
	r.holders = slices.DeleteFunc(op.ListHolders(), func(h store.Holder) bool { return h.ID == op.Caller.HandID })
	for _, h := range r.holders {
		r.projects = append(r.projects, op.Actor(h.Actor).Project)
	}
	return r
}

// blocking yields the holds that conflict with a key, starting with those of the holder at an index.
func (r *rivals) blocking(key string, start int) iter.Seq[heldKey] {
	asked := holdkey.Parse(key)
	return func(yield func(heldKey) bool) {
		for n := range r.holders {
			at := (start + n) % len(r.holders)
			h := r.holders[at]
			for i := range h.Keys {
				if r.Conflicts(&asked, &h.Keys[i], r.projects[at]) && !yield(heldKey{h.Hand, i}) {
					return
				}
			}
		}
	}
}

// stillBlocking returns a hold that keeps a wanted key from being free. It looks first at the hand that had it.
func (r *rivals) stillBlocking(want store.Want) (heldKey, bool) {
	had := func(h store.Holder) bool { return h.Actor == want.Actor && h.Name == want.Hand }
	for block := range r.blocking(want.Key, max(slices.IndexFunc(r.holders, had), 0)) {
		return block, true
	}
	return heldKey{}, false
}

// checkHolds refuses keys that others hold, and says which those are.
func (op *Op) checkHolds(keys []string) (refused []store.Want, err error) {
	own := op.myHand().Holds
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(own, key) })
	if len(keys) == 0 {
		return nil, nil
	}
	r, found := op.rivals(), map[heldKey]bool{}
	var first, rest []heldKey // Each key's first conflict is listed before the rest.
	for _, key := range keys {
		list := &first
		for block := range r.blocking(key, 0) {
			if list == &first {
				refused = append(refused, block.want(key))
			}
			if !found[block] && len(*list) < maxConflicts {
				*list = append(*list, block)
			}
			found[block], list = true, &rest
			if len(found) >= maxConflicts+maxCountedConflicts {
				break
			}
		}
	}
	if len(found) == 0 {
		return nil, r.Err()
	}
	var clashes []fault.Clash
	var lines []string
	for _, block := range append(first, rest...)[:min(len(found), maxConflicts)] {
		c := fault.Clash(op.shapeHold(block))
		clashes = append(clashes, c)
		lines = append(lines, fmt.Sprintf("@%s:%s holds %q until %s, with the status %q",
			c.By, c.Hand, c.Key, c.Until.Format(time.RFC3339), c.Status))
	}
	problem := fault.New(fault.Held,
		"%s. Nothing changed. Take other work, or ask them; an inbox wait ends when it is free.",
		strings.Join(lines[:min(len(lines), 3)], "; "))
	problem.Conflicts, problem.MoreConflicts = clashes, min(len(found)-len(clashes), maxCountedConflicts)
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
	keys := make([]string, len(paths))
	for i, path := range paths {
		key, err := holdkey.ForPath(strings.TrimPrefix(path, glob.KeyPrefix))
		if err != nil {
			return nil, err
		}
		keys[i] = key
	}
	return Read(ctx, core, c, Readers, func(op *Op, list *wire.Holds) error {
		held, err := op.findHolds(keys)
		slices.SortFunc(held, func(a, b heldKey) int {
			return cmp.Or(strings.Compare(a.key(), b.key()), cmp.Compare(b.holder.StepSeq, a.holder.StepSeq))
		})
		list.Holds = make([]wire.Hold, min(len(held), maxListedHolds))
		for i := range list.Holds {
			list.Holds[i] = op.shapeHold(held[i])
		}
		list.More = len(held) - len(list.Holds)
		return err
	})
}

// findHolds returns the holds that conflict with any of the keys, or with no keys, every hold.
func (op *Op) findHolds(keys []string) (held []heldKey, err error) {
	if len(keys) == 0 {
		for _, h := range op.ListHolders() {
			for i := range h.Keys {
				held = append(held, heldKey{h.Hand, i})
			}
		}
		return held, nil
	}
	r, found := op.rivals(), map[heldKey]bool{}
	for _, key := range keys {
		for block := range r.blocking(key, 0) {
			found[block] = true
		}
	}
	return slices.Collect(maps.Keys(found)), r.Err()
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
	op.Warn(wire.WarnHoldExpiring, "Your hold on %s ends in %s. Renew it by setting a status with a ttl alone.",
		strings.Join(h.Holds, ", "), (time.Duration(h.ExpiresAt-op.Now) * time.Microsecond).Round(time.Second))
	return true
}
