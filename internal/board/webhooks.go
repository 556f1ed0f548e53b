package board

import (
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"aboard/internal/board/actor"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/webhook"
	"aboard/internal/wire"
)

// AddWebhook subscribes a URL to the events that follow.
func (core *Core) AddWebhook(ctx context.Context, c Caller, n wire.NewWebhook, key string) (*wire.Subscribed, error) {
	return act(ctx, core, c, admins, func(o *op, answer *wire.Subscribed) error {
		h, err := webhook.Draft(n, core.sender.Guard)
		if err != nil {
			return err
		}
		attempt, err := o.attempt(key, n)
		if err != nil {
			return err
		}
		if made := webhook.Get(o.board, attempt.made); made != nil {
			h = made
		} else if err := o.addWebhook(h, n); err != nil {
			return err
		}
		attempt.record(h.ID)
		if h.ForPeople() && isLocal(core.URL()) {
			o.warn(wire.WarnLocalURL, "Its links lead to %s, which opens on the server's own machine only. For a phone, start the server with a --url that the phone can reach.", core.URL())
		}
		answer.Webhook, answer.Secret = o.shapeWebhook(h), h.Secret
		return nil
	})
}

func (o *op) addWebhook(h *webhook.Hook, n wire.NewWebhook) error {
	if len(webhook.All(o.board)) >= webhook.MaxHooks {
		return fault.New(fault.Invalid, "A board can have %d webhooks. Remove one first.", webhook.MaxHooks)
	}
	if err := o.narrow(h, n.Channel, n.Actor); err != nil {
		return err
	}
	h.Board, h.Creator, h.CreatedAt, h.Seq = o.board.ID, o.me.ID, o.now, o.board.Seq
	h.Save(o.tx)
	o.tx.Signal(webhooksChanged)
	o.audit("webhook.added", h.ID)
	return nil
}

func (o *op) narrow(h *webhook.Hook, channelRef, actorRef string) error {
	if strings.TrimSpace(channelRef) != "" {
		c, err := o.findChannel(channelRef)
		if err != nil {
			return err
		}
		if c.Archived() {
			return errArchived(c)
		}
		if o.channel(c.ID) == nil {
			return fault.New(fault.NotFound, "That thread has not begun. Write in it first.")
		}
		h.Channel = c.ID
	}
	if strings.TrimSpace(actorRef) != "" {
		a, err := actor.Find(o.board, actorRef)
		if err != nil {
			return err
		}
		if !a.Active() {
			return errRetired(a)
		}
		h.Actor = a.ID
	}
	return nil
}

func isLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	addr, _ := netip.ParseAddr(u.Hostname()) // A name gives an address that is not loopback.
	return addr.IsLoopback() || u.Hostname() == "localhost"
}

// Webhooks lists the board's webhooks, and how each is doing.
func (core *Core) Webhooks(ctx context.Context, c Caller) (*wire.Webhooks, error) {
	return look(ctx, core, c, admins, func(o *op, list *wire.Webhooks) error {
		list.Webhooks = []wire.Webhook{}
		for _, h := range webhook.All(o.board) {
			list.Webhooks = append(list.Webhooks, o.shapeWebhook(h))
		}
		return nil
	})
}

// withWebhook runs an admin's operation on a webhook.
func withWebhook[T any, A answer[T]](ctx context.Context, core *Core, c Caller, id string, fn func(*op, *webhook.Hook, A) error) (*T, error) {
	return perform(ctx, core, core.store.Try, c, admins, func(o *op, answer A) error {
		h := webhook.Get(o.board, asID(id))
		if h == nil {
			return fault.New(fault.NotFound, "No webhook has that id. List the webhooks to find it.")
		}
		return fn(o, h, answer)
	})
}

// asID returns the id that a caller typed, or "", which nothing has.
func asID(ref string) string {
	if id := strings.ToLower(strings.TrimSpace(ref)); handle.IsID(id) {
		return id
	}
	return ""
}

// EnableWebhook turns a webhook on or off. What happens while it is off is never sent.
func (core *Core) EnableWebhook(ctx context.Context, c Caller, id string, on bool) (*wire.OneWebhook, error) {
	return withWebhook(ctx, core, c, id, func(o *op, h *webhook.Hook, answer *wire.OneWebhook) error {
		if h.Enabled() != on {
			h.Enable(o.board.Seq) // Either way, an admin has seen to its failures.
			if !on {
				h.Disable(o.tx, o.now)
			}
			h.Save(o.tx)
			o.tx.Signal(webhooksChanged)
			o.audit(map[bool]string{true: "webhook.enabled", false: "webhook.disabled"}[on], h.ID)
		}
		answer.Webhook = o.shapeWebhook(h)
		return nil
	})
}

// RemoveWebhook ends a webhook, with all that it had not sent.
func (core *Core) RemoveWebhook(ctx context.Context, c Caller, id string) (*wire.Done, error) {
	return withWebhook(ctx, core, c, id, func(o *op, h *webhook.Hook, _ *wire.Done) error {
		o.removeWebhook(h)
		return nil
	})
}

func (o *op) removeWebhook(h *webhook.Hook) {
	h.Delete(o.tx)
	o.tx.Signal(webhooksChanged)
	o.audit("webhook.removed", h.ID)
}

// warnOfWebhooks tells an admin of lasting failures, which nothing else would bring to their eyes.
func (o *op) warnOfWebhooks() {
	for _, h := range webhook.All(o.board) {
		if h.Troubled(o.now) {
			o.warn(wire.WarnWebhookFailing, "The %s is %s. %s", h.Label(), h.State(), h.Problem)
		}
	}
}

func (o *op) shapeWebhook(h *webhook.Hook) wire.Webhook {
	shape := wire.Webhook{
		ID: h.ID, Name: h.Name, Host: h.Host(), Format: h.Format, Events: h.Events,
		By: o.actor(h.Creator).Handle, CreatedAt: db.Time(h.CreatedAt),
		State: h.State(), Problem: h.Problem, FailingSince: db.TimeOrNil(h.FailingAt), DeliveredAt: db.TimeOrNil(h.DeliveredAt),
		Pending: h.Pending(o.tx, o.hiddenThreads(h)),
	}
	if h.Channel != "" && o.viewer.Knows(o.channel(h.Channel)) {
		shape.Channel, shape.Archived = o.channelName(h.Channel), o.channel(h.Channel).Archived()
	}
	if h.Actor != "" {
		shape.Actor, shape.Retired = o.actor(h.Actor).Handle, !o.actor(h.Actor).Active()
	}
	return shape
}

// hiddenThreads lists the threads that another admin's webhook hears, and that do not exist for the caller.
func (o *op) hiddenThreads(h *webhook.Hook) []string {
	return slices.DeleteFunc(append([]string{}, h.Threads(o.tx)...), func(id string) bool { return o.viewer.Knows(o.channel(id)) })
}
