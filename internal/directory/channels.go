package directory

import (
	"cmp"
	"context"
	"slices"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxListed bounds the channels and threads of one answer.
const maxListed = 20_000

// Channels lists the channels and threads that the caller can read.
func (s *Service) Channels(ctx context.Context, c board.Caller, archived bool) (*wire.Channels, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, list *wire.Channels) error {
		*list = listChannels(op, archived)
		return nil
	})
}

func listChannels(op *board.Op, archived bool) wire.Channels {
	list := wire.Channels{Channels: []wire.Channel{}, Threads: []wire.Channel{}}
	if op.Viewer.Human {
		list.CrewThreads = []wire.Channel{}
	}
	channels := slices.DeleteFunc(op.ListChannels(), func(c *store.Channel) bool {
		return !op.Viewer.Sees(c) || c.Archived() && !archived
	})
	if list.More = max(0, len(channels)-maxListed); list.More > 0 {
		slices.SortStableFunc(channels, func(a, b *store.Channel) int { return rank(op, a) - rank(op, b) })
		channels = channels[:maxListed]
	}
	ids := make([]string, len(channels))
	for i, c := range channels {
		ids[i] = c.ID
	}
	waiting, read := op.Inbox().WaitingByChannel(), op.ReadStates(op.Caller.ActorID, ids)
	for _, c := range channels {
		shape := op.Named(c).Shape(op.Viewer, read[c.ID])
		shape.Waiting = waiting[c.ID]
		switch {
		case op.Viewer.Watches(c):
			list.CrewThreads = append(list.CrewThreads, shape)
		case c.Direct():
			list.Threads = append(list.Threads, shape)
		default:
			list.Channels = append(list.Channels, shape)
		}
	}
	return list
}

// rank orders what a list keeps when it is cut.
func rank(op *board.Op, c *store.Channel) int {
	switch {
	case c.Archived():
		return 2
	case op.Viewer.Watches(c):
		return 1
	}
	return 0
}

// Channel gives one channel or thread.
func (s *Service) Channel(ctx context.Context, c board.Caller, ref string) (*wire.OneChannel, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.OneChannel) error {
		channel, err := op.FindReadable(ref)
		if err == nil {
			answer.Channel = op.ShapeChannel(channel)
		}
		return err
	})
}

// Follow follows a channel from now on, or mutes it.
func (s *Service) Follow(ctx context.Context, c board.Caller, ref string, on bool) (*wire.Following, error) {
	return board.Write(ctx, s.core, c, board.Posters, func(op *board.Op, answer *wire.Following) error {
		channel, err := op.FindChannel(ref)
		switch {
		case err != nil:
			return err
		case channel.Kind != store.Regular:
			return fault.New(fault.NotFollowable,
				"Everyone always hears all-hands and their own threads, so those cannot be followed or muted.")
		case on && channel.Archived():
			return board.ErrArchived(channel)
		}
		state := store.Muted
		if on {
			state = store.Following
		}
		op.SetFollowState(c.ActorID, channel.ID, state)
		op.ReadStateChanged(channel.ID)
		answer.Following = on
		return nil
	})
}

// editChannel saves what edit makes of a channel, if that is a change, with an event of this kind.
func (s *Service) editChannel(
	ctx context.Context, c board.Caller, access board.Access, ref, event string,
	edit func(*board.Op, *store.Channel, *wire.OneChannel) error,
) (*wire.OneChannel, error) {
	return board.Write(ctx, s.core, c, access, func(op *board.Op, answer *wire.OneChannel) error {
		channel, err := op.FindChannel(ref)
		if err != nil {
			return err
		}
		if channel.Direct() {
			return fault.New(fault.Invalid, "A direct thread has no topic, and cannot be archived.")
		}
		old := *channel
		if err := edit(op, channel, answer); err != nil {
			return err
		}
		if *channel != old {
			op.SaveChannel(channel)
			op.AddEvent(store.Event{Kind: event, Actor: c.ActorID, Channel: channel.ID})
		}
		if channel.Archived() != old.Archived() {
			op.Audit(event, channel.Name)
		}
		answer.Channel = op.ShapeChannel(channel)
		return nil
	})
}

// SetTopic says what a channel is for.
func (s *Service) SetTopic(ctx context.Context, c board.Caller, ref, topic string) (*wire.OneChannel, error) {
	return s.editChannel(ctx, c, board.Posters, ref, wire.EventChannelUpdated,
		func(_ *board.Op, channel *store.Channel, _ *wire.OneChannel) (err error) {
			if channel.Archived() {
				return board.ErrArchived(channel)
			}
			channel.Topic, err = input.Line("topic", topic)
			return err
		})
}

// Archive closes a channel to posts, and frees its name.
func (s *Service) Archive(ctx context.Context, c board.Caller, ref string, dryRun bool) (*wire.OneChannel, error) {
	return s.editChannel(ctx, c, board.Admins, ref, wire.EventChannelArchived,
		func(op *board.Op, channel *store.Channel, answer *wire.OneChannel) error {
			if channel.Common() {
				return fault.New(fault.Invalid, "Every board keeps #%s, so it cannot be archived.", channel.Name)
			}
			if !channel.Archived() {
				r := &board.Removal{Channel: channel}
				r.AddFeatures(op)
				r.Do(func() { channel.ArchivedAt = op.NextTime() })
				answer.Ends = r.Run(dryRun)
			}
			return nil
		})
}

// Restore opens an archived channel again, under a new name if one is given.
func (s *Service) Restore(ctx context.Context, c board.Caller, ref, name string) (*wire.OneChannel, error) {
	return s.editChannel(ctx, c, board.Admins, ref, wire.EventChannelRestored,
		func(op *board.Op, channel *store.Channel, _ *wire.OneChannel) (err error) {
			if !channel.Archived() {
				return fault.New(fault.Conflict,
					"#%s is not archived. If an archived channel had that name before, give its id.", channel.Name)
			}
			if name != "" {
				channel.Name, err = handle.Channel(name)
			}
			taken := func(name string) bool { return op.ChannelNamed(name) != nil }
			if err == nil && taken(channel.Name) {
				free := handle.Free(channel.Name, taken)
				err = fault.New(fault.Conflict, "Another channel is called #%s now. "+
					"Restore this one with a new name, such as %s.", channel.Name, free).WithSuggestion(free)
			}
			channel.ArchivedAt = 0
			return cmp.Or(err, op.RoomForChannel())
		})
}
