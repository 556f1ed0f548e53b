// Package presence knows who is connected, and when each actor and hand last
// called. Both change too often for a board's lock: each node keeps its own
// part in memory, and writes it aside for restarts and for the other nodes.
package presence

import (
	"context"
	"crypto/rand"
	"iter"
	"slices"
	"sync"

	"aboard/internal/db"
)

// Listener is an open stream, a pending wait, or a channel in view in the window.
type Listener struct {
	Actor      string   `json:"a"`
	Hand       string   `json:"h"`
	Channels   []string `json:"c,omitempty"` // with none, those that the actor hears
	Background bool     `json:"b,omitempty"` // nobody is looking at it, so it watches no channel
	Tab        string   `json:"t,omitempty"` // for a view
	Until      int64    `json:"u,omitempty"` // when a view ends unless it is renewed
}

// room is a board's listeners on one node, by actor.
type room map[string][]*Listener

// Registry is this node's listeners, and what it has read of the other nodes'.
type Registry struct {
	store  *db.DB
	node   string
	signal func(board, actor string) string
	hear   func(signal string)

	mu     sync.RWMutex
	rooms  map[string]room
	count  int
	remote map[remoteKey]remoteRoom
}

// New returns an empty registry. When an actor's presence changes, every node
// hears the signal that is made for it.
func New(store *db.DB, signal func(board, actor string) string, hear func(string)) *Registry {
	return &Registry{store: store, node: rand.Text(), signal: signal, hear: hear, rooms: map[string]room{}, remote: map[remoteKey]remoteRoom{}}
}

// Count is the number of streams and waits that are open on this node.
func (r *Registry) Count() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.count
}

// Enter adds a stream or a wait, unless its actor has room for none on this
// node. Every node knows of it when Enter returns. Leave follows a true answer, even with an error.
func (r *Registry) Enter(ctx context.Context, board string, l *Listener, room int) (bool, error) {
	entered := false
	news := r.change(board, l, func(all []*Listener) []*Listener {
		if entered = connections(all) < room; entered {
			r.count++
			return append(all, l)
		}
		return all
	})
	if !entered {
		return false, nil
	}
	return true, r.publish(ctx, board, l.Actor, news)
}

// Leave removes a stream or a wait.
func (r *Registry) Leave(board string, l *Listener) {
	news := r.change(board, l, func(all []*Listener) []*Listener {
		r.count--
		return slices.DeleteFunc(all, func(other *Listener) bool { return other == l })
	})
	// The answer to a wait does not wait for this, and if it fails, the next heartbeat says it.
	go func() { _ = r.publish(context.Background(), board, l.Actor, news) }()
}

// maxViews bounds the tabs of one person that count as watching.
const maxViews = 32

// View replaces what one tab has in view. A listener with no channels ends it.
func (r *Registry) View(ctx context.Context, board string, l *Listener) error {
	had := false
	news := r.change(board, l, func(all []*Listener) []*Listener {
		had = slices.ContainsFunc(all, func(other *Listener) bool { return other.Tab == l.Tab })
		all = slices.DeleteFunc(all, func(other *Listener) bool { return other.Tab == l.Tab })
		if len(l.Channels) > 0 && len(all)-connections(all) < maxViews {
			all = append(all, l)
		}
		return all
	})
	if !had && len(l.Channels) == 0 {
		return nil
	}
	return r.publish(ctx, board, l.Actor, news)
}

// DropViews removes the views that ended before now.
func (r *Registry) DropViews(ctx context.Context, now int64) {
	type view struct {
		board    string
		listener Listener
	}
	var ended []view
	r.mu.RLock()
	for board, room := range r.rooms {
		for _, all := range room {
			for _, l := range all {
				if l.ended(now) {
					ended = append(ended, view{board, Listener{Actor: l.Actor, Hand: l.Hand, Tab: l.Tab}})
				}
			}
		}
	}
	r.mu.RUnlock()
	for _, v := range ended {
		_ = r.View(ctx, v.board, &v.listener) // An ended view counts for nothing, published or not.
	}
}

func (l *Listener) ended(now int64) bool { return l.Until != 0 && l.Until <= now }

func connections(all []*Listener) (count int) {
	for _, l := range all {
		if l.Tab == "" {
			count++
		}
	}
	return count
}

// change gives edit a copy, so that a list which has been handed out never
// changes. It reports whether the listener's hand has come or gone.
func (r *Registry) change(board string, l *Listener, edit func([]*Listener) []*Listener) (news bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rooms[board] == nil {
		r.rooms[board] = room{}
	}
	here := r.rooms[board]
	live := func() bool {
		return slices.ContainsFunc(here[l.Actor], func(other *Listener) bool { return other.Hand == l.Hand })
	}
	before := live()
	if here[l.Actor] = edit(slices.Clone(here[l.Actor])); len(here[l.Actor]) == 0 {
		delete(here, l.Actor)
	}
	if len(here) == 0 {
		delete(r.rooms, board)
	}
	return live() != before
}

// Crowd is who is live on one board, through any node.
type Crowd struct {
	registry *Registry
	board    string
	remote   []room
	now      int64
}

// Look returns a board's crowd.
func (r *Registry) Look(tx *db.Tx, board string, now int64) *Crowd {
	return &Crowd{registry: r, board: board, remote: r.remoteRooms(tx, board), now: now}
}

// Of yields an actor's listeners.
func (c *Crowd) Of(actor string) iter.Seq[*Listener] {
	c.registry.mu.RLock()
	all := c.registry.rooms[c.board][actor]
	c.registry.mu.RUnlock()
	for _, room := range c.remote {
		all = slices.Concat(all, room[actor])
	}
	return func(yield func(*Listener) bool) {
		for _, l := range all {
			if !l.ended(c.now) && !yield(l) {
				return
			}
		}
	}
}

// All returns every listener.
func (c *Crowd) All() []*Listener {
	var all []*Listener
	c.registry.mu.RLock()
	for _, room := range append([]room{c.registry.rooms[c.board]}, c.remote...) {
		for _, listeners := range room {
			all = append(all, listeners...)
		}
	}
	c.registry.mu.RUnlock()
	return slices.DeleteFunc(all, func(l *Listener) bool { return l.ended(c.now) })
}

// Live reports whether an actor is connected.
func (c *Crowd) Live(actor string) bool {
	for range c.Of(actor) {
		return true
	}
	return false
}

// HandLive reports whether one of its hands is.
func (c *Crowd) HandLive(actor, hand string) bool {
	for l := range c.Of(actor) {
		if l.Hand == hand {
			return true
		}
	}
	return false
}

// Elsewhere counts an actor's streams and waits on other nodes.
func (c *Crowd) Elsewhere(actor string) (count int) {
	for _, room := range c.remote {
		count += connections(room[actor])
	}
	return count
}
