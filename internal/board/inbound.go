package board

import (
	"context"
	"net/http"
	"strings"

	"aboard/internal/board/channel"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/memory"
	"aboard/internal/webhook"
	"aboard/internal/wire"
)

// AddInboundHook makes a secret URL at which another system can write to the board.
func (core *Core) AddInboundHook(ctx context.Context, c Caller, n wire.NewInboundHook, key string) (*wire.OpenedHook, error) {
	return act(ctx, core, c, admins, func(o *op, answer *wire.OpenedHook) error {
		in, credential, err := webhook.DraftInbound(n)
		if err != nil {
			return err
		}
		attempt, err := o.attempt(key, n)
		if err != nil {
			return err
		}
		if made := webhook.GetInbound(o.board, attempt.made); made != nil {
			made.Hash, in = in.Hash, made
		} else if err := o.addInbound(in, strings.TrimSpace(n.Channel)); err != nil {
			return err
		}
		in.Save(o.tx)
		attempt.record(in.ID)
		answer.Hook, answer.URL = o.shapeInbound(in), core.URL()+"/v1/hooks/"+credential
		return nil
	})
}

func (o *op) addInbound(in *webhook.Inbound, channelRef string) error {
	if len(webhook.AllInbound(o.board)) >= webhook.MaxHooks {
		return fault.New(fault.Invalid, "A board can have %d inbound hooks. Remove one first.", webhook.MaxHooks)
	}
	if channelRef != "" {
		c, problem := o.inboundChannel(channelRef)
		if problem != nil {
			return problem.In("channel")
		}
		if in.Channel = c.ID; o.channel(c.ID) == nil {
			o.warnOfArchived(c.Name)
			o.open(c, o.me.ID)
		}
	}
	in.Board, in.Creator, in.CreatedAt = o.board.ID, o.me.ID, o.now
	o.audit("inbound-hook.added", in.ID)
	return nil
}

func (o *op) inboundChannel(ref string) (*channel.Channel, *fault.Problem) {
	c, err := o.destination(&draft{to: ref})
	switch {
	case fault.Is(err, fault.NearName):
		near := fault.From(err).Suggestions
		return nil, fault.New(fault.NearName, "There is no such channel, but there is %s. "+
			"Name a channel, or create the new one by posting to it first.", listPlaces(near, "and")).Near(near)
	case err != nil:
		return nil, fault.From(err)
	case c.Direct():
		return nil, fault.New(fault.Invalid, "An inbound hook posts in a channel, and not in a direct thread.")
	}
	return c, nil
}

// InboundHooks lists the board's inbound hooks.
func (core *Core) InboundHooks(ctx context.Context, c Caller) (*wire.InboundHooks, error) {
	return look(ctx, core, c, admins, func(o *op, list *wire.InboundHooks) error {
		list.Hooks = []wire.InboundHook{}
		for _, in := range webhook.AllInbound(o.board) {
			list.Hooks = append(list.Hooks, o.shapeInbound(in))
		}
		return nil
	})
}

// RemoveInboundHook ends an inbound hook's URL.
func (core *Core) RemoveInboundHook(ctx context.Context, c Caller, id string) (*wire.Done, error) {
	return act(ctx, core, c, admins, func(o *op, _ *wire.Done) error {
		in := webhook.GetInbound(o.board, asID(id))
		if in == nil {
			return fault.New(fault.NotFound, "No inbound hook has that id. List the inbound hooks to find it.")
		}
		o.removeInbound(in)
		return nil
	})
}

func (o *op) removeInbound(in *webhook.Inbound) {
	in.Delete(o.tx)
	o.audit("inbound-hook.removed", in.ID)
}

func (o *op) shapeInbound(in *webhook.Inbound) wire.InboundHook {
	shape := wire.InboundHook{
		ID: in.ID, Name: in.Name, Signed: in.Secret != "", By: o.actor(in.Creator).Handle,
		CreatedAt: db.Time(in.CreatedAt), ReceivedAt: db.TimeOrNil(in.ReceivedAt),
	}
	if in.Channel != "" {
		shape.Channel, shape.Archived = o.channelName(in.Channel), o.channel(in.Channel).Archived()
	}
	return shape
}

// Parcel is a delivery to an inbound hook.
type Parcel struct {
	Credential string // from the URL
	Addr       string // the sender's IP address
	Header     http.Header
	// Body is called only once the hook is known.
	Body func() ([]byte, error)
}

func errNoHook() error {
	return fault.New(fault.NotFound, "No inbound hook has this URL. It may have been removed: ask an admin of the board for a new one.")
}

// Receive keeps a delivery as a note, and posts its summary if the hook has a channel.
func (core *Core) Receive(ctx context.Context, p Parcel) (*wire.Received, error) {
	var in *webhook.Inbound
	err := core.store.Read(ctx, func(tx *db.Tx) error {
		if in = webhook.InboundAt(tx, p.Credential); in == nil {
			return errNoHook()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	payload, err := core.unpack(in, p)
	if err != nil {
		return nil, err
	}
	note, err := memory.DraftNote(payload.Note, new(message.ViaWebhook), []string{"webhook", "webhook:" + in.ID})
	if err != nil {
		return nil, err
	}
	var received *wire.Received
	err = core.store.Write(ctx, in.Board, func(tx *db.Tx) error {
		return core.stage(tx, in.Board, func(s *scene) (err error) {
			received, err = s.receive(in.ID, webhook.DeliveryID(p.Header), new(*note), payload.Summary)
			return err
		})
	})
	return received, err
}

// unpack lets a parcel in. Forgeries are counted by their address and not
// against the hook, so that they cannot crowd out its real sender.
func (core *Core) unpack(in *webhook.Inbound, p Parcel) (payload webhook.Payload, err error) {
	body, err := p.Body()
	if err != nil {
		return payload, err
	}
	if err := in.Verify(p.Header, body); err != nil {
		if flood := core.limits.failures.take(in.ID+" "+p.Addr, core.Now()); flood != nil {
			return payload, flood
		}
		return payload, err
	}
	if err := core.limits.parcels.take(in.ID, core.Now()); err != nil {
		return payload, err
	}
	return webhook.ReadPayload(p.Header, body, memory.MaxNote)
}

func (s *scene) receive(hook, delivery string, note *memory.Memory, summary string) (*wire.Received, error) {
	in := webhook.GetInbound(s.board, hook)
	if in == nil {
		return nil, errNoHook()
	}
	if earlier := in.Took(s.tx, delivery); earlier != "" {
		return &wire.Received{OK: true, Note: earlier, Duplicate: true}, nil
	}
	note.Place, note.Author, note.Via = memory.Place{Scope: wire.ScopeBoard, ID: s.board.ID}, in.Creator, message.ViaWebhook
	s.addMemory(note)
	in.Take(s.tx, delivery, note.ID, s.now)
	if in.Channel != "" && !s.channel(in.Channel).Archived() {
		s.say(s.channel(in.Channel), &message.Message{Author: in.Creator, Via: message.ViaWebhook, Source: in.Name, Body: summary}, nil, false)
	}
	return &wire.Received{OK: true, Note: note.ID}, nil
}
