package stream

import (
	"context"
	"maps"
	"sync"
	"time"

	"aboard/internal/pubsub"
	"aboard/internal/secret"
)

// A cancellation travels on a connection of its own, and can arrive before its call.
// One that finds nothing to cancel is kept this long, among at most this many.
const (
	keepEarly = 2 * time.Second
	maxEarly  = 1000
)

// cancels matches cancellations with this node's pending calls, by a hash of their key.
type cancels struct {
	mu    sync.Mutex
	calls map[*context.CancelFunc]string
	early map[string]time.Time
}

// Cancellable returns a context that Cancel with the same key ends, from any node.
func (s *Service) Cancellable(ctx context.Context, key string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	c, hash := &s.cancels, secret.Hash(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.core.Now().Before(c.early[hash]) {
		delete(c.early, hash)
		cancel()
	}
	if c.calls == nil {
		c.calls = map[*context.CancelFunc]string{}
	}
	c.calls[&cancel] = hash
	return ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, &cancel)
		cancel()
	}
}

// Cancel ends the calls that are made cancellable with this key, or are about to be.
func (s *Service) Cancel(ctx context.Context, key string) {
	signal := pubsub.Signal{Kind: pubsub.Cancelled, Subject: secret.Hash(key)}
	s.core.Report(ctx, "pass a cancellation to other nodes", s.core.Store.Bus.Send(context.WithoutCancel(ctx), signal))
}

func (c *cancels) cancel(hash string, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := false
	for cancel, of := range c.calls {
		if of == hash {
			found = true
			(*cancel)()
		}
	}
	maps.DeleteFunc(c.early, func(_ string, until time.Time) bool { return !now.Before(until) })
	if found || len(c.early) >= maxEarly {
		return
	}
	if c.early == nil {
		c.early = map[string]time.Time{}
	}
	c.early[hash] = now.Add(keepEarly)
}
