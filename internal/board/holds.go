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

func (tx *Tx) shapeHolds(held []heldKey) []wire.Hold {
	ids := make([]string, len(held))
	for i, k := range held {
		ids[i] = k.holder.ID
	}
	seen, holds := tx.LastSeen(ids...), make([]wire.Hold, len(held))
	for i, k := range held {
		holds[i] = tx.shapeHold(k.key(), k.holder, seen[k.holder.ID])
	}
	return holds
}

func (tx *Tx) shapeHold(key string, h *store.Hand, seen int64) wire.Hold {
	a := tx.Actor(h.Actor)
	return wire.Hold{
		Key: key, By: a.Handle, Hand: h.Name, Project: a.Project, Until: db.Time(h.ExpiresAt), Status: h.Status,
		Where: h.Where, LastSeenAt: db.Time(max(seen, h.SeenAt)).Truncate(time.Second),
	}
}

// ErrHeld refuses something that another hand has, such as "task 12".
func (tx *Tx) ErrHeld(what, hand, advice string) error {
	return tx.errHeld([]wire.Hold{tx.shapeHold(what, tx.Hand(hand), tx.LastSeen(hand)[hand])}, advice)
}

func (tx *Tx) errHeld(holds []wire.Hold, advice string) *fault.Problem {
	var clashes []fault.Clash
	var lines []string
	for _, h := range holds {
		clashes = append(clashes, fault.Clash(h))
		about := "last call " + max(db.Time(tx.Now).Sub(h.LastSeenAt), 0).Round(time.Second).String() + " ago"
		if where := h.Where.String(); where != "" {
			about = fmt.Sprintf("at %q, %s", where, about)
		}
		lines = append(lines, fmt.Sprintf("@%s:%s holds %q until %s, with the status %q (%s)",
			h.By, h.Hand, h.Key, h.Until.Format(time.RFC3339), h.Status, about))
	}
	problem := fault.New(fault.Held, "%s. Nothing changed. %s", strings.Join(lines[:min(len(lines), 3)], "; "), advice)
	problem.Conflicts = clashes
	return problem
}

// rivals finds the holds of other hands that stand in the caller's way.
type rivals struct {
	holdkey.Comparer
	holders  []store.Holder
	projects []string // of each holder
}

func (op *Op) rivals() *rivals {
	return op.rivalsAmong(
		slices.DeleteFunc(op.ListHolders(), func(h store.Holder) bool { return h.ID == op.Caller.HandID }))
}

func (op *Op) rivalsAmong(holders []store.Holder) *rivals {
	r := &rivals{Comparer: holdkey.Comparer{Project: op.Me().Project}, holders: holders}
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
	keys = op.MyHand().Lacks(keys)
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
	listed := op.shapeHolds(append(first, rest...)[:min(len(found), maxConflicts)])
	problem := op.errHeld(listed, "Take other work, or ask them; an inbox wait ends when it is free.")
	problem.MoreConflicts = min(len(found)-len(listed), maxCountedConflicts)
	return refused, problem
}

func (op *Op) saveWants(wants []store.Want) error {
	op.saveHand()
	h, changed := op.MyHand(), false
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
		list.Holds = op.shapeHolds(held[:min(len(held), maxListedHolds)])
		list.More = len(held) - len(list.Holds)
		return err
	})
}

// IsHeld reports whether any hand of the caller's project, its own too, holds a path's key.
func (op *Op) IsHeld(key string) bool {
	for range op.rivalsAmong(op.ListHolders()).blocking(key, 0) {
		return true
	}
	return false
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
