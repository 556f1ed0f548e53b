// Package board holds every operation of a board, one file a verb. A door
// decodes a request, calls one of them and encodes the answer, so each rule is
// written once. The packages below this one each keep one feature's tables.
package board

import (
	"context"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"time"

	"aboard/internal/db"
	"aboard/internal/presence"
	"aboard/internal/pubsub"
	"aboard/internal/webhook"
)

// Options configures a Core.
type Options struct {
	Now         func() time.Time
	URL         string   // where people and agents reach the server
	ClientNames []string // more prefixes of <client>-<project> handles
	OpenSignup  bool
	RateLimit   int // requests a second for each actor; 0 turns every rate limit off
	// WebhookAllow lists the private addresses that webhooks may be sent to.
	WebhookAllow []netip.Prefix
	Courier      func(Letter)
	Log          *slog.Logger
}

// Core is one node's way to every board in a database.
type Core struct {
	store   *db.DB
	options Options

	hub      pubsub.Hub
	presence *presence.Registry
	seen     presence.Seen
	tokens   tokenCache
	cancels  cancels
	limits   limits
	feeds    feeds
	reached  highWater
	sender   *webhook.Sender
	index    indexer

	draining chan struct{}
	drain    func()
}

// New returns a core. Call Run for its background work.
func New(store *db.DB, o Options) *Core {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	if o.Courier == nil {
		o.Courier = func(Letter) {}
	}
	o.URL = strings.TrimRight(o.URL, "/")
	core := &Core{store: store, options: o, limits: newLimits(o.RateLimit), draining: make(chan struct{})}
	core.drain = sync.OnceFunc(func() {
		close(core.draining)
		core.hub.WakeAll()
	})
	core.presence = presence.New(store, func(board, actor string) string {
		return signal{kind: presenceChanged, board: board, actor: actor}.String()
	}, core.hear)
	core.sender = webhook.NewSender(webhook.NewGuard(o.WebhookAllow))
	store.OnSignal(core.hear)
	return core
}

// Drain ends every stream, and has every wait answer now and from now on.
func (core *Core) Drain() { core.drain() }

// Ready checks that the database answers.
func (core *Core) Ready(ctx context.Context) error { return core.store.Ping(ctx) }

// Listeners is the number of streams and waits that are open on this node.
func (core *Core) Listeners() int { return core.presence.Count() }

// URL is where the server is reached, with no final slash.
func (core *Core) URL() string { return core.options.URL }

// Now reads the clock by which everything expires.
func (core *Core) Now() time.Time { return core.options.Now() }

func (core *Core) micros() int64 { return core.Now().UnixMicro() }
