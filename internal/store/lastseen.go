package store

import (
	"cmp"
	"context"
	"sync"
	"time"

	"aboard/internal/db"
)

// lastSeenBuffer holds the time of the last request of actors and hands, by id, until it is flushed.
// Those change too often to be written under a board's lock.
type lastSeenBuffer struct {
	mu     sync.Mutex
	recent map[string]lastSeen
}

type lastSeen struct {
	at    int64
	saved bool
}

// unlessAhead gives 0 for a time that came from a clock which ran ahead.
func unlessAhead(at, now int64) int64 {
	if at > now+MaxSkew.Microseconds() {
		return 0
	}
	return at
}

// Touch records that an actor or a hand is making a request now.
func (s *Store) Touch(id string) {
	b, now := &s.lastSeen, s.now().UnixMicro()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.recent == nil {
		b.recent = map[string]lastSeen{}
	}
	if now > unlessAhead(b.recent[id].at, now) {
		b.recent[id] = lastSeen{at: now}
	}
}

func (b *lastSeenBuffer) merge(id string, stored, now int64) int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return cmp.Or(max(unlessAhead(stored, now), unlessAhead(b.recent[id].at, now)), stored)
}

// HandLastSeen returns the time of a hand's last request without a query.
// For a hand from Tx.Hand, which is cached, it may miss a request to another node.
func (tx *Tx) HandLastSeen(h *Hand) int64 { return tx.store.lastSeen.merge(h.ID, h.SeenAt, tx.Now) }

// LastSeen returns the time of the last request of each actor or hand, or 0.
func (tx *Tx) LastSeen(ids ...string) map[string]int64 {
	b := &tx.store.lastSeen
	times := make(map[string]int64, len(ids))
	var unsure []string
	for _, id := range ids {
		times[id] = b.merge(id, 0, tx.Now)
		// No other node can know much better than a request of the last second.
		if tx.Now-times[id] > time.Second.Microseconds() {
			unsure = append(unsure, id)
		}
	}
	if unsure != nil {
		var id string
		var at int64
		tx.DB.Each([]any{&id, &at}, func() { times[id] = b.merge(id, at, tx.Now) },
			`SELECT id, at FROM seen WHERE id = ANY($1)`, unsure)
	}
	return times
}

// FlushLastSeen writes what Touch has recorded. What it wrote stays in memory
// until the next flush, for the readers whose snapshot is older than this one.
func (s *Store) FlushLastSeen(ctx context.Context) error {
	b, batch := &s.lastSeen, map[string]int64{}
	b.mu.Lock()
	for id, last := range b.recent {
		if last.saved {
			delete(b.recent, id)
		} else {
			batch[id] = last.at
		}
	}
	b.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	err := s.DB.Write(ctx, db.NoBoard, func(tx *db.Tx) error {
		for id, at := range batch {
			tx.Exec(`INSERT INTO seen (id, at) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET at = $2
				WHERE seen.at < $2 OR seen.at > $3`, id, at, at+MaxSkew.Microseconds())
		}
		return nil
	})
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, at := range batch {
		if b.recent[id].at == at {
			b.recent[id] = lastSeen{at: at, saved: true}
		}
	}
	return nil
}
