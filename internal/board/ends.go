package board

import (
	"fmt"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/hand"
	"aboard/internal/board/message"
	"aboard/internal/webhook"
)

// maxEnds is room for the key and every hook, which come first, and for some of what follows them.
const maxEnds = 2*webhook.MaxHooks + 20

// plan lists what an admin's call ends besides its subject, so that a dry run and the call itself cannot disagree.
type plan []ending

type ending struct {
	what string // in words for a person, or "" for a step that ends nothing
	do   func() // nil if it follows from the call itself
}

func (p *plan) add(do func(), format string, args ...any) {
	*p = append(*p, ending{fmt.Sprintf(format, args...), do})
}

// count names a number of things that end with the call itself, if there are any.
func (p *plan) count(n int, noun string) {
	if n == 1 {
		p.add(nil, "1 %s", noun)
	} else if n > 1 {
		p.add(nil, "%d %ss", n, noun)
	}
}

func (p *plan) carryOut(dryRun bool) (ends []string) {
	for _, e := range *p {
		if e.what != "" {
			ends = append(ends, e.what)
		}
		if e.do != nil && !dryRun {
			e.do()
		}
	}
	if len(ends) > maxEnds {
		ends = append(ends[:maxEnds], fmt.Sprintf("%d more", len(ends)-maxEnds))
	}
	return ends
}

// endsOfAdmin is what only an admin may have open: the ways in that they have handed out.
func (o *op) endsOfAdmin(a *actor.Actor) *plan {
	p := &plan{}
	if key := auth.BoardingKey(o.tx, o.board.ID); key != nil && key.Actor == a.ID {
		p.add(func() {
			o.dropKey()
			o.audit("key.revoked", "")
		}, "the boarding key")
	}
	return p
}

func (o *op) endInvitations(p *plan, a *actor.Actor) {
	for _, other := range actor.All(o.board) {
		if other.Sponsor == a.ID && other.Pending {
			p.add(func() {
				o.retire(new(*other))
				o.audit("person.removed", other.Handle)
			}, "the invitation of @%s", other.Handle)
		}
	}
}

// endsOfPerson is all that a person made. The agents that joined with their key pass to the board's owner.
func (o *op) endsOfPerson(a *actor.Actor) *plan {
	p := o.endsOfAdmin(a)
	for _, in := range webhook.AllInbound(o.board) {
		if in.Creator == a.ID {
			p.add(func() { o.removeInbound(in) }, "the inbound hook %s", in.Name)
		}
	}
	for _, h := range webhook.All(o.board) {
		if h.Creator == a.ID {
			p.add(func() { o.removeWebhook(h) }, "the %s", h.Label())
		} else if h.Actor == a.ID {
			p.add(nil, "what the %s hears of them", h.Label())
		}
	}
	o.endInvitations(p, a)
	for _, token := range auth.IssuedBy(o.tx, o.board.ID, a.ID) {
		if agent := o.actor(token.Actor); agent.ByKey || agent.Sponsor != a.ID {
			p.add(func() { o.revokeToken(token.ID) }, "a token of @%s", agent.Handle)
		}
	}
	for _, agent := range actor.All(o.board) {
		switch {
		case agent.Sponsor != a.ID || agent.Human():
		case agent.ByKey:
			p.add(func() {
				passed := *agent
				passed.Sponsor = actor.BoardOwner(o.board).ID
				actor.Save(o.board, &passed)
			}, "")
		default:
			p.add(func() {
				o.retire(new(*agent))
				o.audit("agent.retired", agent.Handle)
			}, "the agent @%s", agent.Handle)
		}
	}
	return p
}

func (o *op) endsOfAgent(a *actor.Actor) *plan {
	p := &plan{}
	for _, h := range webhook.All(o.board) {
		if h.Actor == a.ID {
			p.add(nil, "what the %s hears of it", h.Label())
		}
	}
	p.count(o.flagsInSight(func(f *message.Flag) bool { return f.Author == a.ID }), "open flag")
	holds := 0
	for _, h := range hand.Of(o.tx, a.ID) {
		if h.Working(o.now) {
			holds += len(h.Holds)
		}
	}
	p.count(holds, "hold")
	return p
}

func (o *op) endsOfChannel(c *channel.Channel) *plan {
	p := &plan{}
	for _, in := range webhook.AllInbound(o.board) {
		if in.Channel == c.ID {
			p.add(nil, "the posts of the inbound hook %s", in.Name)
		}
	}
	for _, h := range webhook.All(o.board) {
		if h.Channel == c.ID {
			p.add(nil, "what the %s hears there", h.Label())
		}
	}
	p.count(o.flagsInSight(func(f *message.Flag) bool { return f.Channel == c.ID }), "open flag")
	return p
}

func (o *op) flagsInSight(match func(*message.Flag) bool) int {
	return len(message.FlagsWhere(o.board, func(f *message.Flag) bool { return match(f) && o.viewer.Sees(o.channel(f.Channel)) }))
}
