package board

import (
	"slices"

	"github.com/google/uuid"

	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/wire"
)

// open stores a new channel or thread.
func (s *scene) open(c *channel.Channel, by string) {
	channel.Save(s.board, c)
	s.emit(event.Event{Kind: wire.EventChannelCreated, Actor: by, Channel: c.ID})
	if c.Direct() {
		channel.Enlist(s.board, c.One, c.ID, s.board.Seq)
		channel.Enlist(s.board, c.Two, c.ID, s.board.Seq)
	}
}

// say stores a message, and a word for each actor that it addresses. It is
// all that happens for what the board or a webhook writes in someone's name.
func (s *scene) say(c *channel.Channel, m *message.Message, to []*addressee, quiet bool) {
	m.ID, m.Channel = uuid.Must(uuid.NewV7()).String(), c.ID
	message.Append(s.board, m, quiet, s.now)
	for _, a := range to {
		inbox.Send(s.board, inbox.Word{Actor: a.id, Seq: m.Seq, Channel: c.ID, Direct: c.Direct(), AimOnly: a.id == m.Author}, a.hands)
		s.signal(wordsChanged, a.id, "")
	}
	s.messageWritten(m)
}

// watching returns the handles of the others who are live on a channel.
func (s *scene) watching(c *channel.Channel) []string {
	var states map[string]int
	hears := func(id string) bool {
		if c.Kind != channel.Regular {
			return !c.Direct() || c.Has(id)
		}
		if states == nil {
			states = channel.States(s.tx, c.ID)
		}
		return channel.Hears(states[id], s.actor(id).Human())
	}
	handles := []string{}
	for _, l := range s.crowd().All() {
		if l.Actor == s.viewer.Actor || l.Background {
			continue
		}
		if slices.Contains(l.Channels, c.ID) || len(l.Channels) == 0 && hears(l.Actor) {
			if a := s.actor(l.Actor); a.Active() {
				handles = append(handles, a.Handle)
			}
		}
	}
	slices.Sort(handles)
	return slices.Compact(handles)
}
