package presence

import (
	"context"
	"maps"
	"slices"
	"time"

	"aboard/internal/db"
	"aboard/internal/pubsub"
	"aboard/internal/store"
)

// RenewEvery is how often Renew must be called for this node's listeners to count on the others.
const RenewEvery = 7 * time.Second

type saveKey string

func presenceChanged(board, actor string) pubsub.Signal {
	return pubsub.Signal{Kind: pubsub.PresenceChanged, Board: board, Actor: actor}
}

// publish stores a board's listeners for the other nodes. Streams are told if a hand connected or disconnected.
func (r *Registry) publish(ctx context.Context, board, actor string, changed bool) error {
	if !r.store.DB.Shared() {
		if !changed {
			return nil
		}
		return r.store.Bus.Send(ctx, presenceChanged(board, actor))
	}
	return r.store.WriteGlobal(ctx, db.NoBoard, func(g *store.GlobalTx) error {
		r.save(g, board)
		if changed {
			pubsub.Publish(g.DB, presenceChanged(board, actor))
		}
		return nil
	})
}

// save writes a board's listeners once for all the changes in a commit group.
func (r *Registry) save(g *store.GlobalTx, board string) {
	g.DB.BeforeCommit(saveKey(board), func() {
		r.mu.RLock()
		all := slices.Concat(slices.Collect(maps.Values(r.boards[board]))...)
		r.mu.RUnlock()
		g.SaveListeners(store.NodeListeners{Board: board, Node: r.node, Listeners: all})
	})
}

// Renew stores this node's listeners again, and deletes those of nodes that have died.
func (r *Registry) Renew(ctx context.Context) error {
	if !r.store.DB.Shared() {
		return nil
	}
	r.mu.RLock()
	boards := slices.Collect(maps.Keys(r.boards))
	r.mu.RUnlock()
	return r.store.WriteGlobal(ctx, db.NoBoard, func(g *store.GlobalTx) error {
		for _, stale := range g.ListStaleListeners(r.node, boards) {
			if stale.Node == r.node {
				r.save(g, stale.Board) // It may have listeners again since boards was listed.
			} else {
				g.SaveListeners(store.NodeListeners{Board: stale.Board, Node: stale.Node})
			}
			for _, l := range stale.Listeners {
				pubsub.Publish(g.DB, presenceChanged(stale.Board, l.Actor))
			}
		}
		for _, board := range boards {
			r.save(g, board)
		}
		return nil
	})
}
