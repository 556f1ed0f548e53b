package board

import (
	"fmt"
	"slices"

	"aboard/internal/board/actor"
	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/message"
	"aboard/internal/wire"
)

// maxLoopPairs bounds the pairs that one post is a turn for.
const maxLoopPairs = 8

// watchForLoop warns two agents that keep answering each other with no person in the room, and tells their humans.
func (o *op) watchForLoop(c *channel.Channel, to *audience) {
	if o.me.Human() {
		message.EndRun(o.tx, c.ID)
		return
	}
	agents := slices.DeleteFunc(to.ids(), func(id string) bool { return id == o.me.ID || o.actor(id).Human() })
	if len(agents) > maxLoopPairs {
		// Of a crowd, only those who have just spoken can be taking turns.
		latest := message.Latest(o.tx, c.ID, maxLoopPairs)
		agents = slices.DeleteFunc(agents, func(id string) bool {
			return !slices.ContainsFunc(latest, func(m *message.Message) bool { return m.Author == id })
		})
	}
	for _, id := range agents {
		looping, first := message.TakeTurn(o.tx, c.ID, o.me.ID, id, o.now)
		if looping {
			o.warn(wire.WarnLoop, "You and @%s have taken over %d turns here in 10 minutes with no person speaking. "+
				"If this is going nowhere, stop replying or ask your human.", o.actor(id).Handle, message.LoopTurns)
		}
		if first {
			o.reportLoop(c, o.me, o.actor(id))
		}
	}
}

// reportLoop leaves each agent's human a word, which waits until they have seen it.
func (s *scene) reportLoop(c *channel.Channel, one, two *actor.Actor) {
	s.emit(event.Event{Kind: wire.EventLoopDetected, Actor: one.ID, Channel: c.ID})
	where := "#" + c.Name
	if c.Direct() {
		where = "their direct thread"
	}
	body := fmt.Sprintf("%s and %s have taken over %d turns in %s within 10 minutes, with no person speaking. "+
		"Both have been warned, and neither is stopped.", one.Handle, two.Handle, message.LoopTurns, where)
	s.tellHuman(one, body)
	if two.Sponsor != one.Sponsor {
		s.tellHuman(two, body)
	}
}

// tellHuman writes to an agent's human in their thread, in the agent's name.
func (s *scene) tellHuman(a *actor.Actor, body string) {
	thread := channel.NewThread(a.Sponsor, a.ID, false, s.now)
	if s.channel(thread.ID) == nil {
		s.open(thread, a.ID)
	}
	s.say(thread, &message.Message{Author: a.ID, Via: message.ViaSystem, Body: body}, []*addressee{{id: a.Sponsor}}, false)
}
