package board

import (
	"slices"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/board/channel"
	"aboard/internal/board/hand"
	"aboard/internal/board/inbox"
	"aboard/internal/handle"
	"aboard/internal/markup"
	"aboard/internal/wire"
)

// maxTagWarnings keeps a pasted log full of @names from flooding the answer.
const maxTagWarnings = 10

// addressee is an actor that a message addresses.
type addressee struct {
	id         string
	byName     bool     // by its own tag or in its thread, and not just as one of a group
	typedHands []string // the hands that its tags name
	hands      []string // those of them that are current, at which the word is aimed
}

// audience is whom a message addresses.
type audience struct {
	list []*addressee
	byID map[string]*addressee
}

func (a *audience) add(id string) *addressee {
	if a.byID[id] == nil {
		if a.byID == nil {
			a.byID = map[string]*addressee{}
		}
		a.byID[id] = &addressee{id: id}
		a.list = append(a.list, a.byID[id])
	}
	return a.byID[id]
}

func (a *audience) ids() []string {
	ids := make([]string, len(a.list))
	for i, to := range a.list {
		ids[i] = to.id
	}
	return ids
}

// address works out whom the caller's message addresses, and warns of the tags that miss.
func (o *op) address(c *channel.Channel, tags []markup.Tag, everyAgent bool) *audience {
	to := &audience{}
	addAll := func(actors []*actor.Actor, wanted func(*actor.Actor) bool) {
		for _, a := range actors {
			if a.ID != o.me.ID && !c.Direct() && (wanted == nil || wanted(a)) {
				to.add(a.ID)
			}
		}
	}
	if c.Direct() {
		to.add(c.Other(o.me.ID)).byName = true
	}
	if c.Name == channel.General {
		addAll(actor.Leads(o.board), nil)
	}
	if everyAgent {
		addAll(actor.All(o.board), func(a *actor.Actor) bool { return !a.Human() })
	}
	for _, tag := range tags {
		switch {
		case c.Direct() && handle.Leads(tag.Handle):
			o.warnOfThread(tag.Handle)
		case handle.Everyone(tag.Handle):
			states := channel.States(o.tx, c.ID)
			addAll(actor.All(o.board), func(a *actor.Actor) bool { return channel.Hears(states[a.ID], a.Human() || c.Common()) })
		case handle.Leads(tag.Handle) && len(actor.Leads(o.board)) > 0:
			addAll(actor.Leads(o.board), nil)
		default:
			o.addressTag(to, c, tag)
		}
	}
	return to
}

func (o *op) addressTag(to *audience, c *channel.Channel, tag markup.Tag) {
	a := actor.Named(o.board, tag.Handle)
	self := a != nil && a.ID == o.me.ID
	aimable := a != nil && handle.Valid(tag.Hand) && o.current(hand.Named(o.tx, a.ID, tag.Hand))
	switch {
	case a == nil:
		o.warnUnknown(tag.Handle)
	case c.Direct() && a.ID != c.Other(o.me.ID):
		o.warnOfThread(a.Handle)
	case self && (tag.Hand == "" || tag.Hand == o.hand.Name):
		o.warnOfTag(wire.WarnUnknownHandle, "@%s is you, so that tag addressed nobody. To reach another hand of yours, tag @%[1]s:name.", a.Handle)
	case self && !aimable:
		o.warnOfTag(wire.WarnUnknownHand, "You have no current hand called %.48s, so that tag addressed nobody.", tag.Hand)
	default:
		named := to.add(a.ID)
		named.byName = true
		if tag.Hand != "" {
			named.typedHands = append(named.typedHands, tag.Hand)
		}
		if aimable {
			named.hands = append(named.hands, tag.Hand)
		} else if tag.Hand != "" {
			o.warnOfTag(wire.WarnUnknownHand, "@%s has no current hand called %.48s, so any of its hands may take this.", a.Handle, tag.Hand)
		}
	}
}

func (o *op) warnOfTag(code, format string, args ...any) {
	if len(o.warnings) < maxTagWarnings {
		o.warn(code, format, args...)
	}
}

func (o *op) warnOfThread(name string) {
	o.warnOfTag(wire.WarnUnknownHandle, "@%s addressed nobody: a thread reaches only its other member. "+
		"To reach anyone else, write to them or tag them in a channel.", name)
}

func (o *op) warnUnknown(name string) {
	if len(o.warnings) >= maxTagWarnings {
		return
	}
	advice := ""
	if handle.Leads(name) {
		advice = " This board has no lead."
	} else if handle.Reserved(name) {
		advice = " @everyone addresses the whole channel."
	} else if near := append(o.handsCalled(name), actor.Near(o.board, name)...); len(near) > 0 {
		advice = " Did you mean @" + strings.Join(near, " or @") + "?"
	}
	o.warn(wire.WarnUnknownHandle, "@%.48s addressed nobody.%s", name, advice)
}

// handsCalled returns, as handle:name, a few of the agents' current hands that have this name.
func (o *op) handsCalled(name string) (found []string) {
	if !handle.Valid(name) {
		return nil
	}
	for _, h := range hand.Called(o.board, name) {
		if a := o.actor(h.Actor); len(found) < actor.MaxNear && a.Active() && !a.Human() && o.current(h) {
			found = append(found, a.Handle+":"+name)
		}
	}
	return found
}

// answerWords settles the words that a post in a channel answers: those that
// it cites, and those that its hand has been shown there, or else all that are there.
func (o *op) answerWords(c *channel.Channel, cited []int64, all bool) {
	box := o.box()
	words := box.Among(cited)
	var others, passed []*inbox.Word
	if all {
		others = box.Unanswered(c.ID)
	} else {
		others = box.Answerable(c.ID)
	}
	for _, w := range others {
		switch {
		case slices.Contains(cited, w.Seq):
		case !all && o.forSibling(w):
			passed = append(passed, w)
		default:
			words = append(words, w)
		}
	}
	box.Answer(words)
	box.Pass(passed)
}

// forSibling reports whether a word is aimed at another hand that is current, and not at this one.
func (o *op) forSibling(w *inbox.Word) bool {
	return !w.AimedAt(o.hand.Name) && slices.ContainsFunc(w.Aim(), func(name string) bool { return o.current(hand.Named(o.tx, o.me.ID, name)) })
}
