package board

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/webhook"
	"aboard/internal/wire"
)

// Deliveries gives a page of a webhook's log, newest first. With no before it is the newest page.
func (core *Core) Deliveries(ctx context.Context, c Caller, id, before string, limit *int) (*wire.Deliveries, error) {
	return withWebhook(ctx, core, c, id, func(o *op, h *webhook.Hook, log *wire.Deliveries) error {
		size, err := pageSize(limit, usualPage)
		if err != nil {
			return err
		}
		if before != "" && asID(before) == "" {
			return fault.New(fault.Invalid, "before must be the id of a delivery.")
		}
		page := h.Log(o.tx, cmp.Or(asID(before), uuid.Max.String()), o.hiddenThreads(h), size+1)
		log.Deliveries, log.More = []wire.Delivery{}, len(page) > size
		for _, d := range page[:min(len(page), size)] {
			log.Deliveries = append(log.Deliveries, o.shapeDelivery(h, d))
		}
		return nil
	})
}

// TestWebhook sends a test event once, and says how it went.
func (core *Core) TestWebhook(ctx context.Context, c Caller, id string) (*wire.OneDelivery, error) {
	return core.sendNow(ctx, c, id, "webhook.tested", func(o *op, _ *webhook.Hook) (*webhook.Delivery, error) {
		return &webhook.Delivery{Event: wire.EventWebhookTest, CreatedAt: o.now}, nil
	})
}

// Replay sends a delivery again under the same id, and says how it went. If it fails, it is retried as a new one is.
func (core *Core) Replay(ctx context.Context, c Caller, id, delivery string) (*wire.OneDelivery, error) {
	return core.sendNow(ctx, c, id, "webhook.replayed", func(o *op, h *webhook.Hook) (*webhook.Delivery, error) {
		d := h.Delivery(o.tx, asID(delivery))
		if d == nil || slices.Contains(o.hiddenThreads(h), d.Thread) {
			return nil, fault.New(fault.NotFound, "This webhook has no delivery with that id. List its deliveries to find it.")
		}
		return d, nil
	})
}

// sendNow makes an attempt while its caller waits. The delivery is first queued
// for a lease's time later, so that it is still sent if this node dies meanwhile.
func (core *Core) sendNow(ctx context.Context, c Caller, id, action string, pick func(*op, *webhook.Hook) (*webhook.Delivery, error)) (*wire.OneDelivery, error) {
	var d *webhook.Delivery
	_, err := withWebhook(ctx, core, c, id, func(o *op, h *webhook.Hook, _ *wire.Done) (err error) {
		if d, err = pick(o, h); err == nil {
			h.Queue(o.tx, d, o.now+lease.Microseconds(), o.now)
			o.audit(action, h.ID)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	outbox := outbox{core: core, board: c.BoardID, hook: asID(id)}
	made, err := outbox.attempt(ctx, d)
	if err == nil {
		err = outbox.record(ctx, made, false)
	}
	if err != nil {
		return nil, err
	}
	return withWebhook(ctx, core, c, id, func(o *op, h *webhook.Hook, answer *wire.OneDelivery) error {
		answer.Delivery = o.shapeDelivery(h, cmp.Or(h.Delivery(o.tx, d.ID), d))
		if !h.Enabled() {
			o.warn(wire.WarnWebhookOff, "The webhook is still off, so no event is sent to it until it is enabled.")
		}
		return nil
	})
}

func (o *op) shapeDelivery(h *webhook.Hook, d *webhook.Delivery) wire.Delivery {
	shape := wire.Delivery{
		ID: d.ID, Event: d.Event, Seq: d.Seq, State: d.State, Attempts: d.Attempts, Status: d.Status, Problem: d.Problem,
		CreatedAt: db.Time(d.CreatedAt), TriedAt: db.TimeOrNil(d.TriedAt),
	}
	if d.Addressee != "" {
		shape.To = o.actor(d.Addressee).Handle
	}
	if d.State == wire.DeliveryPending {
		shape.NextAt = db.TimeOrNil(max(d.DueAt, h.RestUntil))
	}
	return shape
}
