// Package presence knows who is connected: open streams, pending waits and window tabs.
//
// That changes too often for a board's lock. So each node keeps its own listeners in a Registry,
// and on PostgreSQL writes them for the other nodes. Registry.Online gives those of all nodes.
package presence

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"aboard/internal/store"
)

// Registry holds this node's listeners. It is safe for concurrent use.
type Registry struct {
	store *store.Store
	node  string

	mu     sync.RWMutex
	boards map[string]store.Listeners
	count  int
}

// New returns an empty registry.
func New(s *store.Store) *Registry {
	return &Registry{store: s, node: rand.Text(), boards: map[string]store.Listeners{}}
}

// Count is the number of streams and waits that are open on this node.
func (r *Registry) Count() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.count
}

// Enter adds a stream or a wait, unless its actor has limit of them on this
// node. Every node knows of it when Enter returns. Leave follows a true answer, even with an error.
func (r *Registry) Enter(ctx context.Context, board string, l *store.Listener, limit int) (bool, error) {
	entered := false
	changed := r.change(board, l, func(all []*store.Listener) []*store.Listener {
		entered = connections(all) < limit
		if entered {
			r.count++
			return append(all, l)
		}
		return all
	})
	if !entered {
		return false, nil
	}
	return true, r.publish(ctx, board, l.Actor, changed)
}

// Leave removes a stream or a wait.
func (r *Registry) Leave(board string, l *store.Listener) {
	changed := r.change(board, l, func(all []*store.Listener) []*store.Listener {
		r.count--
		return slices.DeleteFunc(all, func(other *store.Listener) bool { return other == l })
	})
	// The answer to a wait does not wait for this, and if it fails, the next Renew makes up for it.
	go func() { _ = r.publish(context.Background(), board, l.Actor, changed) }()
}

// maxViews bounds the tabs of one person that count as watching.
const maxViews = 32

// View replaces what one tab has in view. A listener with no channels ends it.
func (r *Registry) View(ctx context.Context, board string, l *store.Listener) error {
	had := false
	changed := r.change(board, l, func(all []*store.Listener) []*store.Listener {
		had = slices.ContainsFunc(all, func(other *store.Listener) bool { return other.Tab == l.Tab })
		all = slices.DeleteFunc(all, func(other *store.Listener) bool { return other.Tab == l.Tab })
		if len(l.Channels) > 0 && len(all)-connections(all) < maxViews {
			all = append(all, l)
		}
		return all
	})
	if !had && len(l.Channels) == 0 {
		return nil
	}
	return r.publish(ctx, board, l.Actor, changed)
}

// DropViews removes the views that ended before now.
func (r *Registry) DropViews(ctx context.Context, now int64) {
	type view struct {
		board    string
		listener store.Listener
	}
	var expired []view
	r.mu.RLock()
	for board, listeners := range r.boards {
		for _, all := range listeners {
			for _, l := range all {
				if ended(l, now) {
					expired = append(expired, view{board, store.Listener{Actor: l.Actor, Hand: l.Hand, Tab: l.Tab}})
				}
			}
		}
	}
	r.mu.RUnlock()
	for _, v := range expired {
		_ = r.View(ctx, v.board, &v.listener) // An ended view is ignored, published or not.
	}
}

func ended(l *store.Listener, now int64) bool { return l.Until != 0 && l.Until <= now }

func connections(all []*store.Listener) (count int) {
	for _, l := range all {
		if l.Tab == "" {
			count++
		}
	}
	return count
}

// change gives edit a copy, so that a list which has been handed out never
// changes. It reports whether the listener's hand has connected or disconnected.
func (r *Registry) change(board string, l *store.Listener, edit func([]*store.Listener) []*store.Listener) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.boards[board] == nil {
		r.boards[board] = store.Listeners{}
	}
	here := r.boards[board]
	live := func() bool {
		return slices.ContainsFunc(here[l.Actor], func(other *store.Listener) bool { return other.Hand == l.Hand })
	}
	before := live()
	here[l.Actor] = edit(slices.Clone(here[l.Actor]))
	if len(here[l.Actor]) == 0 {
		delete(here, l.Actor)
	}
	if len(here) == 0 {
		delete(r.boards, board)
	}
	return live() != before
}
