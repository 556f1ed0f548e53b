package board

import (
	"slices"
	"strconv"
	"strings"

	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/store"
)

// maxNear bounds the names that are offered for one that is wrong.
const maxNear = 5

// FindActor returns the actor that a caller named by handle or id, retired or not.
func (tx *Tx) FindActor(ref string) (*store.Actor, error) {
	name := handle.FoldActor(ref)
	if handle.IsID(name) {
		if a := tx.Actor(name); a != nil {
			return a, nil
		}
		return nil, fault.New(fault.NotFound, "No actor has that id. The directory lists who is here.")
	}
	if a := tx.LastActorNamed(name); a != nil {
		return a, nil
	}
	if _, err := handle.Actor(name); err != nil && !handle.Valid(name) {
		return nil, err
	}
	if near := tx.nearHandles(name); len(near) > 0 {
		return nil, fault.New(fault.NotFound,
			"Nobody here is called @%s. Did you mean @%s?", name, strings.Join(near, " or @")).WithSuggestions(near)
	}
	return nil, fault.New(fault.NotFound, "Nobody here is called @%s. The directory lists who is.", name)
}

// nearHandles returns a few active handles that may have been meant by name, or that have it as a part.
func (tx *Tx) nearHandles(name string) (near []string) {
	joined := func(name string) string { return strings.ReplaceAll(name, "-", "") }
	for _, a := range tx.ListActors() {
		// A wrong guess costs nothing here, so a typo in a short word counts too.
		typo := handle.Near(name, a.Handle) || handle.Near(joined(name), joined(a.Handle))
		if len(near) < maxNear && (typo || strings.Contains("-"+a.Handle+"-", "-"+name+"-")) {
			near = append(near, a.Handle)
		}
	}
	return near
}

func errNoChannel() error {
	return fault.New(fault.NotFound, "There is no such channel or thread. The directory lists those that you can read.")
}

// FindChannel returns the channel that a caller named by name, id, @handle or
// @one+@two, whatever its scopes. A thread of its own may not be stored yet.
func (tx *Tx) FindChannel(ref string) (*store.Channel, error) {
	ref = strings.TrimSpace(ref)
	if strings.HasPrefix(ref, "@") {
		return tx.findThread(ref)
	}
	if id := handle.FoldChannel(ref); handle.IsID(id) {
		if c := tx.Channel(id); c != nil && tx.Viewer.Knows(c) {
			return c, nil
		}
		return nil, errNoChannel()
	}
	name, err := handle.Channel(ref)
	if err != nil {
		return nil, err
	}
	if c := tx.LastChannelNamed(name); c != nil {
		return c, nil
	}
	if near := tx.nearChannels(name); len(near) > 0 {
		return nil, fault.New(fault.NotFound,
			"There is no #%s. Did you mean %s?", name, JoinChannels(near, "or")).WithSuggestions(near)
	}
	return nil, fault.New(fault.NotFound, "There is no #%s. Posting to it would create it.", name)
}

// nearChannels returns what may have been meant by a name that no channel has:
// the thread with the actor of that name, as @handle, and channels with names like it.
func (tx *Tx) nearChannels(name string) []string {
	near := handle.Nearby(name, tx.ListChannelNames())
	if a := tx.ActorNamed(name); a != nil && a.ID != tx.Viewer.Actor {
		return append([]string{"@" + name}, near...)
	}
	return near
}

// JoinChannels lists the names of channels and threads in a sentence.
func JoinChannels(names []string, conjunction string) string {
	return strings.ReplaceAll("#"+strings.Join(names, " "+conjunction+" #"), "#@", "@")
}

func (tx *Tx) findThread(ref string) (*store.Channel, error) {
	first, second, pair := strings.Cut(ref, "+")
	if !pair {
		second = tx.Viewer.Actor
	}
	one, err := tx.FindActor(first)
	if err != nil {
		return nil, err
	}
	two, err := tx.FindActor(second)
	if err != nil {
		return nil, err
	}
	if one.ID == two.ID {
		return nil, fault.New(fault.Invalid,
			"Nobody has a thread with itself. To reach another hand of yours, tag @%s:name in a channel.", one.Handle)
	}
	thread := store.NewThread(one.ID, two.ID, !one.Human() && !two.Human(), tx.Now)
	if !tx.Viewer.Knows(thread) {
		return nil, errNoChannel()
	}
	if stored := tx.Channel(thread.ID); stored != nil {
		return stored, nil
	}
	return thread, nil
}

// FindReadable is FindChannel for a caller that is going to see what is in the channel.
func (op *Op) FindReadable(ref string) (*store.Channel, error) {
	c, err := op.FindChannel(ref)
	if err != nil {
		return nil, err
	}
	return c, op.MayRead(c)
}

// MayRead refuses a channel or a thread that the caller's scopes do not let it read.
func (op *Op) MayRead(c *store.Channel) error {
	if op.Viewer.Sees(c) {
		return nil
	}
	if err := Readers(op.Caller); err != nil {
		return err
	}
	return op.Caller.need(store.ScopeDM)
}

// FindMessage returns the message that a caller named by id or seq, whatever its scopes.
func (tx *Tx) FindMessage(ref string) (*store.Message, error) {
	ref = strings.ToLower(strings.Trim(strings.TrimSpace(ref), "#[]")) // The shell prints a seq as [12].
	var m *store.Message
	if seq, err := strconv.ParseInt(ref, 10, 64); err == nil {
		m = tx.Message(seq)
	} else if handle.IsID(ref) {
		m = tx.MessageWithID(ref)
	}
	if m == nil || !tx.Viewer.Knows(tx.Channel(m.Channel)) {
		return nil, fault.New(fault.NotFound, "There is no such message. Name one by its seq or its id.")
	}
	return m, nil
}

// NamesChannel reports whether a project can have a channel of its name.
func NamesChannel(project string) bool {
	return handle.Valid(project) && project != store.AllHands && !handle.Alike(project, store.AllHands)
}

// ProjectChannel returns a project's channel if it is clear which one that is, or else the names that might be.
func (tx *Tx) ProjectChannel(project string) (home *store.Channel, near []string) {
	if !NamesChannel(project) {
		return nil, nil
	}
	if home := tx.ChannelNamed(project); home != nil {
		return home, nil
	}
	near = slices.DeleteFunc(tx.ListChannelNames(), func(name string) bool {
		return name == store.AllHands || !handle.Near(project, name) && !strings.HasPrefix(name, project+"-")
	})
	switch {
	case len(near) != 1:
		return nil, near
	case handle.Alike(project, near[0]):
		return tx.ChannelNamed(near[0]), nil
	case handle.Near(project, near[0]):
		return nil, near
	}
	return nil, nil
}

// ErrRetired refuses a call about an actor that has left.
func ErrRetired(a *store.Actor) error {
	return fault.New(fault.Conflict, "@%s has left the board. The directory lists who is here.", a.Handle)
}

// ErrArchived refuses a change to an archived channel.
func ErrArchived(c *store.Channel) error {
	return fault.New(fault.Archived, "#%s is archived. It can be read, and an admin can restore it.", c.Name)
}
