package webhook

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/wire"
)

// Deliveries gives a page of a webhook's log, newest first. With no before it is the newest page.
func (s *Service) Deliveries(
	ctx context.Context, c board.Caller, id, before string, limit *int,
) (*wire.Deliveries, error) {
	return board.Read(ctx, s.core, c, board.Admins, func(op *board.Op, log *wire.Deliveries) error {
		h, err := find(op, id)
		if err != nil {
			return err
		}
		size, err := input.PageSize(limit, input.DefaultPage)
		if err != nil {
			return err
		}
		if before != "" && input.ID(before) == "" {
			return fault.New(fault.Invalid, "before must be the id of a delivery.")
		}
		page := h.listDeliveries(op.DB, cmp.Or(input.ID(before), uuid.Max.String()), hiddenThreads(op, h), size+1)
		log.Deliveries, log.More = []wire.Delivery{}, len(page) > size
		for _, d := range page[:min(len(page), size)] {
			log.Deliveries = append(log.Deliveries, shapeDelivery(op, h, d))
		}
		return nil
	})
}

// Test sends a test event once, and says how it went.
func (s *Service) Test(ctx context.Context, c board.Caller, id string) (*wire.OneDelivery, error) {
	return s.sendNow(ctx, c, id, "webhook.tested", func(op *board.Op, _ *Hook) (*Delivery, error) {
		return &Delivery{Event: wire.EventWebhookTest, CreatedAt: op.Now}, nil
	})
}

// Replay sends a delivery again under the same id, and says how it went. If it fails, it is retried as a new one is.
func (s *Service) Replay(ctx context.Context, c board.Caller, id, delivery string) (*wire.OneDelivery, error) {
	return s.sendNow(ctx, c, id, "webhook.replayed", func(op *board.Op, h *Hook) (*Delivery, error) {
		d := h.getDelivery(op.DB, input.ID(delivery))
		if d == nil || slices.Contains(hiddenThreads(op, h), d.Thread) {
			return nil, fault.New(fault.NotFound,
				"This webhook has no delivery with that id. List its deliveries to find it.")
		}
		return d, nil
	})
}

// sendNow makes an attempt while its caller waits. The delivery is first queued
// for a lease's time later, so that it is still sent if this node dies meanwhile.
func (s *Service) sendNow(
	ctx context.Context, c board.Caller, id, action string, pick func(*board.Op, *Hook) (*Delivery, error),
) (*wire.OneDelivery, error) {
	var d *Delivery
	err := s.core.Update(ctx, c, board.Admins, func(op *board.Op) error {
		h, err := find(op, id)
		if err != nil {
			return err
		}
		d, err = pick(op, h)
		if err == nil {
			h.enqueue(op.DB, d, op.Now+lease.Microseconds(), op.Now)
			op.Audit(action, h.ID)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	box := outbox{Service: s, board: c.BoardID, hook: input.ID(id)}
	made, err := box.sendAll(ctx, []*Delivery{d})
	if err == nil {
		err = box.record(ctx, made, false)
	}
	if err != nil {
		return nil, err
	}
	return board.Read(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.OneDelivery) error {
		h, err := find(op, id)
		if err != nil {
			return err
		}
		answer.Delivery = shapeDelivery(op, h, cmp.Or(h.getDelivery(op.DB, d.ID), d))
		if !h.enabled() {
			op.Warn(wire.WarnWebhookOff, "The webhook is still off, so no event is sent to it until it is enabled.")
		}
		return nil
	})
}

func shapeDelivery(op *board.Op, h *Hook, d *Delivery) wire.Delivery {
	shape := wire.Delivery{
		ID: d.ID, Event: d.Event, Seq: d.Seq, State: d.State, Attempts: d.Attempts, Status: d.Status,
		Problem: d.Problem, CreatedAt: db.Time(d.CreatedAt), TriedAt: db.TimeOrNil(d.TriedAt),
	}
	if d.Addressee != "" {
		shape.To = op.Actor(d.Addressee).Handle
	}
	if d.State == wire.DeliveryPending {
		shape.NextAt = db.TimeOrNil(max(d.DueAt, h.CooldownUntil))
	}
	return shape
}
