// Package store holds all the SQL of the core tables, and every cache.
//
// Call Store.Read or Store.Write for a Tx on one board, or ReadGlobal or WriteGlobal for what
// belongs to no board: people, credentials and settings. Then call the transaction's methods.
//
// A method that writes also updates the caches and publishes the signals that its change calls for,
// so a later lookup in the same transaction, and on any node after the commit, sees the change.
// A lookup returns a copy, or nil if there is no such row. Changing the copy changes nothing until it is saved.
// As in package db, a failed statement unwinds the transaction, so methods return no database errors.
package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"aboard/internal/db"
	"aboard/internal/pubsub"
)

// ErrNoBoard says that no board has the id that was given.
var ErrNoBoard = errors.New("no such board")

// Store is one node's access to a database. It is safe for concurrent use.
type Store struct {
	DB  *db.DB
	Bus *pubsub.Bus

	now func() time.Time
	log *slog.Logger

	// mu guards the fields below. See cache.go for how the caches stay right.
	mu     sync.RWMutex
	boards map[string]*boardVersions
	epoch  uint64

	actors      rosterCache[*Actor]
	actorIDs    rosterCache[string] // by handle
	actorLists  rosterCache[[]Actor]
	channels    rosterCache[*Channel]
	channelIDs  rosterCache[string] // by name
	allChannels rosterCache[[]Channel]
	allNames    rosterCache[[]string] // of the active channels
	flags       rosterCache[[]Flag]
	tokenExists rosterCache[bool]

	hands       activityCache[*Hand]
	cursors     activityCache[Cursors]
	holders     activityCache[[]Holder]
	follows     activityCache[[]Follow] // by actor
	channelEnds activityCache[channelEnd]
	lastWords   activityCache[int64]    // by actor
	groupSeqs   activityCache[groupSeq] // by actor
	hasShown    activityCache[bool]     // by hand and channel

	tokens   tokenCache
	lastSeen lastSeenBuffer
	remote   remoteListenerCache
}

// New returns a store whose transactions read the time from now.
func New(database *db.DB, now func() time.Time, log *slog.Logger) *Store {
	s := &Store{DB: database, Bus: pubsub.New(database), now: now, log: log, boards: map[string]*boardVersions{}}
	s.Bus.Handle(s.tokens.clear, pubsub.Revoked, pubsub.Missed)
	s.Bus.Handle(s.noteHighSeq, pubsub.BoardChanged)
	return s
}

// GlobalTx is one operation's part of a transaction.
type GlobalTx struct {
	// DB is for a feature's own tables.
	DB *db.Tx
	// Now is the time of the operation, in microseconds since 1970.
	Now int64

	store        *Store
	startChanges int
}

// Changed reports whether the operation has written anything.
func (g *GlobalTx) Changed() bool { return g.DB.Changes() != g.startChanges }

func (s *Store) global(fn func(*GlobalTx) error) func(*db.Tx) error {
	return func(tx *db.Tx) error {
		return fn(&GlobalTx{DB: tx, Now: s.now().UnixMicro(), store: s, startChanges: tx.Changes()})
	}
}

func onBoard(id string, fn func(*Tx) error) func(*GlobalTx) error {
	return func(g *GlobalTx) error {
		tx := g.Board(id)
		if tx == nil {
			return ErrNoBoard
		}
		return fn(tx)
	}
}

// ReadGlobal runs fn once, on a snapshot.
func (s *Store) ReadGlobal(ctx context.Context, fn func(*GlobalTx) error) error {
	return s.DB.Read(ctx, s.global(fn))
}

// WriteGlobal runs fn in the writer, under a lock: see db.DB.Write.
func (s *Store) WriteGlobal(ctx context.Context, lock string, fn func(*GlobalTx) error) error {
	return s.DB.Write(ctx, lock, s.global(fn))
}

// Read runs fn once, on a snapshot of a board.
func (s *Store) Read(ctx context.Context, boardID string, fn func(*Tx) error) error {
	read := onBoard(boardID, func(tx *Tx) error {
		if tx.row.rewound {
			return errRewound
		}
		return fn(tx)
	})
	err := s.ReadGlobal(ctx, read)
	if !errors.Is(err, errRewound) {
		return err
	}
	// Opening the board in the writer resets it.
	if err := s.Write(ctx, boardID, func(*Tx) error { return nil }); err != nil {
		return err
	}
	return s.ReadGlobal(ctx, read)
}

// Write runs fn in the writer, under the board's lock: see db.DB.Write.
func (s *Store) Write(ctx context.Context, boardID string, fn func(*Tx) error) error {
	return s.WriteGlobal(ctx, boardID, onBoard(boardID, fn))
}

// WriteBackground is Write for work that no caller waits for.
func (s *Store) WriteBackground(ctx context.Context, boardID string, fn func(*Tx) error) error {
	return s.WriteGlobalBackground(ctx, boardID, onBoard(boardID, fn))
}

// WriteGlobalBackground is WriteGlobal for work that no caller waits for.
func (s *Store) WriteGlobalBackground(ctx context.Context, lock string, fn func(*GlobalTx) error) error {
	return s.DB.WriteBackground(ctx, lock, s.global(fn))
}

// Setting returns a value that belongs to the whole installation, or "".
func (g *GlobalTx) Setting(name string) string {
	return db.Value[string](g.DB, `SELECT value FROM settings WHERE name = $1`, name)
}

// SaveSetting changes such a value.
func (g *GlobalTx) SaveSetting(name, value string) {
	g.DB.Exec(`INSERT INTO settings (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET value = $2`, name, value)
}
