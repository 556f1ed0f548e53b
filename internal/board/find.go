package board

import (
	"strconv"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/handle"
)

func errNoChannel() error {
	return fault.New(fault.NotFound, "There is no such channel or thread. The directory lists those that you can read.")
}

// findChannel returns the channel that a caller named by name, id, @handle or
// @one+@two, whatever its scopes. A thread of its own may not be stored yet.
func (s *scene) findChannel(ref string) (*channel.Channel, error) {
	ref = strings.TrimSpace(ref)
	if strings.HasPrefix(ref, "@") {
		return s.findThread(ref)
	}
	if id := handle.FoldChannel(ref); handle.IsID(id) {
		if c := s.channel(id); c != nil && s.viewer.Knows(c) {
			return c, nil
		}
		return nil, errNoChannel()
	}
	name, err := handle.Channel(ref)
	if err != nil {
		return nil, err
	}
	if c := channel.LastNamed(s.board, name); c != nil {
		return c, nil
	}
	if near := s.nearPlaces(name); len(near) > 0 {
		return nil, fault.New(fault.NotFound, "There is no #%s. Did you mean %s?", name, listPlaces(near, "or")).Near(near)
	}
	return nil, fault.New(fault.NotFound, "There is no #%s. Posting to it would create it.", name)
}

// nearPlaces returns what may have been meant by a name that no channel has:
// the thread with the actor of that name, as @handle, and channels with names like it.
func (s *scene) nearPlaces(name string) []string {
	near := handle.Nearby(name, channel.Names(s.board))
	if a := actor.Named(s.board, name); a != nil && a.ID != s.viewer.Actor {
		return append([]string{"@" + name}, near...)
	}
	return near
}

func listPlaces(names []string, conjunction string) string {
	return strings.ReplaceAll("#"+strings.Join(names, " "+conjunction+" #"), "#@", "@")
}

func (s *scene) findThread(ref string) (*channel.Channel, error) {
	first, second, pair := strings.Cut(ref, "+")
	if !pair {
		second = s.viewer.Actor
	}
	one, err := actor.Find(s.board, first)
	if err != nil {
		return nil, err
	}
	two, err := actor.Find(s.board, second)
	if err != nil {
		return nil, err
	}
	if one.ID == two.ID {
		return nil, fault.New(fault.Invalid, "Nobody has a thread with itself. To reach another hand of yours, tag @%s:name in a channel.", one.Handle)
	}
	thread := channel.NewThread(one.ID, two.ID, !one.Human() && !two.Human(), s.now)
	if !s.viewer.Knows(thread) {
		return nil, errNoChannel()
	}
	if stored := s.channel(thread.ID); stored != nil {
		return stored, nil
	}
	return thread, nil
}

// readChannel is findChannel for a caller that is going to see what is in it.
func (o *op) readChannel(ref string) (*channel.Channel, error) {
	c, err := o.findChannel(ref)
	if err != nil {
		return nil, err
	}
	return c, o.maySee(c)
}

func (o *op) maySee(c *channel.Channel) error {
	if o.viewer.Sees(c) {
		return nil
	}
	if err := o.caller.need(auth.Read); err != nil {
		return err
	}
	return o.caller.need(auth.DM)
}

// findMessage returns the message that a caller named by id or seq, whatever its scopes.
func (s *scene) findMessage(ref string) (*message.Message, error) {
	ref = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(ref), "#"))
	var m *message.Message
	if seq, err := strconv.ParseInt(ref, 10, 64); err == nil {
		m = message.Get(s.board, seq)
	} else if handle.IsID(ref) {
		m = message.WithID(s.board, ref)
	}
	if m == nil || !s.viewer.Knows(s.channel(m.Channel)) {
		return nil, fault.New(fault.NotFound, "There is no such message. Name one by its seq or its id.")
	}
	return m, nil
}

// findAgent returns the active agent that an admin named.
func (s *scene) findAgent(ref string) (*actor.Actor, error) {
	a, err := actor.Find(s.board, ref)
	switch {
	case err != nil:
		return nil, err
	case a.Human():
		return nil, fault.New(fault.NotFound, "@%s is a person, and no agent has that handle.", a.Handle)
	case !a.Active():
		return nil, errRetired(a)
	}
	return a, nil
}

func errRetired(a *actor.Actor) error {
	return fault.New(fault.Conflict, "@%s has left the board. The directory lists who is here.", a.Handle)
}

func errArchived(c *channel.Channel) error {
	return fault.New(fault.Archived, "#%s is archived. It can be read, and an admin can restore it.", c.Name)
}
