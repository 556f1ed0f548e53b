package db

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// ErrPurgeBlocked says that a long read, such as a backup, still needs the old pages in SQLite's log.
var ErrPurgeBlocked = errors.New("a long read keeps the database's log from being emptied")

// wipeBatch is how many pages one transaction rewrites, which bounds how long other writers wait.
const wipeBatch = 256

// purger is the state of Purge between its calls.
type purger struct {
	running chan struct{} // a mutex whose wait a context can cancel
	pending atomic.Bool   // false if the chore is known not to be pending
	wiped   int64         // the version of the chore whose pages are clean, so that only the log is left

	mu     sync.Mutex
	traces []string
}

// SchedulePurge notes that the transaction overwrites a text which must leave SQLite's files.
// The traces are parts of it to check for. On PostgreSQL it does nothing.
func (tx *Tx) SchedulePurge(traces []string) {
	if tx.Shared() {
		return
	}
	tx.Exec(addChoreSQL, string(purging), RandomVersion()|1)
	p := &tx.db.purger
	tx.AfterCommit(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.traces = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.traces, traces))))
		p.pending.Store(true)
	})
}

// Purge takes what has been overwritten out of SQLite's file and log, if that is pending.
// If it fails it stays pending, also after a restart. Call it outside any transaction.
//
// SQLite zeroes a row that it deletes, but not the copies that it left in a page's free
// space when it moved that row earlier. VACUUM would remove them, and hold every writer
// up meanwhile. So Purge zeroes the free space itself, a batch of pages at a time.
func (d *DB) Purge(ctx context.Context) (err error) {
	lite, ok := d.engine.(*sqlite)
	if !ok {
		return nil
	}
	p := &d.purger
	select {
	case p.running <- struct{}{}:
		defer func() { <-p.running }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if !p.pending.Swap(false) {
		return nil
	}
	defer func() {
		if err != nil {
			p.pending.Store(true)
		}
	}()
	var version int64
	err = d.Read(ctx, func(tx *Tx) error {
		version = tx.PendingChore(purging)
		return nil
	})
	if err != nil || version == 0 {
		return err
	}
	if version != p.wiped {
		if err := d.wipeFreeSpace(ctx); err != nil {
			return err
		}
		p.wiped = version
	}
	if err := lite.emptyLog(ctx); err != nil {
		return err
	}
	return d.WriteBackground(ctx, NoBoard, func(tx *Tx) error {
		tx.FinishChore(purging, version)
		return nil
	})
}

// wipeFreeSpace zeroes the free space of every page, whatever is in it: the work must not
// depend on the text, or its time would tell whether a guess at a private one was right.
// A writer can give a page another number between the scan and the wipe, so it then checks for the traces.
func (d *DB) wipeFreeSpace(ctx context.Context) error {
	p := &d.purger
	p.mu.Lock()
	traces := p.traces
	p.mu.Unlock()
	dirty := func(free []byte) bool { return len(bytes.Trim(free, "\x00")) > 0 }
	for range 4 {
		pages, err := d.pagesWhere(ctx, dirty)
		if err != nil {
			return err
		}
		if len(pages) == 0 {
			break
		}
		for batch := range slices.Chunk(pages, wipeBatch) {
			if err := d.WriteBackground(ctx, NoBoard, func(tx *Tx) error { return wipe(tx, batch) }); err != nil {
				return err
			}
		}
		if traces != nil { // After a restart they are not known.
			dirty = func(free []byte) bool {
				return slices.ContainsFunc(traces,
					func(trace string) bool { return bytes.Contains(free, []byte(trace)) })
			}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traces = slices.DeleteFunc(slices.Clone(p.traces),
		func(trace string) bool { return slices.Contains(traces, trace) })
	return nil
}

// pagesWhere returns the numbers of the pages that have free space which matches.
func (d *DB) pagesWhere(ctx context.Context, match func(free []byte) bool) (numbers []int64, err error) {
	err = d.Read(ctx, func(tx *Tx) error {
		var number int64
		var page []byte
		tx.Each([]any{&number, &page}, func() {
			tx.Check(ctx.Err())
			if slices.ContainsFunc(freeSpace(page), match) {
				numbers = append(numbers, number)
			}
		}, `SELECT pgno, data FROM sqlite_dbpage`)
		return nil
	})
	return numbers, err
}

func wipe(tx *Tx, numbers []int64) error {
	// In these two cases a page of another kind can begin as a b-tree page does.
	if Value[int64](tx, `PRAGMA page_count`) >= 1<<25 || Value[int](tx, `PRAGMA auto_vacuum`) != 0 {
		return errors.New(
			"old copies cannot be wiped from a database that has auto_vacuum on, or over 33 million pages")
	}
	for _, number := range numbers {
		page := Value[[]byte](tx, `SELECT data FROM sqlite_dbpage WHERE pgno = $1`, number)
		if free := freeSpace(page); free != nil {
			for _, span := range free {
				clear(span)
			}
			tx.Exec(`UPDATE sqlite_dbpage SET data = $2 WHERE pgno = $1`, number, page)
		}
	}
	return nil
}

// freeSpace returns the parts of a b-tree page that hold nothing: the gap between its cell pointers and
// its cells, and its free blocks less their links. It returns nil for any other page.
// The layout is in section 1.6 of https://www.sqlite.org/fileformat2.html.
func freeSpace(page []byte) [][]byte {
	if len(page) == 0 {
		return nil
	}
	var header int
	switch page[0] {
	case 2, 5: // interior
		header = 12
	case 10, 13: // leaf
		header = 8
	default:
		return nil
	}
	number := func(at int) int { return int(binary.BigEndian.Uint16(page[at:])) }
	cells := number(5)
	if cells == 0 {
		cells = 1 << 16
	}
	spans := [][]byte{page[header+2*number(3) : cells]}
	for block, last := number(1), 0; block > last; block, last = number(block), block {
		spans = append(spans, page[block+4:block+number(block+2)])
	}
	return spans
}

// emptyLog moves the log into the database, and cuts it to nothing. Writers wait
// while it waits for readers of older pages, so it gives those only a moment.
func (e *sqlite) emptyLog(ctx context.Context) error {
	// This does most of the moving, beside the writer.
	if _, err := e.pool.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)"); err != nil {
		return e.explain(err)
	}
	c, err := e.acquire(ctx, e.writer)
	if err != nil {
		return err
	}
	defer func() { e.writer <- c }()
	const checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)"
	if _, err := c.prepare(checkpoint); err != nil { // This opens the connection if need be.
		return e.explain(err)
	}
	var busy, logged, moved int
	// A pragma takes effect when it is prepared, so these two bypass the cache of statements.
	_, err = c.conn.ExecContext(ctx, "PRAGMA busy_timeout = 200")
	if err == nil {
		err = c.query(checkpoint, nil, func(scan func(...any) error) error {
			return scan(&busy, &logged, &moved)
		})
	}
	_, reset := c.conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+busyTimeout)
	err = errors.Join(err, reset)
	if err == nil && busy != 0 {
		return ErrPurgeBlocked
	}
	return e.explain(err)
}
