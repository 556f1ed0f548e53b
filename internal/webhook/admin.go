package webhook

import (
	"context"
	"slices"
	"strings"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/phone"
	"aboard/internal/retry"
	"aboard/internal/wire"
)

// Add subscribes a URL to the events that follow.
func (s *Service) Add(ctx context.Context, c board.Caller, n wire.NewWebhook, key string) (*wire.Subscribed, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.Subscribed) error {
		h, err := newHook(n, s.sender.guard)
		if err != nil {
			return err
		}
		attempt, err := retry.Begin(op, key, n)
		if err != nil {
			return err
		}
		if made := getHook(op.Tx, attempt.Made); made != nil {
			h = made
		} else if err := addWebhook(op, h, n); err != nil {
			return err
		}
		attempt.Record(h.ID)
		if problem := phone.OutOfReach(s.core.URL); h.forPeople() && problem != "" {
			op.Warn(wire.WarnLocalURL, "%s", problem)
		}
		answer.Webhook, answer.Secret = shapeWebhook(op, h), h.Secret
		return nil
	})
}

func addWebhook(op *board.Op, h *Hook, n wire.NewWebhook) error {
	if len(listHooks(op.Tx)) >= maxHooks {
		return fault.New(fault.Invalid, "A board can have %d webhooks. Remove one first.", maxHooks)
	}
	if err := setFilters(op, h, n.Channel, n.Actor); err != nil {
		return err
	}
	h.Board, h.Creator, h.CreatedAt, h.Seq = op.BoardID, op.Caller.ActorID, op.Now, op.Seq()
	h.save(op.DB)
	publishChanged(op.Tx)
	op.Audit("webhook.added", h.ID)
	return nil
}

func setFilters(op *board.Op, h *Hook, channelRef, actorRef string) error {
	if strings.TrimSpace(channelRef) != "" {
		c, err := op.FindChannel(channelRef)
		if err != nil {
			return err
		}
		if c.Archived() {
			return board.ErrArchived(c)
		}
		if op.Channel(c.ID) == nil {
			return fault.New(fault.NotFound, "That thread has not begun. Write in it first.")
		}
		h.Channel = c.ID
	}
	if strings.TrimSpace(actorRef) != "" {
		a, err := op.FindActor(actorRef)
		if err != nil {
			return err
		}
		if !a.Active() {
			return board.ErrRetired(a)
		}
		h.Actor = a.ID
	}
	return nil
}

// List lists the board's webhooks, and how each is doing.
func (s *Service) List(ctx context.Context, c board.Caller) (*wire.Webhooks, error) {
	return board.Read(ctx, s.core, c, board.Admins, func(op *board.Op, list *wire.Webhooks) error {
		list.Webhooks = []wire.Webhook{}
		for _, h := range listHooks(op.Tx) {
			list.Webhooks = append(list.Webhooks, shapeWebhook(op, h))
		}
		return nil
	})
}

// find returns the webhook that an admin named.
func find(op *board.Op, id string) (*Hook, error) {
	if h := getHook(op.Tx, input.ID(id)); h != nil {
		return h, nil
	}
	return nil, fault.New(fault.NotFound, "No webhook has that id. List the webhooks to find it.")
}

// Enable turns a webhook on or off. What happens while it is off is never sent.
func (s *Service) Enable(ctx context.Context, c board.Caller, id string, on bool) (*wire.OneWebhook, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, answer *wire.OneWebhook) error {
		h, err := find(op, id)
		if err != nil {
			return err
		}
		if h.enabled() != on {
			h.enable(op.Seq()) // Reset the failures in both cases: an admin has dealt with them.
			if !on {
				h.disable(op.DB, op.Now)
			}
			h.save(op.DB)
			publishChanged(op.Tx)
			op.Audit(map[bool]string{true: "webhook.enabled", false: "webhook.disabled"}[on], h.ID)
		}
		answer.Webhook = shapeWebhook(op, h)
		return nil
	})
}

// Remove ends a webhook, with all that it had not sent.
func (s *Service) Remove(ctx context.Context, c board.Caller, id string) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, _ *wire.Done) error {
		h, err := find(op, id)
		if err != nil {
			return err
		}
		removeWebhook(op, h)
		return nil
	})
}

func removeWebhook(op *board.Op, h *Hook) {
	h.delete(op.DB)
	publishChanged(op.Tx)
	op.Audit("webhook.removed", h.ID)
}

// warnOfWebhooks tells an admin of lasting failures, which they would not otherwise see.
func warnOfWebhooks(op *board.Op) {
	for _, h := range listHooks(op.Tx) {
		if h.needsAttention(op.Now) {
			op.Warn(wire.WarnWebhookFailing, "The %s is %s. %s", h.label(), h.state(), h.Problem)
		}
	}
}

func shapeWebhook(op *board.Op, h *Hook) wire.Webhook {
	shape := wire.Webhook{
		ID: h.ID, Name: h.Name, Host: h.host(), Format: h.Format, Events: h.Events, By: op.Actor(h.Creator).Handle,
		CreatedAt: db.Time(h.CreatedAt), State: h.state(), Problem: h.Problem, FailingSince: db.TimeOrNil(h.FailingAt),
		DeliveredAt: db.TimeOrNil(h.DeliveredAt), Pending: h.Pending(op.DB, hiddenThreads(op, h)),
	}
	if h.Channel != "" && op.Viewer.Knows(op.Channel(h.Channel)) {
		shape.Channel, shape.Archived = op.ChannelName(h.Channel), op.Channel(h.Channel).Archived()
	}
	if h.Actor != "" {
		shape.Actor, shape.Retired = op.Actor(h.Actor).Handle, !op.Actor(h.Actor).Active()
	}
	return shape
}

// hiddenThreads lists the threads that another admin's webhook receives and that the caller may not know of.
func hiddenThreads(op *board.Op, h *Hook) []string {
	return slices.DeleteFunc(append([]string{}, h.listThreads(op.DB)...),
		func(id string) bool { return op.Viewer.Knows(op.Channel(id)) })
}
