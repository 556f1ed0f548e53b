package ledger

import (
	"sync"

	"aboard/internal/db"
)

// Actors, channels and flags are read by every call and rarely change. Each
// change gives the board a new random stamp, and what was read under a stamp
// is good for every transaction that finds the same one. So the cache needs no
// invalidation, and stays right across nodes, snapshots and rollbacks.
var cache struct {
	sync.RWMutex
	boards  map[string]shelf
	entries int
}

// maxEntries bounds the cache, which starts afresh when it is full.
const maxEntries = 50_000

type shelf struct {
	stamp   int64
	entries map[entry]any
}

type entry struct{ kind, key string }

// Cached returns what load gave for this kind and key under the board's
// present stamp. The result is shared, and must not be changed.
func Cached[T any](b *Board, kind, key string, load func() T) T {
	at := entry{kind, key}
	cache.RLock()
	s := cache.boards[b.ID]
	kept, ok := s.entries[at]
	cache.RUnlock()
	if ok && s.stamp == b.stamp {
		value, _ := kept.(T)
		return value
	}

	value := load()
	cache.Lock()
	defer cache.Unlock()
	if cache.boards == nil || cache.entries >= maxEntries {
		cache.boards, cache.entries = map[string]shelf{}, 0
	}
	if s = cache.boards[b.ID]; s.entries == nil || s.stamp != b.stamp {
		cache.entries -= len(s.entries)
		s = shelf{stamp: b.stamp, entries: map[entry]any{}}
		cache.boards[b.ID] = s
	}
	if _, raced := s.entries[at]; !raced {
		cache.entries++
	}
	s.entries[at] = value
	return value
}

// Restamp follows every change to something that Cached holds.
func (b *Board) Restamp() {
	b.save()
	b.stamp = db.RandomVersion()
}
