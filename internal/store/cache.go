package store

import "aboard/internal/db"

// The caches are write-through, and no node has to be told to invalidate one.
//
// A board's row carries two versions. The write version changes with every commit on the board.
// The roster version changes only with its actors, channels, flags and tokens. A cached value is
// used only by a transaction that finds the version under which it was cached. A commit on this
// node moves the cached values on to its new versions. After another node's commit they are read
// again, except those that the row's change log shows to be untouched.

// maxCached bounds each cache, which is emptied when it is full.
const maxCached = 50_000

type versions struct{ write, roster int64 }

// boardVersions says which state of a board this node's caches hold.
type boardVersions struct {
	versions
	committing int64 // the write version that this node is committing
	// Values belong to an epoch. Starting a new one invalidates them all.
	epochs [scopes]uint64
	// invalidated has the epoch in which another node last changed a key, by its hash.
	invalidated map[keyHash]uint64
	highSeq     int64 // see rewind.go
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
	values map[string]cached[V]
}

type cached[V any] struct {
	value V
	at    uint64 // the store's epoch when it was cached
}

// cacheChanges is what a transaction has done to one board's cached values. Only it sees them until it commits.
type cacheChanges struct {
	found   versions
	log     changeLog // as the transaction found it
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
	changed bool // and not just loaded
}

type anyCache interface {
	scope() scope
	hash(key string) keyHash
	apply(s *Store, boardID, key string, change pendingValue)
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
		// It may hold this transaction's changes.
		pending, at := tx.row.cache.pending, pendingKey{c, key}
		pending[at] = pendingValue{value: value, changed: pending[at].changed}
		return value
	}
	tx.store.mu.Lock()
	defer tx.store.mu.Unlock()
	if tx.cachedVersions(c.scope()) != nil {
		c.apply(tx.store, tx.BoardID, key, pendingValue{value: value})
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
	if at == nil || at.epochs[c.scope()] != board.epoch {
		return value, false
	}
	found, ok := board.values[key]
	if ok && c.scope() == activityScope && len(at.invalidated) > 0 {
		ok = found.at >= at.invalidated[c.hash(key)]
	}
	return found.value, ok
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
	change.changed = true
	changes.pending[pendingKey{c, key}] = change
	if !changes.changed[c.scope()] {
		changes.changed[c.scope()] = true
		tx.saveRow()
	}
}

func (c *cache[S, V]) apply(s *Store, boardID, key string, change pendingValue) {
	if c.boards == nil || c.size >= maxCached {
		c.boards, c.size = map[string]epochValues[V]{}, 0
	}
	board := c.boards[boardID]
	c.size -= len(board.values)
	if epoch := s.boards[boardID].epochs[c.scope()]; board.epoch != epoch {
		board = epochValues[V]{epoch, map[string]cached[V]{}}
		c.boards[boardID] = board
	}
	if change.dropped {
		delete(board.values, key)
	} else {
		value, _ := change.value.(V)
		board.values[key] = cached[V]{value, s.epoch}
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
		s.moveTo(at, found, r.cache.log)
	}
}

func (s *Store) versionsOf(boardID string) *boardVersions {
	if s.boards[boardID] == nil {
		s.boards[boardID] = &boardVersions{
			epochs: [scopes]uint64{s.nextEpoch(), s.nextEpoch()}, invalidated: map[keyHash]uint64{},
		}
	}
	return s.boards[boardID]
}

// moveTo invalidates what may have changed between two states. log is that of the second.
func (s *Store) moveTo(at *boardVersions, to versions, log changeLog) {
	if at.roster != to.roster {
		at.epochs[rosterScope] = s.nextEpoch()
	}
	if at.write != to.write {
		epoch := s.nextEpoch()
		changed, known := log.since(at.write)
		if !known || len(at.invalidated) > maxCached {
			at.epochs[activityScope], at.invalidated = epoch, map[keyHash]uint64{}
		}
		for _, key := range changed {
			at.invalidated[key] = epoch
		}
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
		s.moveTo(at, changes.found, "")
		at.versions = next
		for key, change := range changes.pending {
			key.cache.apply(s, tx.BoardID, key.key, change)
		}
	})
	return next
}

// copyOf returns a copy of a cached value, which may be nil.
func copyOf[T any](shared *T) *T {
	if shared == nil {
		return nil
	}
	return new(*shared)
}

// copiesOf returns copies of the cached values that match. A nil match takes them all.
func copiesOf[T any](shared []T, match func(T) bool) []*T {
	var copies []*T
	for i := range shared {
		if match == nil || match(shared[i]) {
			copies = append(copies, new(shared[i]))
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
