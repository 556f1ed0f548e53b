package store

import "aboard/internal/db"

// The caches are write-through, and no node has to be told to invalidate one.
//
// A board's row carries two versions. The write version changes with every commit on the board.
// The roster version changes only with its actors, channels, flags and tokens. A cached value is
// used only by a transaction that finds the version under which it was cached. A commit on this
// node moves the cached values on to its new versions. After any other commit they are read again.

// maxCached bounds each cache, which is emptied when it is full.
const maxCached = 50_000

type versions struct{ write, roster int64 }

// boardVersions says which state of a board this node's caches hold.
type boardVersions struct {
	versions
	committing int64 // the write version that this node is committing
	// Values belong to an epoch. Starting a new one invalidates them all.
	epochs  [scopes]uint64
	highSeq int64 // see rewind.go
}

// scope says which of the two versions governs a cache.
type scope int

const (
	rosterScope scope = iota
	activityScope
	scopes
)

type (
	scoped   interface{ scope() scope }
	roster   struct{}
	activity struct{}

	rosterCache[V any]   = cache[roster, V]
	activityCache[V any] = cache[activity, V]
)

func (roster) scope() scope   { return rosterScope }
func (activity) scope() scope { return activityScope }

// cache holds one kind of value for every board, by key. Store.mu guards it, and the zero value is ready.
// Cached values are shared, so the store's methods give out copies.
type cache[S scoped, V any] struct {
	boards map[string]epochValues[V]
	size   int
}

type epochValues[V any] struct {
	epoch  uint64
	values map[string]V
}

// cacheChanges is what a transaction has done to one board's cached values. Only it sees them until it commits.
type cacheChanges struct {
	found   versions
	changed [scopes]bool
	pending map[pendingKey]pendingValue
}

type pendingKey struct {
	cache anyCache
	key   string
}

type pendingValue struct {
	value   any
	dropped bool
}

type anyCache interface {
	apply(boardID string, at *boardVersions, key string, change pendingValue)
}

func (*cache[S, V]) scope() scope {
	var s S
	return s.scope()
}

// get returns a value, calling load if it is not cached.
func (c *cache[S, V]) get(tx *Tx, key string, load func() V) V {
	if value, ok := c.peek(tx, key); ok {
		return value
	}
	value := load()
	if tx.row.cache.changed[c.scope()] {
		c.set(tx, key, value) // It may hold this transaction's changes.
		return value
	}
	tx.store.mu.Lock()
	defer tx.store.mu.Unlock()
	if at := tx.cachedVersions(c.scope()); at != nil {
		c.apply(tx.BoardID, at, key, pendingValue{value: value})
	}
	return value
}

// peek returns a value if it is cached.
func (c *cache[S, V]) peek(tx *Tx, key string) (value V, ok bool) {
	if change, changed := tx.row.cache.pending[pendingKey{c, key}]; changed {
		value, _ = change.value.(V)
		return value, !change.dropped
	}
	tx.store.mu.RLock()
	defer tx.store.mu.RUnlock()
	at, board := tx.cachedVersions(c.scope()), c.boards[tx.BoardID]
	if at != nil && at.epochs[c.scope()] == board.epoch {
		value, ok = board.values[key]
	}
	return value, ok
}

// prime caches a value that a query for something else has just read, unless one is cached.
func (c *cache[S, V]) prime(tx *Tx, key string, value V) { c.get(tx, key, func() V { return value }) }

// set follows the statement that wrote a value.
func (c *cache[S, V]) set(tx *Tx, key string, value V) { c.change(tx, key, pendingValue{value: value}) }

// drop follows a statement that outdated a value.
func (c *cache[S, V]) drop(tx *Tx, key string) { c.change(tx, key, pendingValue{dropped: true}) }

func (c *cache[S, V]) change(tx *Tx, key string, change pendingValue) {
	changes := &tx.row.cache
	if changes.pending == nil {
		changes.pending = map[pendingKey]pendingValue{}
	}
	changes.pending[pendingKey{c, key}] = change
	if !changes.changed[c.scope()] {
		changes.changed[c.scope()] = true
		tx.saveRow()
	}
}

func (c *cache[S, V]) apply(boardID string, at *boardVersions, key string, change pendingValue) {
	if c.boards == nil || c.size >= maxCached {
		c.boards, c.size = map[string]epochValues[V]{}, 0
	}
	board := c.boards[boardID]
	c.size -= len(board.values)
	if epoch := at.epochs[c.scope()]; board.epoch != epoch {
		board = epochValues[V]{epoch, map[string]V{}}
		c.boards[boardID] = board
	}
	if change.dropped {
		delete(board.values, key)
	} else {
		board.values[key], _ = change.value.(V)
	}
	c.size += len(board.values)
}

// cachedVersions returns nil if the caches of a scope hold another state than the transaction found.
func (tx *Tx) cachedVersions(of scope) *boardVersions {
	at, found := tx.store.boards[tx.BoardID], tx.row.cache.found
	if of == rosterScope && at.roster == found.roster || of == activityScope && at.write == found.write {
		return at
	}
	return nil
}

// observe moves the caches to the versions in a row that has just been read, if those are the latest.
func (s *Store) observe(boardID string, r *boardRow, writing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, found := s.versionsOf(boardID), r.cache.found
	at.highSeq = max(at.highSeq, r.seq)
	if writing || found.write >= at.write && found.write != at.committing || at.write == 0 {
		s.moveTo(at, found)
	}
}

func (s *Store) versionsOf(boardID string) *boardVersions {
	if s.boards[boardID] == nil {
		s.boards[boardID] = &boardVersions{epochs: [scopes]uint64{s.nextEpoch(), s.nextEpoch()}}
	}
	return s.boards[boardID]
}

// moveTo invalidates what was cached under other versions.
func (s *Store) moveTo(at *boardVersions, to versions) {
	if at.roster != to.roster {
		at.epochs[rosterScope] = s.nextEpoch()
	}
	if at.write != to.write {
		at.epochs[activityScope] = s.nextEpoch()
	}
	at.versions = to
}

func (s *Store) nextEpoch() uint64 {
	s.epoch++
	return s.epoch
}

// advanceVersions returns the board's next versions, and has the caches follow if the commit succeeds.
func (tx *Tx) advanceVersions() versions {
	s, changes := tx.store, &tx.row.cache
	// The low bits are random, so that two histories of one board, as after a restore, share no version.
	const randomBits = 1<<20 - 1
	next := versions{(changes.found.write | randomBits) + 1 + db.RandomVersion()&randomBits, changes.found.roster}
	if changes.changed[rosterScope] {
		next.roster = db.RandomVersion()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.boards[tx.BoardID]
	at.committing = next.write // A reader can see the commit before the caches have followed it.
	tx.DB.AfterCommit(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.moveTo(at, changes.found)
		at.versions = next
		for key, change := range changes.pending {
			key.cache.apply(tx.BoardID, at, key.key, change)
		}
	})
	return next
}

// copyOf returns a copy of a cached value, which may be nil.
func copyOf[T any](cached *T) *T {
	if cached == nil {
		return nil
	}
	return new(*cached)
}

// copiesOf returns copies of the cached values that match. A nil match takes them all.
func copiesOf[T any](cached []T, match func(T) bool) []*T {
	var copies []*T
	for i := range cached {
		if match == nil || match(cached[i]) {
			copies = append(copies, new(cached[i]))
		}
	}
	return copies
}

// listOf runs a query for a list that is to be cached.
func listOf[T any, P db.Record[T]](tx *Tx, query string, args ...any) (list []T) {
	var row T
	tx.DB.Each(P(&row).Fields(), func() { list = append(list, row) }, query, args...)
	return list
}
