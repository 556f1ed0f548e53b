package board

import (
	"context"

	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/hand"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/memory"
	"aboard/internal/wire"
)

// Channel gives one channel or thread.
func (core *Core) Channel(ctx context.Context, c Caller, ref string) (*wire.OneChannel, error) {
	return look(ctx, core, c, readers, func(o *op, answer *wire.OneChannel) error {
		ch, err := o.readChannel(ref)
		if err == nil {
			answer.Channel = o.shapeChannel(ch)
		}
		return err
	})
}

// Follow follows a channel from now on, or mutes it.
func (core *Core) Follow(ctx context.Context, c Caller, ref string, on bool) (*wire.Following, error) {
	return act(ctx, core, c, posters, func(o *op, answer *wire.Following) error {
		ch, err := o.findChannel(ref)
		switch {
		case err != nil:
			return err
		case ch.Kind != channel.Regular:
			return fault.New(fault.NotFollowable, "Everyone always hears all-hands and their own threads, so those cannot be followed or muted.")
		case on && ch.Archived():
			return errArchived(ch)
		}
		state := channel.Muted
		if on {
			state = channel.Following
		}
		channel.SetState(o.board, o.me.ID, ch.ID, state, o.board.Seq)
		o.markMoved(ch.ID)
		answer.Following = on
		return nil
	})
}

// channelEdit changes a copy of a channel, and names the event for that.
type channelEdit func(*op, *channel.Channel) (event string, err error)

// editChannel stores what edit makes of a channel, if that is a change.
func (core *Core) editChannel(ctx context.Context, c Caller, who gate, ref string, edit channelEdit) (*wire.OneChannel, error) {
	return act(ctx, core, c, who, func(o *op, answer *wire.OneChannel) error {
		found, err := o.findChannel(ref)
		if err != nil {
			return err
		}
		if found.Direct() {
			return fault.New(fault.Invalid, "A direct thread has no topic, and cannot be archived.")
		}
		ch := new(*found)
		kind, err := edit(o, ch)
		if err != nil {
			return err
		}
		if *ch != *found {
			channel.Save(o.board, ch)
			o.emit(event.Event{Kind: kind, Actor: o.me.ID, Channel: ch.ID})
		}
		if ch.Archived() != found.Archived() {
			for _, id := range inbox.Shelve(o.board, ch.ID, ch.Archived()) {
				o.signal(wordsChanged, id, "")
			}
			inbox.Recount(o.hand)
			message.Lower(o.board, func(f *message.Flag) bool { return f.Channel == ch.ID })
			o.audit(kind, ch.Name)
		}
		answer.Channel = o.shapeChannel(ch)
		return nil
	})
}

// SetTopic says what a channel is for.
func (core *Core) SetTopic(ctx context.Context, c Caller, ref, topic string) (*wire.OneChannel, error) {
	return core.editChannel(ctx, c, posters, ref, func(_ *op, ch *channel.Channel) (_ string, err error) {
		if ch.Archived() {
			return "", errArchived(ch)
		}
		ch.Topic, err = hand.Line("topic", topic)
		return wire.EventChannelUpdated, err
	})
}

// Archive closes a channel to posts, and frees its name.
func (core *Core) Archive(ctx context.Context, c Caller, ref string, dryRun bool) (*wire.OneChannel, error) {
	var ends []string
	one, err := core.editChannel(ctx, c, admins, ref, func(o *op, ch *channel.Channel) (string, error) {
		if ch.Common() {
			return "", fault.New(fault.Invalid, "Every board keeps #%s, so it cannot be archived.", ch.Name)
		}
		if !ch.Archived() {
			if ends = o.endsOfChannel(ch).carryOut(dryRun); !dryRun {
				ch.ArchivedAt = o.board.Tick(o.now)
			}
		}
		return wire.EventChannelArchived, nil
	})
	if err == nil {
		one.Ends = ends
	}
	return one, err
}

// warnOfArchived tells whoever starts a channel that an archived one had its name, and where to read that.
func (o *op) warnOfArchived(name string) {
	old := channel.LastNamed(o.board, name)
	if old == nil || !o.viewer.Reads {
		return
	}
	kept := "messages"
	if memory.Count(o.tx, []string{old.ID}, memory.Kinds) > 0 {
		kept = "messages and memory"
	}
	o.warn(wire.WarnArchivedName, "This #%s is new. An earlier one was archived, and its %s are under the channel id %s.", name, kept, old.ID)
}

// Restore opens an archived channel again, under a new name if one is given.
func (core *Core) Restore(ctx context.Context, c Caller, ref, name string) (*wire.OneChannel, error) {
	return core.editChannel(ctx, c, admins, ref, func(o *op, ch *channel.Channel) (_ string, err error) {
		if !ch.Archived() {
			return "", fault.New(fault.Conflict, "#%s is not archived. If an archived channel had that name before, give its id.", ch.Name)
		}
		if name != "" {
			if ch.Name, err = handle.Channel(name); err != nil {
				return "", err
			}
		}
		if channel.Named(o.board, ch.Name) != nil {
			free := handle.Free(ch.Name, func(name string) bool { return channel.Named(o.board, name) != nil })
			return "", fault.New(fault.Conflict, "Another channel is called #%s now. Restore this one with a new name, such as %s.", ch.Name, free).Suggest(free)
		}
		ch.ArchivedAt = 0
		return wire.EventChannelRestored, nil
	})
}
