package board

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/board/hand"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

// takeHand finds the caller's hand, or makes one that starts at the present.
func (o *op) takeHand() {
	h := hand.Get(o.board, o.caller.hand)
	if h == nil || o.forgotten(h) {
		siblings := hand.Of(o.tx, o.me.ID)
		name := handle.Hand(o.caller.hand, func(name string) bool {
			return slices.ContainsFunc(siblings, func(s *hand.Hand) bool { return s.Name == name && s.ID != o.caller.hand })
		})
		h = hand.New(o.board, o.caller.hand, o.me.ID, name, o.now)
	}
	if h.Closed && !o.caller.lingering {
		h.Closed = false
		h.Changed()
	}
	h.Lapse(o.now)
	o.hand = h
}

// makeRoom comes before a new hand is stored. It clears away a forgotten one
// of the same id and, if the actor has too many, a closed one or else the longest idle.
func (o *op) makeRoom() {
	hand.Forget(o.board, o.hand.ID)
	siblings := hand.Of(o.tx, o.me.ID)
	if len(siblings) < hand.MaxPerActor {
		return
	}
	busy := func(h *hand.Hand) int64 {
		if h.Working(o.now) || o.crowd().HandLive(h.Actor, h.ID) {
			return o.now + 1
		}
		if h.Closed {
			return o.lastSeen(h) - o.now
		}
		return o.lastSeen(h)
	}
	idlest := slices.MinFunc(siblings, func(a, b *hand.Hand) int { return cmp.Compare(busy(a), busy(b)) })
	hand.Forget(o.board, idlest.ID)
}

func (s *scene) lastSeen(h *hand.Hand) int64 { return s.core.seen.At(h.ID, h.SeenAt, s.now) }

func (s *scene) forgotten(h *hand.Hand) bool {
	idle := func(since int64) bool { return s.now-since >= hand.ForgetAfter.Microseconds() }
	// A hand that was kept in memory may have been seen since it was read.
	return idle(s.lastSeen(h)) && idle(s.core.seen.Of(s.tx, []string{h.ID}, s.now)[h.ID]) && !s.crowd().HandLive(h.Actor, h.ID)
}

// current reports whether a hand can be expected to hear a word that is aimed at it.
func (s *scene) current(h *hand.Hand) bool {
	if h == nil || h.Closed {
		return false
	}
	return h == s.hand || h.Working(s.now) || s.now-s.lastSeen(h) < hand.CurrentFor.Microseconds() || s.crowd().HandLive(h.Actor, h.ID)
}

// withOwn puts the caller's hand, as this call has left it, among stored ones.
func (s *scene) withOwn(hands []*hand.Hand) []*hand.Hand {
	if s.hand == nil {
		return hands
	}
	return append([]*hand.Hand{s.hand}, slices.DeleteFunc(hands, func(h *hand.Hand) bool { return h.ID == s.hand.ID })...)
}

// close ends a hand and its line, and returns the keys that it held.
func (s *scene) close(h *hand.Hand) []string {
	h.Lapse(s.now)
	s.lineChanging(h)
	released := h.Clear(s.board)
	h.Closed = true
	h.Changed()
	s.signal(wordsChanged, h.Actor, "") // A word that was aimed at it now ends its siblings' waits.
	return released
}

// closeFor closes a hand against its will. If it calls again, it is told what it lost.
func (s *scene) closeFor(id string) {
	s.editHand(id, func(h *hand.Hand) { h.Lose(s.close(h)) })
}

// closeHands closes every open hand of an actor.
func (s *scene) closeHands(a *actor.Actor) {
	for _, h := range hand.Of(s.tx, a.ID) {
		if !h.Closed {
			s.closeFor(h.ID)
		}
	}
}

// editHand changes any hand of the board. The caller's own is in memory, and is saved when the call ends.
func (s *scene) editHand(id string, edit func(*hand.Hand)) {
	if s.hand != nil && s.hand.ID == id {
		edit(s.hand)
		return
	}
	h := hand.Get(s.board, id)
	edit(h)
	h.Save(s.board)
}

// CloseHand closes the caller's hand, and moves no cursor. A later call opens it again.
// People know a hand by its name, so a key that no hand has is tried as one.
func (core *Core) CloseHand(ctx context.Context, c Caller) (*wire.Done, error) {
	return act(ctx, core, c.Quiet(), anyone, func(o *op, _ *wire.Done) error {
		if !o.hand.Fresh() {
			o.close(o.hand)
			return nil
		}
		o.readOnly = true // No hand is made only to be closed.
		if h := o.handNamed(o.me, c.handKey); h != nil {
			o.closeFor(h.ID)
		} else {
			o.warn(wire.WarnUnknownHand, "You have no hand of that name, so nothing was closed. The directory lists your hands.")
		}
		return nil
	})
}

// handNamed returns the hand of an actor that a caller named, or nil.
func (s *scene) handNamed(a *actor.Actor, name string) *hand.Hand {
	name = handle.FoldActor(name)
	name = strings.TrimPrefix(strings.TrimPrefix(name, a.Handle+":"), ":")
	if !handle.Valid(name) {
		return nil
	}
	if h := hand.Named(s.tx, a.ID, name); h != nil && !s.forgotten(h) {
		return h
	}
	return nil
}

// CloseOtherHand closes any hand of the board, which frees what it holds.
func (core *Core) CloseOtherHand(ctx context.Context, c Caller, actorRef, name string) (*wire.Done, error) {
	return act(ctx, core, c, admins, func(o *op, _ *wire.Done) error {
		a, err := actor.Find(o.board, actorRef)
		if err != nil {
			return err
		}
		h := o.handNamed(a, name)
		if h == nil {
			return fault.New(fault.NotFound, "@%s has no hand of that name. The directory lists its hands.", a.Handle)
		}
		o.closeFor(h.ID)
		o.audit("hand.closed", a.Handle+":"+h.Name)
		return nil
	})
}
