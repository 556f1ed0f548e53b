package presence

import (
	"context"
	"maps"
	"slices"
	"time"

	"aboard/internal/db"
)

// A node publishes one row for each board, under a lease that the database's
// clock measures. A dead node's listeners stop counting when its lease ends.
const (
	// Heartbeat is how often Renew is called.
	Heartbeat = 7 * time.Second
	lease     = `now() + interval '22 seconds'`
)

type remoteKey struct{ board, node string }

type remoteRoom struct {
	stamp int64
	room  room
}

type (
	roomsKey   string
	publishKey string
)

// publish stores a change for the other nodes. Streams are told only if it is news.
func (r *Registry) publish(ctx context.Context, board, actor string, news bool) error {
	if !r.store.Shared() {
		if news {
			r.hear(r.signal(board, actor))
		}
		return nil
	}
	return r.store.Write(ctx, db.NoBoard, func(tx *db.Tx) error {
		r.write(tx, board)
		if news {
			tx.Signal(r.signal(board, actor))
		}
		return nil
	})
}

// write stores a board's room once for all the changes in a commit group.
func (r *Registry) write(tx *db.Tx, board string) {
	tx.BeforeCommit(publishKey(board), func() {
		r.mu.RLock()
		all := db.List[*Listener](slices.Concat(slices.Collect(maps.Values(r.rooms[board]))...))
		r.mu.RUnlock()
		if len(all) == 0 {
			tx.Exec(`DELETE FROM presence WHERE board = $1 AND node = $2`, board, r.node)
			return
		}
		tx.Exec(`INSERT INTO presence (board, node, stamp, until, listeners) VALUES ($1, $2, $3, `+lease+`, $4)
			ON CONFLICT (board, node) DO UPDATE SET stamp = $3, until = excluded.until, listeners = $4`, board, r.node, db.RandomVersion(), all.String())
	})
}

// Renew publishes this node's rooms afresh, and clears those of nodes that have died.
func (r *Registry) Renew(ctx context.Context) error {
	if !r.store.Shared() {
		return nil
	}
	r.mu.Lock()
	boards := slices.Collect(maps.Keys(r.rooms))
	clear(r.remote) // This forgets the rooms of nodes that have gone.
	r.mu.Unlock()
	return r.store.Try(ctx, db.NoBoard, func(tx *db.Tx) error {
		var board, node string
		var listeners db.List[*Listener]
		var gone []remoteKey
		var signals []string
		tx.Each([]any{&board, &node, &listeners}, func() {
			gone = append(gone, remoteKey{board, node})
			for _, l := range listeners {
				signals = append(signals, r.signal(board, l.Actor))
			}
		}, `SELECT board, node, listeners FROM presence WHERE until <= now() OR node = $1 AND NOT (board = ANY($2))`, r.node, append([]string{}, boards...))
		for _, key := range gone {
			tx.Exec(`DELETE FROM presence WHERE board = $1 AND node = $2`, key.board, key.node)
			if key.node == r.node {
				r.write(tx, key.board) // It may have filled again since boards was listed.
			}
		}
		for _, signal := range signals {
			tx.Signal(signal)
		}
		for _, board := range boards {
			r.write(tx, board)
		}
		return nil
	})
}

// remoteRooms reads the other nodes' rooms, and decodes only those that have changed.
func (r *Registry) remoteRooms(tx *db.Tx, board string) []room {
	if !tx.Shared() {
		return nil
	}
	return db.Local(tx, roomsKey(board), func() (rooms []room) {
		stamps := map[string]int64{}
		var node string
		var stamp int64
		tx.Each([]any{&node, &stamp}, func() { stamps[node] = stamp },
			`SELECT node, stamp FROM presence WHERE board = $1 AND node <> $2 AND until > now()`, board, r.node)
		for node, stamp := range stamps {
			key := remoteKey{board, node}
			r.mu.RLock()
			known := r.remote[key]
			r.mu.RUnlock()
			if known.stamp != stamp {
				known = remoteRoom{room: room{}}
				var listeners db.List[*Listener]
				tx.Row([]any{&known.stamp, &listeners}, `SELECT stamp, listeners FROM presence WHERE board = $1 AND node = $2`, board, node)
				for _, l := range listeners {
					known.room[l.Actor] = append(known.room[l.Actor], l)
				}
				r.mu.Lock()
				r.remote[key] = known
				r.mu.Unlock()
			}
			rooms = append(rooms, known.room)
		}
		return rooms
	})
}
