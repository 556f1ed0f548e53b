// Package db runs transactions on SQLite or PostgreSQL.
//
// One SQL text serves both engines: $1 placeholders, RETURNING, ON CONFLICT,
// and "= ANY($1)" with a []string or []int64. After a table, "/* via NAME */"
// holds SQLite to an index. No column is ever NULL, and times
// are microseconds since 1970, with 0 for never.
//
// A statement that fails has ended its transaction, so it does not return an
// error: it unwinds the function that was given to Read or Write, which returns
// the error instead. So run no SQL in a defer.
//
// Writes are committed in groups. The function given to Write may run twice, so it
// changes nothing but the database and its own results; see Tx.AfterCommit.
package db

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// ErrCannotWrite is in the chain of an error from a store that still reads, such as one whose disk is full.
var ErrCannotWrite = errors.New("the store takes no writes")

// maxReadsByActor is how many snapshots one actor can have open. Its other reads wait.
const maxReadsByActor = 2

// Options says where the data lives.
type Options struct {
	Dir string // holds the SQLite file
	URL string // names a PostgreSQL database, to be used instead
}

// DB is an open, migrated database.
type DB struct {
	engine engine
	shared bool

	mu      sync.Mutex
	queues  map[string]*fairQueue // by lock; each has a goroutine that drains it
	closed  bool
	writers sync.WaitGroup

	// These keep one actor, and one board, from taking every reader.
	actorReads, boardReads keyedSemaphore

	purger purger

	onSignal                    atomic.Pointer[func(string)]
	commits, writes, background atomic.Uint64
}

// engine is what differs between SQLite and PostgreSQL.
type engine interface {
	// read begins a transaction on one snapshot.
	read(ctx context.Context) (session, error)
	// maxReads is how many of those can be open at once.
	maxReads() int
	// write begins a transaction that excludes all others with the same key.
	write(key string) (session, error)
	// explain turns an error that the operator can fix into a fault that says how.
	explain(err error) error
	close() error
}

// session is one transaction. Commit or rollback ends it.
type session interface {
	// exec may buffer a statement until the next query or the commit.
	exec(query string, args []any) error
	query(query string, args []any, row func(scan func(...any) error) error) error
	commit(signals []string) error
	rollback()
}

// Stats counts what this process has written.
type Stats struct {
	Commits    uint64 // transactions
	Writes     uint64 // the operations that they carried
	Background uint64 // transactions of background work alone, which the other two leave out
}

// Open opens the database, making it if need be, and brings its schema up to date.
func Open(ctx context.Context, o Options) (*DB, error) {
	d := &DB{shared: o.URL != "", queues: map[string]*fairQueue{}}
	d.purger.running = make(chan struct{}, 1)
	d.purger.pending.Store(true) // An earlier process may have left one.
	var err error
	if d.shared {
		d.engine, err = openPostgres(ctx, o.URL)
	} else {
		d.engine, err = openSQLite(ctx, o.Dir)
	}
	if err != nil {
		return nil, err
	}
	d.actorReads = keyedSemaphore{limit: maxReadsByActor, keys: map[string]*semaphore{}}
	d.boardReads = keyedSemaphore{limit: max(1, d.engine.maxReads()*3/4), keys: map[string]*semaphore{}}
	return d, nil
}

// Close finishes the writes that are queued and closes the database.
func (d *DB) Close() error {
	d.mu.Lock()
	again := d.closed
	d.closed = true
	d.mu.Unlock()
	if again {
		return nil
	}
	d.writers.Wait()
	return d.engine.close()
}

// Shared reports whether the engine is PostgreSQL, which other nodes may be using too.
func (d *DB) Shared() bool { return d.shared }

// Stats returns the counts so far.
func (d *DB) Stats() Stats {
	return Stats{Commits: d.commits.Load(), Writes: d.writes.Load(), Background: d.background.Load()}
}

// Ping checks that the database answers.
func (d *DB) Ping(ctx context.Context) error {
	return d.Read(ctx, func(tx *Tx) error {
		Values[string](tx, `SELECT id FROM boards LIMIT 1`)
		return nil
	})
}

// Read runs fn on one snapshot. It must not write. If ctx ends, fn is unwound at its next statement or row.
func (d *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	if c := callerOf(ctx); c.actor != "" {
		releaseActor, err := d.actorReads.acquire(ctx, c.actor)
		if err != nil {
			return err
		}
		defer releaseActor()
		releaseBoard, err := d.boardReads.acquire(ctx, c.board)
		if err != nil {
			return err
		}
		defer releaseBoard()
	}
	s, err := d.engine.read(ctx)
	if err != nil {
		return d.engine.explain(err)
	}
	tx := &Tx{db: d, session: s, ctx: ctx}
	err = tx.run(fn)
	s.rollback()
	if err == nil {
		tx.finish()
	}
	return err
}

// OnSignal sets the function that receives every Tx.Signal once it has
// committed, on this node and, while Listen runs, on the others. It must not block.
func (d *DB) OnSignal(notify func(signal string)) { d.onSignal.Store(&notify) }

// Missed is delivered in place of signals that may have been lost.
const Missed = "*"

// Listen receives other nodes' signals until ctx ends, reconnecting as needed.
func (d *DB) Listen(ctx context.Context) {
	if pg, ok := d.engine.(*postgres); ok {
		pg.listen(ctx, d.notify)
	}
}

func (d *DB) notify(signal string) {
	if notify := d.onSignal.Load(); notify != nil {
		(*notify)(signal)
	}
}
