package board

import (
	"context"
	"errors"
	"sync"
	"time"

	"aboard/internal/board/auth"
	"aboard/internal/board/hand"
	"aboard/internal/board/ledger"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/presence"
	"aboard/internal/webhook"
)

const (
	sweepEvery = 10 * time.Minute
	purgeEvery = 3 * time.Second
	// Other nodes know of a request only once it is flushed; a lone node knows at once.
	flushShared = 3 * time.Second
	flushAlone  = 30 * time.Second
	// parting bounds the last writes of a node that is stopping.
	parting = 3 * time.Second
)

// Run does the background work until ctx ends.
func (core *Core) Run(ctx context.Context) error {
	var work sync.WaitGroup
	every := func(interval time.Duration, what string, fn func(context.Context) error) {
		work.Go(func() {
			ticker := time.NewTicker(interval)
			defer ticker.Stop()
			for {
				select {
				case <-ctx.Done():
					return
				case <-ticker.C:
					core.report(ctx, what, fn(ctx))
				}
			}
		})
	}
	flush := flushAlone
	if core.store.Shared() {
		flush = flushShared
	}
	work.Go(func() { core.store.Listen(ctx) })
	work.Go(func() { core.sendWebhooks(ctx) })
	every(indexEvery, "index for search", core.indexDue)
	every(purgeEvery, "wipe a redacted text from the database's files", core.store.Purge)
	every(flush, "save who was last seen", core.flushSeen)
	every(presence.Heartbeat, "renew presence", core.renewPresence)
	every(sweepEvery, "sweep what has expired", core.Sweep)
	work.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), parting)
	defer cancel()
	core.report(context.WithoutCancel(ctx), "save presence before stopping", errors.Join(core.flushSeen(ctx), core.renewPresence(ctx)))
	return nil
}

func (core *Core) flushSeen(ctx context.Context) error { return core.seen.Flush(ctx, core.store) }

func (core *Core) renewPresence(ctx context.Context) error {
	core.presence.DropViews(ctx, core.micros())
	return core.presence.Renew(ctx)
}

// report logs the failure of work that has no caller to answer.
func (core *Core) report(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		core.options.Log.WarnContext(ctx, "could not "+what, "error", err, "cause", errors.Unwrap(err))
	}
}

// Sweep deletes expired credentials, statuses and idempotency records, and
// forgotten hands. Each of those already counts for nothing, so no answer changes.
// It also ends the log of webhook deliveries at a week.
func (core *Core) Sweep(ctx context.Context) error {
	for _, b := range []*buckets{core.limits.requests, core.limits.failures, core.limits.letters, core.limits.parcels} {
		b.sweep(core.Now())
	}
	var boards []string
	err := core.store.Try(ctx, db.NoBoard, func(tx *db.Tx) error {
		auth.Sweep(tx, core.micros())
		message.SweepSent(tx, core.micros())
		boards = ledger.IDs(tx)
		return nil
	})
	for _, id := range boards {
		if err != nil {
			break
		}
		err = core.store.WriteBackground(ctx, id, func(tx *db.Tx) error { return core.stage(tx, id, (*scene).sweep) })
	}
	return err
}

func (s *scene) sweep() error {
	webhook.Sweep(s.board, s.now)
	return s.sweepHands()
}

func (s *scene) sweepHands() error {
	for _, h := range hand.All(s.board) {
		if s.forgotten(h) {
			hand.Forget(s.board, h.ID)
		} else if h.ExpiresAt != 0 && !h.Working(s.now) {
			whole := hand.Get(s.board, h.ID)
			whole.Lapse(s.now)
			whole.Changed()
			whole.Save(s.board)
		}
	}
	return nil
}
