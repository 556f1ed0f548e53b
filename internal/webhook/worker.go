package webhook

import (
	"context"
	"sync"
	"time"

	"aboard/internal/db"
	"aboard/internal/pubsub"
)

const (
	// debounce is the pause between a webhook's rounds, in which a burst of posts becomes one read.
	debounce = 50 * time.Millisecond
	// A round waits until the board has been quiet for quietTime, but no longer than maxTrail.
	// So a burst of posts is answered first, and then sent in few rounds.
	quietTime = 20 * time.Millisecond
	maxTrail  = 250 * time.Millisecond
	// recheck is the polling interval of a webhook whose deliveries are not due yet.
	recheck = 500 * time.Millisecond
	// retryAfterError is the pause after the database has failed.
	retryAfterError = 5 * time.Second
)

// run keeps one goroutine for each webhook that is enabled.
func (s *Service) run(ctx context.Context) {
	sub := s.core.Store.Bus.Subscribe(changed)
	defer sub.Close()
	defer s.sender.close()
	var workers sync.WaitGroup
	defer workers.Wait()
	stops := map[string]context.CancelFunc{}
	for {
		var enabled map[string]string
		err := s.core.Store.DB.Read(ctx, func(tx *db.Tx) error {
			enabled = boardsOfEnabled(tx)
			return nil
		})
		s.core.Report(ctx, "list the webhooks", err)
		for id, stop := range stops {
			if err == nil && enabled[id] == "" {
				stop()
				delete(stops, id)
			}
		}
		for id, boardID := range enabled {
			if stops[id] == nil {
				ctx, stop := context.WithCancel(ctx) //nolint:gosec // It is kept in stops, and ends with its parent.
				stops[id] = stop
				workers.Go(func() { (&outbox{Service: s, board: boardID, hook: id}).run(ctx) })
			}
		}
		timeout := pubsub.NoTimeout
		if err != nil {
			timeout = retryAfterError
		}
		if !sub.Wait(ctx, timeout) {
			return
		}
	}
}

func (b *outbox) run(ctx context.Context) {
	sub := b.core.Store.Bus.Subscribe(pubsub.Signal{Kind: pubsub.BoardChanged, Board: b.board})
	defer sub.Close()
	for {
		left, err := b.round(ctx)
		b.core.Report(ctx, "send a webhook's deliveries", err)
		pause, timeout := debounce, pubsub.NoTimeout
		switch {
		case err != nil:
			pause, timeout = retryAfterError, 0
		case left == leftToDo:
			pause, timeout = 0, 0
		case left == leftForLater:
			timeout = recheck
		}
		sleep(ctx, pause)
		if !sub.Wait(ctx, timeout) {
			return
		}
		awaitQuiet(ctx, sub)
	}
}

func awaitQuiet(ctx context.Context, changes *pubsub.Subscription) {
	for start := time.Now(); time.Since(start) < maxTrail; {
		sleep(ctx, quietTime)
		if !signalled(changes) {
			return
		}
	}
}

// signalled reports whether a subscription has been woken since it was last asked.
func signalled(sub *pubsub.Subscription) bool {
	select {
	case <-sub.C:
		return true
	default:
		return false
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
