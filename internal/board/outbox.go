package board

import (
	"context"
	"slices"
	"time"

	"aboard/internal/db"
	"aboard/internal/webhook"
	"aboard/internal/wire"
)

const (
	// A round sends up to roundSize deliveries, starts none after roundTime, and
	// records them in one commit. So a busy webhook takes little of the writer.
	roundSize = 100
	roundTime = 250 * time.Millisecond
	// lease outlasts a round, and is how long a node that dies in one holds up the others.
	lease = webhook.Timeout + 5*time.Second
	// unsavedSeqs is how far past events that it does not want a webhook reads before saving its place.
	unsavedSeqs = 5000
	// People's pages are not told of a success that follows another within busyTime.
	busyTime = 2 * time.Second
)

// outbox is one webhook's deliveries. A post writes nothing for it: the
// board's events are durable and in order, and it reads them from a cursor.
type outbox struct {
	core        *Core
	board, hook string
	read        int64 // how far this node has looked, which may be past the saved cursor
}

// attempt is a delivery that has been tried.
type attempt struct {
	id      string
	outcome webhook.Outcome
}

// leftover is what a round left behind.
type leftover int

const (
	nothingLeft leftover = iota
	leftForLater
	leftToDo
)

// on runs fn with the webhook, unless it has been removed.
func (b *outbox) on(ctx context.Context, run runner, fn func(*scene, *webhook.Hook)) error {
	return run(ctx, b.board, func(tx *db.Tx) error {
		return b.core.stage(tx, b.board, func(s *scene) error {
			if h := webhook.Get(s.board, b.hook); h != nil {
				fn(s, h)
			}
			return nil
		})
	})
}

// round queues what is new, and sends what is due.
func (b *outbox) round(ctx context.Context) (leftover, error) {
	due, left, err := b.claim(ctx)
	if err != nil || len(due) == 0 {
		return left, err
	}
	var made []attempt
	for start := time.Now(); len(due) > 0 && err == nil && (made == nil || time.Since(start) < roundTime); due = due[1:] {
		var one []attempt
		one, err = b.attempt(ctx, due[0])
		if made = append(made, one...); len(one) == 0 || one[0].outcome.Problem != "" {
			break
		}
	}
	if failed := b.record(ctx, made, true); failed != nil {
		err = failed
	}
	return leftToDo, err
}

// claim queues the deliveries that new events make, and returns those that this node should send now.
// The events are read on a snapshot, so that the board's lock is held only to write.
func (b *outbox) claim(ctx context.Context) (due []*webhook.Delivery, left leftover, err error) {
	var owed []*webhook.Delivery
	var behind, pending, write bool
	upTo := b.read
	err = b.on(ctx, b.core.store.Try, func(s *scene, h *webhook.Hook) {
		if h.Enabled() {
			owed, upTo = s.owed(h, max(h.Seq, b.read))
			due, pending = s.due(h)
			behind, write = upTo < s.board.Seq, len(owed) > 0 || upTo-h.Seq >= unsavedSeqs || len(due) > 0 && s.tx.Shared()
		}
	})
	if err == nil && write {
		due = nil
		err = b.on(ctx, b.core.store.WriteBackground, func(s *scene, h *webhook.Hook) {
			for _, d := range owed {
				if h.Enabled() && d.Seq > h.Seq { // Another node may have got there first.
					h.Queue(s.tx, new(*d), s.now, s.now)
				}
			}
			if due, pending = s.due(h); len(due) > 0 && s.tx.Shared() {
				h.LeaseUntil = s.now + lease.Microseconds()
			}
			h.Seq = max(h.Seq, upTo)
			h.Save(s.tx)
		})
	}
	if err != nil {
		return nil, leftForLater, err
	}
	if b.read = upTo; behind {
		left = leftToDo
	} else if pending {
		left = leftForLater
	}
	return due, left, nil
}

// due returns the deliveries that may be sent now, and whether any are pending at all.
func (s *scene) due(h *webhook.Hook) (due []*webhook.Delivery, pending bool) {
	if !h.Enabled() || s.now < max(h.RestUntil, h.LeaseUntil) {
		return nil, h.Enabled()
	}
	next := h.Next(s.tx, roundSize)
	pending = len(next) > 0
	return slices.DeleteFunc(next, func(d *webhook.Delivery) bool { return d.DueAt > s.now }), pending
}

// attempt sends a delivery as its event stands at this moment. It gives nothing
// if the delivery is no longer pending, or if this node stopped before the answer.
func (b *outbox) attempt(ctx context.Context, d *webhook.Delivery) ([]attempt, error) {
	var hook *webhook.Hook
	var payload *wire.WebhookPayload
	err := b.on(ctx, b.core.store.Try, func(s *scene, h *webhook.Hook) {
		if now := h.Delivery(s.tx, d.ID); now != nil && now.State == wire.DeliveryPending {
			hook, payload = h, s.payload(h, d)
		}
	})
	if err != nil || hook == nil {
		return nil, err
	}
	outcome := webhook.Outcome{Cancelled: true}
	if payload != nil {
		outcome = b.core.sender.Send(ctx, hook, d.ID, payload, b.core.Now())
	}
	if outcome.Problem != "" && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return []attempt{{d.ID, outcome}}, nil
}

// record writes down attempts, even on a node that is stopping, or they would be made again.
func (b *outbox) record(ctx context.Context, made []attempt, release bool) error {
	ctx = context.WithoutCancel(ctx)
	return b.on(ctx, b.core.store.WriteBackground, func(s *scene, h *webhook.Hook) {
		was, busy := h.State(), s.now-h.DeliveredAt < busyTime.Microseconds()
		for _, a := range made {
			if d := h.Delivery(s.tx, a.id); d != nil {
				h.Record(s.tx, d, a.outcome, s.now)
			}
		}
		if release {
			h.LeaseUntil = 0
		}
		h.Save(s.tx)
		if !release || !busy || h.State() != was || h.Failures > 0 {
			s.edited()
		}
		if h.State() == was || h.State() == wire.WebhookActive {
			return
		}
		s.tx.AfterCommit(func() {
			b.core.options.Log.WarnContext(ctx, "a webhook is "+h.State(), "board", h.Board, "webhook", h.ID, "problem", h.Problem)
		})
		if !h.Enabled() {
			s.tx.Signal(webhooksChanged)
		}
	})
}
