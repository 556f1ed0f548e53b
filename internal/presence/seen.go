package presence

import (
	"cmp"
	"context"
	"sync"
	"time"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
)

// Seen is the time of the last request of actors and hands, by their ids. It
// holds what the database may not have yet. The zero value is ready.
type Seen struct {
	mu     sync.Mutex
	recent map[string]sighting
}

type sighting struct {
	at    int64
	saved bool
}

// Touch notes a request.
func (s *Seen) Touch(id string, now int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recent == nil {
		s.recent = map[string]sighting{}
	}
	if now > believed(s.recent[id].at, now) {
		s.recent[id] = sighting{at: now}
	}
}

// believed gives 0 for a time that came from a clock which ran ahead.
func believed(at, now int64) int64 {
	if at > now+ledger.MaxSkew.Microseconds() {
		return 0
	}
	return at
}

// At returns the time of the last request, given what the database says.
func (s *Seen) At(id string, stored, now int64) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(max(believed(stored, now), believed(s.recent[id].at, now)), stored)
}

// Of returns the time of the last request of each id, or 0.
func (s *Seen) Of(tx *db.Tx, ids []string, now int64) map[string]int64 {
	times := make(map[string]int64, len(ids))
	var unsure []string
	for _, id := range ids {
		// No other node can know much better than a request of the last second.
		if times[id] = s.At(id, 0, now); now-times[id] > time.Second.Microseconds() {
			unsure = append(unsure, id)
		}
	}
	if unsure != nil {
		var id string
		var at int64
		tx.Each([]any{&id, &at}, func() { times[id] = s.At(id, at, now) }, `SELECT id, at FROM seen WHERE id = ANY($1)`, unsure)
	}
	return times
}

// Flush writes what is new. What it wrote stays in memory until the next
// flush, for the readers whose snapshot is older than this one.
func (s *Seen) Flush(ctx context.Context, store *db.DB) error {
	batch := map[string]int64{}
	s.mu.Lock()
	for id, last := range s.recent {
		if last.saved {
			delete(s.recent, id)
		} else {
			batch[id] = last.at
		}
	}
	s.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	err := store.Write(ctx, db.NoBoard, func(tx *db.Tx) error {
		for id, at := range batch {
			tx.Exec(`INSERT INTO seen (id, at) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET at = $2
				WHERE seen.at < $2 OR seen.at > $3`, id, at, at+ledger.MaxSkew.Microseconds())
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, at := range batch {
		if s.recent[id].at == at {
			s.recent[id] = sighting{at: at, saved: true}
		}
	}
	return nil
}
