package db

import (
	"context"
	"errors"

	"aboard/internal/fault"
)

// NoBoard is the key for bookkeeping that stays off every board's lock, such as who is live.
const NoBoard = "aside"

// maxGroup bounds how long one commit can keep the operations in it waiting.
const maxGroup = 128

// errRolledBack marks a commit that is known to have been rolled back.
var errRolledBack = errors.New("rolled back")

type job struct {
	ctx        context.Context
	background bool
	fn         func(*Tx) error
	err        error
	done       chan struct{}
}

// Write runs fn while no other write with the same key runs, on any node, and
// returns once it is on disk. The key is a board's id for all that belongs to
// that board. If fn returns an error, nothing that it did is kept.
//
// Whatever is queued when the writer comes free is committed as one group.
// There is no timer: a lone write goes at once, and groups grow with the load.
func (d *DB) Write(ctx context.Context, key string, fn func(*Tx) error) error {
	return d.enqueue(key, &job{ctx: ctx, background: key == NoBoard, fn: fn})
}

// WriteBackground is Write for background work on a board, which Stats counts apart.
func (d *DB) WriteBackground(ctx context.Context, key string, fn func(*Tx) error) error {
	return d.enqueue(key, &job{ctx: ctx, background: true, fn: fn})
}

func (d *DB) enqueue(key string, j *job) error {
	j.done = make(chan struct{})
	queueKey := d.queueKey(key)
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return errClosed()
	}
	queue, running := d.queues[queueKey]
	d.queues[queueKey] = append(queue, j)
	if !running {
		d.writers.Go(func() { d.drain(queueKey) })
	}
	d.mu.Unlock()
	<-j.done
	return j.err
}

func (d *DB) queueKey(key string) string {
	if d.shared {
		return key
	}
	return "" // SQLite has one writer for all keys.
}

func errClosed() error {
	return fault.New(fault.Unavailable, "The server is shutting down. Try again.")
}

func (d *DB) drain(queueKey string) {
	for {
		d.mu.Lock()
		queue := d.queues[queueKey]
		if len(queue) == 0 {
			delete(d.queues, queueKey)
			d.mu.Unlock()
			return
		}
		size := min(len(queue), maxGroup)
		d.queues[queueKey] = queue[size:]
		d.mu.Unlock()

		group := queue[:size]
		if !d.commit(queueKey, group) {
			for i := range group {
				d.commit(queueKey, group[i:i+1])
			}
		}
		for _, j := range group {
			close(j.done)
		}
	}
}

// commit runs a group in one transaction and sets each job's error.
//
// Savepoints would cost every operation two statements. Nearly all refusals
// come before the first change and need no undoing, so instead a failure after
// a change rolls the group back, and commit returns false to have each job run alone.
func (d *DB) commit(queueKey string, group []*job) (done bool) {
	s, err := d.engine.write(queueKey)
	if err != nil {
		fail(group, d.engine.explain(err))
		return true
	}
	tx := &Tx{db: d, session: s, writing: true}
	var writes uint64
	for _, j := range group {
		j.err = j.ctx.Err()
		if j.err != nil {
			continue
		}
		before := tx.changes
		j.err = tx.run(j.fn)
		changed := tx.changes != before
		if tx.broken || j.err != nil && changed {
			s.rollback()
			return len(group) == 1
		}
		if changed && !j.background {
			writes++
		}
	}
	if tx.changes == 0 {
		s.rollback()
		return true
	}
	if err := tx.commit(); err != nil {
		// A commit whose outcome is unknown must not be run again.
		if len(group) > 1 && (tx.broken || errors.Is(err, errRolledBack)) {
			return false
		}
		fail(group, err)
		return true
	}
	if writes == 0 {
		d.background.Add(1)
	} else {
		d.commits.Add(1)
		d.writes.Add(writes)
	}
	tx.finish()
	return true
}

func fail(group []*job, err error) {
	for _, j := range group {
		j.err = err
	}
}
