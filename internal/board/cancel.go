package board

import (
	"context"
	"maps"
	"sync"
	"time"

	"aboard/internal/db"
	"aboard/internal/secret"
)

// A cancellation travels on a connection of its own, and can overtake its call.
// One that finds nothing to cancel is kept this long, among at most this many.
const (
	overtaking    = 2 * time.Second
	maxOvertaking = 1000
)

// cancels matches cancellations with this node's pending calls, by a hash of their key.
type cancels struct {
	mu    sync.Mutex
	calls map[*context.CancelFunc]string
	early map[string]time.Time
}

// Cancellable returns a context that Cancel with the same key ends, from any node.
func (core *Core) Cancellable(ctx context.Context, key string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	c, hash := &core.cancels, secret.Hash(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	if core.Now().Before(c.early[hash]) {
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
func (core *Core) Cancel(ctx context.Context, key string) {
	s := signal{kind: cancelled, subject: secret.Hash(key)}
	if core.store.Shared() {
		err := core.store.Write(context.WithoutCancel(ctx), db.NoBoard, func(tx *db.Tx) error {
			tx.Signal(s.String()) // This node hears it too.
			return nil
		})
		if err == nil {
			return
		}
		core.report(ctx, "pass a cancellation to other nodes", err)
	}
	core.cancels.hear(s.subject, core.Now())
}

func (c *cancels) hear(hash string, now time.Time) {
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
	if found || len(c.early) >= maxOvertaking {
		return
	}
	if c.early == nil {
		c.early = map[string]time.Time{}
	}
	c.early[hash] = now.Add(overtaking)
}
