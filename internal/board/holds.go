package board

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"aboard/internal/board/hand"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/glob"
	"aboard/internal/wire"
)

// maxPaths bounds one question about who holds which files.
const maxPaths = 500

// heldKey is a key that a hand holds.
type heldKey struct {
	key    string
	parsed hand.Key
	holder *hand.Hand
}

func (k heldKey) want(key string) hand.Want {
	return hand.Want{Key: key, Actor: k.holder.Actor, Hand: k.holder.Name}
}

// heldKeys returns every key that is held on the board.
func (s *scene) heldKeys() []heldKey {
	var all []heldKey
	for _, h := range hand.AtWork(s.board, s.now) {
		for _, key := range h.Holds {
			all = append(all, heldKey{key, hand.ParseKey(key), h})
		}
	}
	return all
}

func (s *scene) shapeHold(k heldKey) wire.Hold {
	a := s.actor(k.holder.Actor)
	return wire.Hold{
		Key: k.key, By: a.Handle, Hand: k.holder.Name, Project: a.Project,
		Until: db.Time(k.holder.ExpiresAt), Status: k.holder.Status,
	}
}

// blocks reports whether a hold stands in the way of the caller's holding a key.
func (o *op) blocks(k heldKey, key hand.Key) bool {
	return k.holder.ID != o.hand.ID && key.Conflicts(o.me.Project, k.parsed, o.actor(k.holder.Actor).Project)
}

// blocking returns those of the holds that stand in the way of a key.
func (o *op) blocking(held []heldKey, key string) []heldKey {
	parsed := hand.ParseKey(key)
	return slices.DeleteFunc(slices.Clone(held), func(k heldKey) bool { return !o.blocks(k, parsed) })
}

// checkHolds refuses keys that others hold, and remembers to tell the hand when they are free.
func (o *op) checkHolds(keys []string) error {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(o.hand.Holds, key) })
	if len(keys) == 0 {
		return nil
	}
	held := o.heldKeys()
	var clashes []fault.Clash
	var lines []string
	for _, key := range keys {
		for i, block := range o.blocking(held, key) {
			if i == 0 {
				o.hand.Want(block.want(key))
			}
			if clash := fault.Clash(o.shapeHold(block)); !slices.Contains(clashes, clash) {
				clashes = append(clashes, clash)
				lines = append(lines, describeClash(clash))
			}
		}
	}
	if clashes == nil {
		return nil
	}
	o.signal(wordsChanged, o.me.ID, "") // A wait of this hand now has a key to end for.
	problem := fault.New(fault.Held,
		"%s. Nothing changed. Take other work, or ask them; an inbox wait ends when it is free.",
		strings.Join(lines[:min(len(lines), 3)], "; "))
	problem.Conflicts = clashes
	return problem
}

func describeClash(c fault.Clash) string {
	return fmt.Sprintf("@%s:%s holds %q until %s, with the status %q", c.By, c.Hand, c.Key, c.Until.Format(time.RFC3339), c.Status)
}

// Holds lists what is held. With paths, it lists only what would stop this hand from holding one of them.
func (core *Core) Holds(ctx context.Context, c Caller, paths []string) (*wire.Holds, error) {
	if len(paths) > maxPaths {
		return nil, fault.New(fault.Invalid, "Ask about at most %d paths at once.", maxPaths)
	}
	keys := make([]hand.Key, len(paths))
	for i, path := range paths {
		key, err := hand.PathKey(strings.TrimPrefix(path, glob.KeyPrefix))
		if err != nil {
			return nil, err
		}
		keys[i] = hand.ParseKey(key)
	}
	return look(ctx, core, c, readers, func(o *op, list *wire.Holds) error {
		list.Holds = []wire.Hold{}
		for _, held := range o.heldKeys() {
			if len(keys) == 0 || slices.ContainsFunc(keys, func(key hand.Key) bool { return o.blocks(held, key) }) {
				list.Holds = append(list.Holds, o.shapeHold(held))
			}
		}
		slices.SortStableFunc(list.Holds, func(a, b wire.Hold) int { return strings.Compare(a.Key, b.Key) })
		return nil
	})
}

// holdNews is what a hand has yet to be told of holds.
type holdNews struct {
	// steps has the keys that it has lost, and those that it was refused and are now free.
	steps []wire.Step
	// grew is set if there is a step that the hand's HoldSeq does not cover.
	grew bool
	// next is when an expiry may add a step, or 0.
	next int64
}

// holdNews also brings the hand's wants up to date.
func (o *op) holdNews() (news holdNews) {
	h := o.hand
	if len(h.Holds) > 0 {
		news.next = h.ExpiresAt
	}
	if len(h.Lapsed) > 0 {
		news.steps = []wire.Step{{Kind: wire.StepExpired, From: o.me.Handle, Hand: h.Name, Holds: h.Lapsed}}
		news.grew = h.HoldSeq == 0
	}
	if len(h.Wants) == 0 {
		return news
	}
	held := o.heldKeys()
	for i, want := range h.Wants {
		if blocks := o.blocking(held, want.Key); len(blocks) > 0 {
			if h.Wants[i] = blocks[0].want(want.Key); h.Wants[i] != want {
				h.Changed()
			}
			if until := blocks[0].holder.ExpiresAt; news.next == 0 || until < news.next {
				news.next = until
			}
			continue
		}
		h.Wants[i].Free, news.grew = true, news.grew || !want.Free || h.HoldSeq == 0
		former := o.actor(want.Actor)
		news.steps = append(news.steps, wire.Step{
			Kind: wire.StepFreed, From: former.Handle, Human: former.Human(), Hand: want.Hand, Holds: []string{want.Key},
		})
	}
	return news
}

// tellHolds adds the hand's news of holds to an answer, and forgets it.
func (o *op) tellHolds(since *wire.Since) {
	if h, steps := o.hand, o.holdNews().steps; steps != nil {
		since.Steps = append(since.Steps, steps...)
		h.Lapsed, h.Wants = nil, slices.DeleteFunc(h.Wants, func(w hand.Want) bool { return w.Free })
		h.Changed()
	}
}

// peekHolds returns the hand's news of holds if it is past a seq, and leaves it to be told.
// News takes its seq here, so that a program which moves no cursor can skip what it knows of.
func (o *op) peekHolds(after int64) holdNews {
	h, news := o.hand, o.holdNews()
	if news.grew {
		h.HoldSeq = o.board.Next()
		h.Changed()
	}
	if h.HoldSeq <= after {
		news.steps = nil
	}
	for i := range news.steps {
		news.steps[i].Seq = h.HoldSeq
	}
	return news
}

// warnOfExpiry warns a hand whose holds are about to lapse, and reports whether it did.
func (o *op) warnOfExpiry() bool {
	h := o.hand
	if h.WarnAt == 0 || h.WarnAt > o.now {
		return false
	}
	o.warn(wire.WarnHoldExpiring, "Your hold on %s ends in %s. Renew it by setting a status with a ttl alone.",
		strings.Join(h.Holds, ", "), (time.Duration(h.ExpiresAt-o.now) * time.Microsecond).Round(time.Second))
	return true
}
