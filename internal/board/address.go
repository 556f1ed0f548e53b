package board

import (
	"slices"
	"strings"
	"time"

	"aboard/internal/handle"
	"aboard/internal/markup"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Addressee is an actor that a message addresses.
type Addressee struct {
	*store.Actor
	ByName     bool     // by its own tag or in its thread, and not just as one of a group
	TypedHands []string // the hands that its tags name
	hands      []string // those of them that are current, at which the word is aimed
}

// audience collects addressees, each once, in order.
type audience struct {
	list []*Addressee
	byID map[string]*Addressee
	post *Post
}

func (a *audience) add(actor *store.Actor) *Addressee {
	to := a.byID[actor.ID]
	if to == nil {
		to = &Addressee{Actor: actor}
		a.byID[actor.ID], a.list = to, append(a.list, to)
	}
	return to
}

func (a *audience) name(id string) {
	if !slices.Contains(a.post.Named, id) {
		a.post.Named = append(a.post.Named, id)
	}
}

// address works out whom the caller's message addresses, and warns of the tags that miss.
func (op *Op) address(p *Post, tags []markup.Tag, everyAgent bool) {
	c, to := p.Channel, &audience{byID: map[string]*Addressee{}, post: p}
	addAll := func(actors []*store.Actor, wanted func(*store.Actor) bool) {
		for _, a := range actors {
			if a.ID != op.Caller.ActorID && !c.Direct() && (wanted == nil || wanted(a)) {
				to.add(a)
			}
		}
	}
	if c.Direct() {
		to.add(op.Actor(c.Other(op.Caller.ActorID))).ByName = true
		to.name(c.Other(op.Caller.ActorID))
	}
	if c.Name == store.General {
		addAll(op.ListLeads(), nil)
	}
	if everyAgent {
		addAll(op.ListActors(), func(a *store.Actor) bool { return !a.Human() })
	}
	for _, tag := range tags {
		switch {
		case c.Direct() && handle.Leads(tag.Handle):
			op.warnOfThread(tag.Handle)
		case handle.Everyone(tag.Handle) && c.Kind != store.Regular: // Nobody can mute it.
			addAll(op.ListActors(), nil)
		case handle.Everyone(tag.Handle):
			states := op.FollowStates(c.ID)
			addAll(op.ListActors(), func(a *store.Actor) bool { return states[a.ID].Hears(a.Human() || c.Common()) })
		case handle.Leads(tag.Handle) && len(op.ListLeads()) > 0:
			addAll(op.ListLeads(), nil)
			for _, lead := range op.ListLeads() {
				to.name(lead.ID)
			}
		default:
			op.addressTag(to, c, tag)
		}
	}
	p.To = to.list
}

func (op *Op) addressTag(to *audience, c *store.Channel, tag markup.Tag) {
	a := op.ActorNamed(tag.Handle)
	self := a != nil && a.ID == op.Caller.ActorID
	aimable := a != nil && handle.Valid(tag.Hand) && op.isCurrent(op.HandNamed(a.ID, tag.Hand))
	switch {
	case a == nil:
		op.warnOfUnknown(tag.Handle)
	case c.Direct() && a.ID != c.Other(op.Caller.ActorID):
		op.warnOfThread(a.Handle)
	case self && to.post.Message.Task && (!aimable || tag.Hand == op.HandName):
		to.name(a.ID) // A task for oneself needs no word.
	case self && (tag.Hand == "" || tag.Hand == op.HandName):
		op.WarnOfTag(wire.WarnUnknownHandle,
			"@%s is you, so that tag addressed nobody. To reach another hand of yours, tag @%[1]s:name.", a.Handle)
	case self && !aimable:
		op.WarnOfTag(wire.WarnUnknownHand,
			"You have no current hand called %.48s, so that tag addressed nobody.", tag.Hand)
	default:
		named := to.add(a)
		named.ByName = true
		to.name(a.ID)
		if tag.Hand != "" {
			named.TypedHands = append(named.TypedHands, tag.Hand)
		}
		if aimable {
			named.hands = append(named.hands, tag.Hand)
		} else if tag.Hand != "" {
			op.WarnOfTag(wire.WarnUnknownHand,
				"@%s has no current hand called %.48s, so any of its hands may take this.", a.Handle, tag.Hand)
		}
	}
}

func (op *Op) warnOfThread(name string) {
	op.WarnOfTag(wire.WarnUnknownHandle, "@%s addressed nobody: a thread reaches only its other member. "+
		"To reach anyone else, write to them or tag them in a channel.", name)
}

func (op *Op) warnOfUnknown(name string) {
	if len(op.warnings) >= maxTagWarnings {
		return // The advice is costly to work out.
	}
	advice := ""
	if handle.Leads(name) {
		advice = " This board has no lead."
	} else if handle.Reserved(name) {
		advice = " @everyone addresses the whole channel."
	} else if near := append(op.handsCalled(name), op.nearHandles(name)...); len(near) > 0 {
		advice = " Did you mean @" + strings.Join(near, " or @") + "?"
	}
	op.Warn(wire.WarnUnknownHandle, "@%.48s addressed nobody.%s", name, advice)
}

// handsCalled returns, as handle:name, a few of the agents' current hands that have this name.
func (op *Op) handsCalled(name string) (found []string) {
	if !handle.Valid(name) {
		return nil
	}
	for _, h := range op.ListHandsNamed(name) {
		if a := op.Actor(h.Actor); len(found) < maxNear && a.Active() && !a.Human() && op.isCurrent(h) {
			found = append(found, a.Handle+":"+name)
		}
	}
	return found
}

// LeftToSibling reports whether a word is aimed at another hand, which still has time to deal with it.
func (op *Op) LeftToSibling(w *store.Word) bool {
	return op.forSibling(w) && op.isReserved(op.Message(w.Seq))
}

// MessageLeftToSibling is LeftToSibling for a message, also one that a hand of the caller aimed at another.
func (op *Op) MessageLeftToSibling(seq int64) bool {
	w := op.Inbox().ActorsWord(seq)
	return w != nil && op.LeftToSibling(w)
}

// forSibling reports whether a word is aimed at another hand that is current, and not at this one.
func (op *Op) forSibling(w *store.Word) bool {
	current := func(name string) bool { return op.isCurrent(op.HandNamed(op.Caller.ActorID, name)) }
	return !w.AimedAt(op.HandName) && slices.ContainsFunc(w.Aim(), current)
}

// reservedFor is how long a word that is aimed at one hand ends no other hand's wait.
const reservedFor = 5 * time.Minute

// isReserved reports whether a word that names a hand is new enough to be left to that hand.
func (tx *Tx) isReserved(m *store.Message) bool {
	since := m.CreatedAt
	if m.Task {
		since = tx.describe(m)[0].ReservedAt
	}
	return (time.Duration(tx.Now-since) * time.Microsecond).Abs() < reservedFor-time.Millisecond
}
