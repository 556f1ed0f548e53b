package webhook

import (
	"context"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/pubsub"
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
	made, err := b.sendAll(ctx, due)
	if failed := b.record(ctx, made, true); failed != nil {
		err = failed
	}
	// Unless all that was pending has now been sent, the next round finds out what is left.
	if left == leftForLater || len(made) < len(due) || made[len(made)-1].outcome.Problem != "" {
		left = leftToDo
	}
	return left, err
}

// takeDue queues the deliveries that new events make, and returns those that this node should send now.
// The events are read on a snapshot, so that the board's lock is held only to write.
func (b *outbox) takeDue(ctx context.Context) (due []*Delivery, left remainingWork, err error) {
	var fresh [][]*Delivery
	var behind, more, write bool
	upTo := b.read
	err = b.core.ReadBoard(ctx, b.board, b.withHook(func(tx *board.Tx, h *Hook) {
		if h.enabled() {
			fresh, upTo = newDeliveries(tx, h, max(h.Seq, b.read))
			due, more = listDue(tx, h)
			behind = upTo < tx.Seq()
			write = len(fresh) > 0 || upTo-h.Seq >= unsavedSeqs || len(due) > 0 && tx.DB.Shared()
		}
	}))
	if err == nil && write {
		due, more, err = b.queueAndLease(ctx, sliceUp(fresh, upTo))
	}
	if err != nil {
		return nil, leftForLater, err
	}
	b.read = upTo
	if behind {
		left = leftToDo
	} else if more {
		left = leftForLater
	}
	return due, left, nil
}

// queueAndLease writes each slice in turn. With the last it takes what is due, as listDue does.
func (b *outbox) queueAndLease(ctx context.Context, all []slice) (due []*Delivery, more bool, err error) {
	for i, s := range all {
		err := b.core.WriteBackground(ctx, b.board, b.withHook(func(tx *board.Tx, h *Hook) {
			s.enqueue(tx, h)
			if i == len(all)-1 {
				due, more = listDue(tx, h)
				if len(due) > 0 && tx.DB.Shared() {
					h.LeaseUntil = tx.Now + lease.Microseconds()
				}
			}
			h.save(tx.DB)
		}))
		if err != nil {
			return nil, false, err
		}
	}
	return due, more, nil
}

// listDue returns the deliveries that may be sent now, and whether others may be pending.
func listDue(tx *board.Tx, h *Hook) (due []*Delivery, more bool) {
	if !h.enabled() || tx.Now < max(h.CooldownUntil, h.LeaseUntil) {
		return nil, h.enabled()
	}
	next := h.Next(tx.DB, roundSize)
	due = slices.DeleteFunc(next, func(d *Delivery) bool { return d.DueAt > tx.Now })
	return due, len(due) < len(next) || len(next) == roundSize
}

// sendAll sends deliveries in order, until one fails or the round's time is up. It leaves out
// those that are no longer pending, and one whose answer had not come when this node stopped.
func (b *outbox) sendAll(ctx context.Context, due []*Delivery) (made []attempt, err error) {
	changes := b.core.Store.Bus.Subscribe(pubsub.Signal{Kind: pubsub.BoardChanged, Board: b.board})
	defer changes.Close()
	unsent := &batch{deliveries: due}
	for start := time.Now(); len(unsent.deliveries) > 0 && time.Since(start) < roundTime; {
		// This node's commits are signalled before they are answered. Another node's may not be.
		if signalled(changes) || len(made) == 0 || b.core.Store.DB.Shared() {
			err := b.core.ReadBoard(ctx, b.board, func(tx *board.Tx) error {
				unsent.refresh(tx, b.hook)
				return nil
			})
			if err != nil || len(unsent.deliveries) == 0 {
				return made, err
			}
		}
		id, payload := unsent.take()
		result := outcome{Cancelled: true}
		if payload != nil {
			result = b.sender.send(ctx, unsent.hook, id, payload, b.core.Now())
		}
		if result.Problem != "" && ctx.Err() != nil {
			return made, ctx.Err()
		}
		made = append(made, attempt{id, result})
		if result.Problem != "" {
			break
		}
	}
	return made, nil
}

// record saves attempts even during shutdown, so that they are not repeated.
func (b *outbox) record(ctx context.Context, made []attempt, release bool) error {
	ctx = context.WithoutCancel(ctx)
	return b.core.WriteBackground(ctx, b.board, b.withHook(func(tx *board.Tx, h *Hook) {
		was, busy := h.state(), tx.Now-h.DeliveredAt < busyTime.Microseconds()
		h.recordAttempts(tx.DB, made, tx.Now)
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
