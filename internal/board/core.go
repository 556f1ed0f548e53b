// Package board is the kernel: it runs operations, and holds the rules of hands, posts, statuses and news.
//
// An operation calls Read or Write with a function that gets an Op. Both check the caller's access,
// find its hand, and end an answer that embeds wire.Tail with the hand's news. Everything else is a
// Feature, in a package of its own. Whoever writes an operation must know two rules:
//
//  1. The function given to Write may run twice. It must change nothing but the database and its answer.
//  2. Refuse before the first change. A later error still undoes everything, but the other writes in its
//     commit group must then run again, one at a time.
package board

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"aboard/internal/db"
	"aboard/internal/presence"
	"aboard/internal/store"
)

const (
	sweepEvery   = 10 * time.Minute
	overdueEvery = time.Second
	// Other nodes learn of a request only when last-seen times are flushed. A lone node knows at once.
	flushShared = 3 * time.Second
	flushAlone  = 30 * time.Second
	// stopTimeout bounds the last writes of a node that is stopping.
	stopTimeout = 3 * time.Second
)

// Options configures a Core.
type Options struct {
	Now func() time.Time
	URL string // where people and agents reach the server
	Log *slog.Logger
}

// Core is one node's kernel, for every board in a database.
type Core struct {
	Options
	Store    *store.Store
	Presence *presence.Registry
	// Features starts with the kernel's own. Append the others before the first operation.
	Features []Feature

	draining atomic.Bool
}

// New returns a core. Call Run for its background work.
func New(database *db.DB, o Options) *Core {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	o.URL = strings.TrimRight(o.URL, "/")
	s := store.New(database, o.Now, o.Log)
	return &Core{Options: o, Store: s, Presence: presence.New(s), Features: []Feature{{
		Name:   "board",
		Tables: store.Tables,
		Sweeps: []Sweep{
			{Tables: []string{"hands", "hand_words", "seen"}, Board: (*Tx).sweepHands},
			{Tables: []string{"idempotency"}, Global: (*store.GlobalTx).DeleteExpiredRequests},
		},
	}}}
}

// Drain ends every stream, and has every wait answer now and from now on.
func (core *Core) Drain() {
	core.draining.Store(true)
	core.Store.Bus.WakeAll()
}

// Draining reports whether Drain has been called.
func (core *Core) Draining() bool { return core.draining.Load() }

// Ready checks that the database answers.
func (core *Core) Ready(ctx context.Context) error { return core.Store.DB.Ping(ctx) }

// Run does the background work of the kernel and of every feature, until ctx ends.
func (core *Core) Run(ctx context.Context) {
	flush := flushAlone
	if core.Store.DB.Shared() {
		flush = flushShared
	}
	renew := func(ctx context.Context) error {
		core.Presence.DropViews(ctx, core.Now().UnixMicro())
		return core.Presence.Renew(ctx)
	}
	var work sync.WaitGroup
	work.Go(func() { core.Store.Bus.Run(ctx) })
	work.Go(func() { core.Every(ctx, flush, "save who was last seen", core.Store.FlushLastSeen) })
	work.Go(func() { core.Every(ctx, presence.RenewEvery, "renew presence", renew) })
	work.Go(func() { core.Every(ctx, sweepEvery, "sweep what has expired", core.Sweep) })
	work.Go(func() { core.Every(ctx, overdueEvery, "open the tasks of expired statuses", core.endOverdue) })
	for _, f := range core.Features {
		if f.Run != nil {
			work.Go(func() { f.Run(ctx) })
		}
	}
	work.Wait()

	ctx = context.WithoutCancel(ctx)
	last, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	core.Report(ctx, "save presence before stopping", errors.Join(core.Store.FlushLastSeen(last), renew(last)))
}

// Every calls fn at an interval until ctx ends, and reports its failures.
func (core *Core) Every(ctx context.Context, interval time.Duration, what string, fn func(context.Context) error) {
	for tick := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			core.Report(ctx, what, fn(ctx))
		}
	}
}

// Report logs the failure, if any, of work that has no caller to answer.
func (core *Core) Report(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		core.Log.WarnContext(ctx, "could not "+what, "error", err, "cause", errors.Unwrap(err))
	}
}

// Sweep runs every feature's sweeps, each again and again until it changes nothing.
// One that fails does not stop the others.
func (core *Core) Sweep(ctx context.Context) error {
	var boards []string
	failures := core.Store.ReadGlobal(ctx, func(g *store.GlobalTx) error {
		boards = g.ListBoardIDs()
		return nil
	})
	repeat := func(lock string, slice func(*store.GlobalTx)) {
		var err error
		for changed := true; changed && err == nil; {
			err = core.Store.WriteGlobalBackground(ctx, lock, func(g *store.GlobalTx) error {
				slice(g)
				changed = g.Changed()
				return nil
			})
		}
		failures = errors.Join(failures, err)
	}
	for _, f := range core.Features {
		for _, sweep := range f.Sweeps {
			if sweep.Global != nil {
				repeat(db.NoBoard, sweep.Global)
				continue
			}
			for _, id := range boards {
				repeat(id, func(g *store.GlobalTx) { sweep.Board(core.With(g.Board(id))) })
			}
		}
	}
	return failures
}
