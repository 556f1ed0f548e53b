// Package webhook sends a board's events to other systems, and takes theirs in at inbound hooks.
// It knows the other end of each: what ntfy, Slack and Discord take, and what GitHub, GitLab and others give.
//
// A post writes nothing for a webhook. One goroutine for each reads the board's events from a cursor,
// queues deliveries and sends them, so each event is delivered at least once and no receiver waits for another.
package webhook

import (
	"net/netip"
	"time"

	"aboard/internal/board"
	"aboard/internal/memory"
	"aboard/internal/pubsub"
	"aboard/internal/ratelimit"
	"aboard/internal/store"
)

// Options configures a Service.
type Options struct {
	// Allow lists the private addresses that webhooks may be sent to.
	Allow []netip.Prefix
	// RateLimit turns the limits of inbound hooks on.
	RateLimit bool
}

// Service has the package's operations.
type Service struct {
	core     *board.Core
	memories *memory.Service
	sender   *sender

	bodies        *bodyReader
	received      *ratelimit.Limiter // by inbound hook
	failedBuilds  *ratelimit.Limiter // by inbound hook, once received refuses
	badSignatures *ratelimit.Limiter // by inbound hook and address
}

// New returns the service.
func New(core *board.Core, memories *memory.Service, o Options) *Service {
	s := &Service{core: core, memories: memories, sender: newSender(newAddressGuard(o.Allow)), bodies: newBodyReader()}
	if o.RateLimit {
		const refusal = "An inbound hook takes 1,000 deliveries at once, and then 60 a minute"
		s.received = ratelimit.New(time.Second, 1000, refusal)
		s.failedBuilds = ratelimit.New(10*time.Second, 500, refusal)
		s.badSignatures = ratelimit.NewForFailures()
	}
	return s
}

// Feature is the package's part in the kernel's work.
func (s *Service) Feature() board.Feature {
	const secrets, named = "it holds credentials", "its name is checked for credentials, and an admin can remove it"
	return board.Feature{
		Name: "webhook",
		Tables: []store.Table{
			{Name: "webhooks", NotExported: secrets, NotRedacted: named, NotSwept: store.Bounded},
			{Name: "inbound_hooks", NotExported: secrets, NotRedacted: named, NotSwept: store.Bounded},
			{Name: "webhook_deliveries", NotExported: store.Bookkeeping, NotRedacted: store.NoText},
			{Name: "inbound_receipts", NotExported: store.Bookkeeping, NotRedacted: store.NoText},
		},
		Sweeps:    []board.Sweep{{Tables: []string{"webhook_deliveries", "inbound_receipts"}, Board: sweep}},
		Run:       s.run,
		OnRemove:  onRemove,
		WarnAdmin: warnOfWebhooks,
	}
}

var changed = pubsub.Signal{Kind: pubsub.WebhooksChanged}

func publishChanged(tx *board.Tx) { pubsub.Publish(tx.DB, changed) }

// onRemove ends the hooks that a person made, and names those that lose their channel or their actor.
func onRemove(op *board.Op, r *board.Removal) {
	for _, in := range listInbound(op.Tx) {
		switch {
		case r.Channel != nil && in.Channel == r.Channel.ID:
			r.Add("the posts of the inbound hook %s", in.Name)
		case r.Actor != nil && in.Creator == r.Actor.ID:
			r.Add("the inbound hook %s", in.Name)
			r.Do(func() { removeInbound(op, in) })
		}
	}
	for _, h := range listHooks(op.Tx) {
		switch {
		case r.Channel != nil && h.Channel == r.Channel.ID:
			r.Add("what the %s hears there", h.label())
		case r.Actor == nil:
		case h.Creator == r.Actor.ID:
			r.Add("the %s", h.label())
			r.Do(func() { removeWebhook(op, h) })
		case h.Actor == r.Actor.ID && r.Actor.Human():
			r.Add("what the %s hears of them", h.label())
		case h.Actor == r.Actor.ID:
			r.Add("what the %s hears of it", h.label())
		}
	}
}
