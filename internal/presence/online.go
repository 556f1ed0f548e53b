package presence

import (
	"slices"

	"aboard/internal/store"
)

// Online is who is connected to one board, through any node.
type Online struct {
	registry *Registry
	board    string
	remote   []store.Listeners
	now      int64
}

// Online returns who is connected to the transaction's board.
func (r *Registry) Online(tx *store.Tx) *Online {
	return &Online{registry: r, board: tx.BoardID, remote: tx.ListRemoteListeners(r.node), now: tx.Now}
}

func (o *Online) any(actor string, match func(*store.Listener) bool) bool {
	counts := func(l *store.Listener) bool { return !ended(l, o.now) && match(l) }
	o.registry.mu.RLock()
	local := o.registry.boards[o.board][actor]
	o.registry.mu.RUnlock()
	return slices.ContainsFunc(local, counts) ||
		slices.ContainsFunc(o.remote,
			func(node store.Listeners) bool { return slices.ContainsFunc(node[actor], counts) })
}

// Live reports whether an actor is connected, other than by being on call.
func (o *Online) Live(actor string) bool {
	return o.any(actor, func(l *store.Listener) bool { return !l.OnCall })
}

// OnCall reports whether a hand of an agent, or with "" any, is ready to start sessions.
func (o *Online) OnCall(actor, hand string) bool {
	return o.any(actor, func(l *store.Listener) bool { return l.OnCall && (hand == "" || l.Hand == hand) })
}

// HandLive reports whether a hand is connected.
func (o *Online) HandLive(h *store.Hand) bool {
	return o.any(h.Actor, func(l *store.Listener) bool { return l.Hand == h.ID })
}

// All returns every listener.
func (o *Online) All() []*store.Listener {
	var all []*store.Listener
	o.registry.mu.RLock()
	for _, node := range append([]store.Listeners{o.registry.boards[o.board]}, o.remote...) {
		for _, listeners := range node {
			all = append(all, listeners...)
		}
	}
	o.registry.mu.RUnlock()
	return slices.DeleteFunc(all, func(l *store.Listener) bool { return ended(l, o.now) })
}

// OnOtherNodes counts an actor's streams and waits on the other nodes.
func (o *Online) OnOtherNodes(actor string) (count int) {
	for _, node := range o.remote {
		count += connections(node[actor])
	}
	return count
}
