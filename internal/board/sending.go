package board

import (
	"context"
	"sync"
	"time"

	"aboard/internal/db"
	"aboard/internal/webhook"
)

// webhooksChanged is the signal that a webhook, on any board, was added, removed, enabled or disabled.
const webhooksChanged = "webhooks"

const (
	// gather is the pause between a webhook's rounds, in which a burst of posts becomes one read.
	gather = 50 * time.Millisecond
	// recheck is how often a webhook with deliveries that are not due yet looks at the clock.
	recheck = 500 * time.Millisecond
)

// sendWebhooks keeps one goroutine for each webhook that is enabled, so that no receiver waits for another.
func (core *Core) sendWebhooks(ctx context.Context) {
	bell := core.hub.Listen(webhooksChanged)
	defer bell.Close()
	defer core.sender.Close()
	var senders sync.WaitGroup
	defer senders.Wait()
	stops := map[string]context.CancelFunc{}
	for {
		var running map[string]string
		err := core.store.Read(ctx, func(tx *db.Tx) error {
			running = webhook.Running(tx)
			return nil
		})
		core.report(ctx, "list the webhooks", err)
		for id, stop := range stops {
			if err == nil && running[id] == "" {
				stop()
				delete(stops, id)
			}
		}
		for id, board := range running {
			if stops[id] == nil {
				ctx, stop := context.WithCancel(ctx) //nolint:gosec // It is kept in stops, and its parent ends with this function.
				stops[id] = stop
				senders.Go(func() { core.sendTo(ctx, &outbox{core: core, board: board, hook: id}) })
			}
		}
		var again <-chan time.Time
		if err != nil || core.store.Shared() {
			again = time.After(slowPoll)
		}
		if !await(ctx, bell.C, again) {
			return
		}
	}
}

func (core *Core) sendTo(ctx context.Context, b *outbox) {
	bell := core.changes(b.board)
	defer bell.Close()
	for {
		left, err := b.round(ctx)
		core.report(ctx, "send a webhook's deliveries", err)
		pause := gather
		var again <-chan time.Time
		switch {
		case err != nil:
			pause = slowPoll / 2
			bell.Ring()
		case left == leftToDo:
			pause = gather / 10
			bell.Ring()
		case left == leftForLater:
			again = time.After(recheck)
		case core.store.Shared():
			again = time.After(slowPoll)
		}
		if !await(ctx, nil, time.After(pause)) || !await(ctx, bell.C, again) {
			return
		}
	}
}

// await blocks until a bell rings or a time comes, and reports false if ctx ended first.
func await(ctx context.Context, ring <-chan struct{}, at <-chan time.Time) bool {
	select {
	case <-ring:
	case <-at:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
