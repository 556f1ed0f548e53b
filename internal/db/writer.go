package db

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"aboard/internal/fault"
)

// NoBoard is the key for bookkeeping that stays off every board's lock, such as who is live.
const NoBoard = "aside"

const (
	// A group takes no more jobs once it has maxGroup, or has run for groupTime. After a commit that took
	// longer than that, as on a slow disk, the next group may run as long, up to maxGroupTime.
	maxGroup     = 128
	groupTime    = 4 * time.Millisecond
	maxGroupTime = 20 * time.Millisecond
	// How many writes can wait, of one actor and in all. Background work bounds itself.
	maxQueuedByActor = 256
	maxQueued        = 4096
)

// errRolledBack marks a commit that is known to have been rolled back.
var errRolledBack = errors.New("rolled back")

type job struct {
	ctx        context.Context
	background bool
	fn         func(*Tx) error
	taken      atomic.Bool // by the writer, or by its caller to withdraw it
	err        error
	done       chan struct{}
}

// Write runs fn while no other write with the same key runs, on any node, and
// returns once it is on disk. The key is a board's id for all that belongs to
// that board. If fn returns an error, nothing that it did is kept.
//
// Writes that wait are taken round-robin among boards, and within a board among actors: see OnBehalfOf.
// They are committed in groups. There is no timer: a lone write goes at once, and groups grow with the load.
// If ctx ends before fn has begun, Write returns at once and fn never runs.
func (d *DB) Write(ctx context.Context, key string, fn func(*Tx) error) error {
	return d.run(key, &job{ctx: ctx, background: key == NoBoard, fn: fn})
}

// WriteBackground is Write for background work on a board, which Stats counts apart.
func (d *DB) WriteBackground(ctx context.Context, key string, fn func(*Tx) error) error {
	return d.run(key, &job{ctx: ctx, background: true, fn: fn})
}

func (d *DB) run(key string, j *job) error {
	j.done = make(chan struct{})
	if err := d.enqueue(key, j); err != nil {
		return err
	}
	select {
	case <-j.done:
	case <-j.ctx.Done():
		if !j.taken.Swap(true) {
			return j.ctx.Err()
		}
		<-j.done
	}
	return j.err
}

func (d *DB) enqueue(key string, j *job) error {
	lock, actor := key, callerOf(j.ctx).actor
	if !d.shared {
		lock = "" // SQLite has one writer for all keys.
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errClosed()
	}
	queue := d.queues[lock]
	switch {
	case queue == nil:
		queue = &fairQueue{}
		d.queues[lock] = queue
		d.writers.Go(func() { d.drain(lock, queue) })
	case j.background:
	case actor != "" && queue.count(key, actor) >= maxQueuedByActor:
		return fault.New(fault.RateLimited,
			"An actor can have %d writes waiting at once, so this one was not made. Try again.", maxQueuedByActor)
	case queue.size >= maxQueued:
		return fault.New(fault.Unavailable, "Too many writes are waiting, so this one was not made. Try again.")
	}
	queue.push(j, key, actor)
	return nil
}

func errClosed() error {
	return fault.New(fault.Unavailable, "The server is shutting down. Try again.")
}

// take returns the next job that has not been withdrawn, or nil. If there is none and last is set, the queue ends.
func (d *DB) take(lock string, queue *fairQueue, last bool) *job {
	d.mu.Lock()
	defer d.mu.Unlock()
	for queue.size > 0 {
		if j := queue.pop(); !j.taken.Swap(true) {
			return j
		}
	}
	if last {
		delete(d.queues, lock)
	}
	return nil
}

func (d *DB) drain(lock string, queue *fairQueue) {
	limit := groupTime
	for first := d.take(lock, queue, true); first != nil; first = d.take(lock, queue, true) {
		g := &group{jobs: []*job{first}, limit: limit, more: func() *job { return d.take(lock, queue, false) }}
		done := d.commit(lock, g)
		limit = min(max(groupTime, g.commitTook), maxGroupTime)
		for _, j := range g.jobs {
			if !done {
				d.commit(lock, &group{jobs: []*job{j}})
			}
			close(j.done)
		}
	}
}

// group is the jobs of one transaction.
type group struct {
	jobs       []*job
	more       func() *job   // gives the next job, or nil
	limit      time.Duration // how long it takes more for
	commitTook time.Duration
}

func (g *group) fail(err error) {
	for _, j := range g.jobs {
		j.err = err
	}
}

// commit runs a group in one transaction, adds jobs to it as it goes, and sets each job's error.
//
// Savepoints would cost every operation two statements. Nearly all refusals
// come before the first change and need no undoing, so instead a failure after
// a change rolls the group back, and commit returns false to have each job run alone.
func (d *DB) commit(lock string, g *group) (done bool) {
	s, err := d.engine.write(lock)
	if err != nil {
		g.fail(d.engine.explain(err))
		return true
	}
	tx := &Tx{db: d, session: s, writing: true}
	var writes uint64
	began := time.Now()
	for i := 0; i < len(g.jobs); i++ {
		j, before := g.jobs[i], tx.changes
		j.err = j.ctx.Err()
		if j.err == nil {
			j.err = tx.run(j.fn)
		}
		changed := tx.changes != before
		if tx.broken || j.err != nil && changed {
			s.rollback()
			return len(g.jobs) == 1
		}
		if changed && !j.background {
			writes++
		}
		if i == 0 && d.shared {
			began = time.Now() // The first job also waited for the lock.
		}
		if len(g.jobs) < maxGroup && time.Since(began) < g.limit {
			if next := g.more(); next != nil {
				g.jobs = append(g.jobs, next)
			}
		}
	}
	if tx.changes == 0 {
		s.rollback()
		return true
	}
	began = time.Now()
	if err := tx.commit(); err != nil {
		// A commit whose outcome is unknown must not be run again.
		if len(g.jobs) > 1 && (tx.broken || errors.Is(err, errRolledBack)) {
			return false
		}
		g.fail(err)
		return true
	}
	g.commitTook = time.Since(began)
	if writes == 0 {
		d.background.Add(1)
	} else {
		d.commits.Add(1)
		d.writes.Add(writes)
	}
	tx.finish()
	return true
}
