package webhook

import (
	"context"
	"strings"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/retry"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// AddInbound makes a secret URL at which another system can write to the board.
func (s *Service) AddInbound(
	ctx context.Context, c board.Caller, n wire.NewInboundHook, key string,
) (*wire.OpenedHook, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.OpenedHook) error {
		in, credential, err := newInboundHook(n)
		if err != nil {
			return err
		}
		attempt, err := retry.Begin(op, key, n)
		if err != nil {
			return err
		}
		if made := getInbound(op.Tx, attempt.Made); made != nil {
			made.Hash = in.Hash
			in = made
		} else if err := addInbound(op, in, strings.TrimSpace(n.Channel)); err != nil {
			return err
		}
		in.save(op.DB)
		attempt.Record(in.ID)
		answer.Hook, answer.URL = shapeInbound(op, in), s.core.URL+"/v1/hooks/"+credential
		return nil
	})
}

func addInbound(op *board.Op, in *inboundHook, channelRef string) error {
	if len(listInbound(op.Tx)) >= maxHooks {
		return fault.New(fault.Invalid, "A board can have %d inbound hooks. Remove one first.", maxHooks)
	}
	if channelRef != "" {
		c, problem := inboundChannel(op, channelRef)
		if problem != nil {
			return problem.WithField("channel")
		}
		op.EnsureChannel(c)
		in.Channel = c.ID
	}
	in.Board, in.Creator, in.CreatedAt = op.BoardID, op.Caller.ActorID, op.Now
	op.Audit("inbound-hook.added", in.ID)
	return nil
}

func inboundChannel(op *board.Op, ref string) (*store.Channel, *fault.Problem) {
	c, err := op.FindDestination(ref, false)
	switch {
	case fault.Is(err, fault.NearName):
		near := fault.From(err).Suggestions
		return nil, fault.New(fault.NearName, "There is no such channel, but there is %s. "+
			"Name a channel, or create the new one by posting to it first.",
			board.JoinChannels(near, "and")).WithSuggestions(near)
	case err != nil:
		return nil, fault.From(err)
	case c.Direct():
		return nil, fault.New(fault.Invalid, "An inbound hook posts in a channel, and not in a direct thread.")
	}
	return c, nil
}

// ListInbound lists the board's inbound hooks.
func (s *Service) ListInbound(ctx context.Context, c board.Caller) (*wire.InboundHooks, error) {
	return board.Read(ctx, s.core, c, board.Admins, func(op *board.Op, list *wire.InboundHooks) error {
		list.Hooks = []wire.InboundHook{}
		for _, in := range listInbound(op.Tx) {
			list.Hooks = append(list.Hooks, shapeInbound(op, in))
		}
		return nil
	})
}

// RemoveInbound ends an inbound hook's URL.
func (s *Service) RemoveInbound(ctx context.Context, c board.Caller, id string) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, _ *wire.Done) error {
		in := getInbound(op.Tx, input.ID(id))
		if in == nil {
			return fault.New(fault.NotFound, "No inbound hook has that id. List the inbound hooks to find it.")
		}
		removeInbound(op, in)
		return nil
	})
}

func removeInbound(op *board.Op, in *inboundHook) {
	in.delete(op.DB)
	op.Audit("inbound-hook.removed", in.ID)
}

func shapeInbound(op *board.Op, in *inboundHook) wire.InboundHook {
	shape := wire.InboundHook{
		ID: in.ID, Name: in.Name, Signed: in.Secret != "", By: op.Actor(in.Creator).Handle,
		CreatedAt: db.Time(in.CreatedAt), ReceivedAt: db.TimeOrNil(in.ReceivedAt),
	}
	if in.Channel != "" {
		shape.Channel, shape.Archived = op.ChannelName(in.Channel), op.Channel(in.Channel).Archived()
	}
	return shape
}
