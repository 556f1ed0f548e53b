package store

import (
	"sync"

	"aboard/internal/db"
)

// On PostgreSQL each node keeps one row of listeners for each board, under a lease
// that the database's clock measures. A dead node's listeners stop counting when its lease ends.
const listenerLease = `now() + interval '22 seconds'`

// Listener is an open stream, a pending wait, or a channel in view in the window. It is never changed once made.
type Listener struct {
	Actor      string   `json:"a"`
	Hand       string   `json:"h"`
	Channels   []string `json:"c,omitempty"` // with none, those that the actor hears
	Background bool     `json:"b,omitempty"` // nobody is looking at it, so it watches no channel
	OnCall     bool     `json:"o,omitempty"` // it starts sessions, and is not one
	Tab        string   `json:"t,omitempty"` // for a view
	Until      int64    `json:"u,omitempty"` // when a view ends unless it is renewed
}

// Listeners is one node's listeners on one board, by actor.
type Listeners map[string][]*Listener

// NodeListeners is one row.
type NodeListeners struct {
	Board, Node string
	Listeners   db.List[*Listener]
}

// Fields lists the columns' destinations.
func (n *NodeListeners) Fields() []any { return []any{&n.Board, &n.Node, &n.Listeners} }

// SaveListeners writes a row and renews its lease. With no listeners it deletes the row.
func (g *GlobalTx) SaveListeners(n NodeListeners) {
	if len(n.Listeners) == 0 {
		g.DB.Exec(`DELETE FROM presence WHERE board = $1 AND node = $2`, n.Board, n.Node)
		return
	}
	g.DB.Exec(`INSERT INTO presence (board, node, stamp, until, listeners) VALUES ($1, $2, $3, `+listenerLease+`, $4)
		ON CONFLICT (board, node) DO UPDATE SET stamp = $3, until = excluded.until, listeners = $4`,
		n.Board, n.Node, db.RandomVersion(), n.Listeners.String())
}

// ListStaleListeners returns the rows whose lease has ended, and those of a node for any but the given boards.
func (g *GlobalTx) ListStaleListeners(node string, boards []string) []*NodeListeners {
	return db.All[NodeListeners](g.DB, `SELECT board, node, listeners FROM presence
		WHERE until <= now() OR node = $1 AND NOT (board = ANY($2))`, node, append([]string{}, boards...))
}

// remoteListenerCache saves decoding a row again while its version is unchanged. It is keyed by board and version.
type remoteListenerCache struct {
	mu     sync.Mutex
	boards map[string]map[int64]Listeners
}

type listenersKey string

// ListRemoteListeners returns the board's listeners on every node but one.
func (tx *Tx) ListRemoteListeners(except string) []Listeners {
	if !tx.DB.Shared() {
		return nil
	}
	return db.Local(tx.DB, listenersKey(tx.BoardID), func() (all []Listeners) {
		cache := &tx.store.remote
		cache.mu.Lock()
		known := cache.boards[tx.BoardID]
		cache.mu.Unlock()
		versions := []int64{0}
		for version := range known {
			versions = append(versions, version)
		}
		current := map[int64]Listeners{}
		var version int64
		var list db.List[*Listener]
		tx.DB.Each([]any{&version, &list}, func() {
			listeners := known[version]
			if listeners == nil {
				listeners = Listeners{}
				for _, l := range list {
					listeners[l.Actor] = append(listeners[l.Actor], l)
				}
			}
			current[version] = listeners
			all = append(all, listeners)
		}, `SELECT stamp, CASE WHEN stamp = ANY($3) THEN '' ELSE listeners END FROM presence
			WHERE board = $1 AND node <> $2 AND until > now()`, tx.BoardID, except, versions)
		cache.mu.Lock()
		defer cache.mu.Unlock()
		if cache.boards == nil {
			cache.boards = map[string]map[int64]Listeners{}
		}
		cache.boards[tx.BoardID] = current
		return all
	})
}
