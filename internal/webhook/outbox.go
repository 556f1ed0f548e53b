package webhook

import (
	"context"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/wire"
)

const (
	// A round reads up to eventBatch events, sends up to roundSize deliveries, starts none after
	// roundTime, and records them in one commit. So a busy webhook takes little of the writer.
	eventBatch = 200
	roundSize  = 100
	roundTime  = 250 * time.Millisecond
	// lease is longer than a round. If a node dies during a round, the others wait this long.
	lease = attemptTimeout + 5*time.Second
	// unsavedSeqs is how many unwanted events a webhook skips before it saves its cursor.
	unsavedSeqs = 5000
	// A success within busyTime of the previous one does not refresh people's pages.
	busyTime = 2 * time.Second
)

// outbox is one webhook's deliveries.
type outbox struct {
	*Service
	board, hook string
	read        int64 // how far this node has read, which may be past the saved cursor
}

// attempt is a delivery that has been tried.
type attempt struct {
	id      string
	outcome outcome
}

// remainingWork says what work remains after a round.
type remainingWork int

const (
	nothingLeft remainingWork = iota
	leftForLater
	leftToDo
)

// withHook returns a transaction callback that loads the webhook and calls fn, unless it has been removed.
func (b *outbox) withHook(fn func(*board.Tx, *Hook)) func(*board.Tx) error {
	return func(tx *board.Tx) error {
		if h := getHook(tx, b.hook); h != nil {
			fn(tx, h)
		}
		return nil
	}
}

// round queues what is new, and sends what is due.
func (b *outbox) round(ctx context.Context) (remainingWork, error) {
	due, left, err := b.takeDue(ctx)
	if err != nil || len(due) == 0 {
		return left, err
	}
	var made []attempt
	start := time.Now()
	for _, d := range due {
		var one []attempt
		one, err = b.attempt(ctx, d)
		made = append(made, one...)
		if len(one) == 0 || one[0].outcome.Problem != "" || time.Since(start) >= roundTime {
			break
		}
	}
	if failed := b.record(ctx, made, true); failed != nil {
		err = failed
	}
	return leftToDo, err
}

// takeDue queues the deliveries that new events make, and returns those that this node should send now.
// The events are read on a snapshot, so that the board's lock is held only to write.
func (b *outbox) takeDue(ctx context.Context) (due []*Delivery, left remainingWork, err error) {
	var fresh []*Delivery
	var behind, pending, write bool
	upTo := b.read
	err = b.core.ReadBoard(ctx, b.board, b.withHook(func(tx *board.Tx, h *Hook) {
		if h.enabled() {
			fresh, upTo = newDeliveries(tx, h, max(h.Seq, b.read))
			due, pending = listDue(tx, h)
			behind = upTo < tx.Seq()
			write = len(fresh) > 0 || upTo-h.Seq >= unsavedSeqs || len(due) > 0 && tx.DB.Shared()
		}
	}))
	if err == nil && write {
		due = nil
		err = b.core.WriteBackground(ctx, b.board, b.withHook(func(tx *board.Tx, h *Hook) {
			for _, d := range fresh {
				if h.enabled() && d.Seq > h.Seq { // Another node may have got there first.
					h.enqueue(tx.DB, new(*d), tx.Now, tx.Now)
				}
			}
			due, pending = listDue(tx, h)
			if len(due) > 0 && tx.DB.Shared() {
				h.LeaseUntil = tx.Now + lease.Microseconds()
			}
			h.Seq = max(h.Seq, upTo)
			h.save(tx.DB)
		}))
	}
	if err != nil {
		return nil, leftForLater, err
	}
	b.read = upTo
	if behind {
		left = leftToDo
	} else if pending {
		left = leftForLater
	}
	return due, left, nil
}

// listDue returns the deliveries that may be sent now, and whether any are pending at all.
func listDue(tx *board.Tx, h *Hook) (due []*Delivery, pending bool) {
	if !h.enabled() || tx.Now < max(h.CooldownUntil, h.LeaseUntil) {
		return nil, h.enabled()
	}
	next := h.Next(tx.DB, roundSize)
	pending = len(next) > 0
	return slices.DeleteFunc(next, func(d *Delivery) bool { return d.DueAt > tx.Now }), pending
}

// attempt sends a delivery as its event stands at this moment. It gives nothing
// if the delivery is no longer pending, or if this node stopped before the answer.
func (b *outbox) attempt(ctx context.Context, d *Delivery) ([]attempt, error) {
	var hook *Hook
	var payload *wire.WebhookPayload
	err := b.core.ReadBoard(ctx, b.board, b.withHook(func(tx *board.Tx, h *Hook) {
		if now := h.getDelivery(tx.DB, d.ID); now != nil && now.State == wire.DeliveryPending {
			hook, payload = h, loadPayload(tx, h, d)
		}
	}))
	if err != nil || hook == nil {
		return nil, err
	}
	result := outcome{Cancelled: true}
	if payload != nil {
		result = b.sender.send(ctx, hook, d.ID, payload, b.core.Now())
	}
	if result.Problem != "" && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return []attempt{{d.ID, result}}, nil
}

// record saves attempts even during shutdown, so that they are not repeated.
func (b *outbox) record(ctx context.Context, made []attempt, release bool) error {
	ctx = context.WithoutCancel(ctx)
	return b.core.WriteBackground(ctx, b.board, b.withHook(func(tx *board.Tx, h *Hook) {
		was, busy := h.state(), tx.Now-h.DeliveredAt < busyTime.Microseconds()
		for _, a := range made {
			if d := h.getDelivery(tx.DB, a.id); d != nil {
				h.recordAttempt(tx.DB, d, a.outcome, tx.Now)
			}
		}
		if release {
			h.LeaseUntil = 0
		}
		h.save(tx.DB)
		if !release || !busy || h.state() != was || h.Failures > 0 {
			tx.Edited()
		}
		if h.state() == was || h.state() == wire.WebhookActive {
			return
		}
		tx.DB.AfterCommit(func() {
			b.core.Log.WarnContext(ctx, "a webhook is "+h.state(),
				"board", h.Board, "webhook", h.ID, "problem", h.Problem)
		})
		if !h.enabled() {
			publishChanged(tx)
		}
	}))
}
