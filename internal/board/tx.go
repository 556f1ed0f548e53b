package board

import (
	"context"
	"errors"

	"aboard/internal/presence"
	"aboard/internal/pubsub"
	"aboard/internal/store"
)

// Tx holds the transaction, board, time and viewer of one operation. With no caller its viewer sees nothing.
type Tx struct {
	*store.Tx
	Core   *Core
	Viewer store.Viewer

	online *presence.Online
	// callerHand is the id of the caller's hand. unsavedHand is that hand while it has changes to be saved.
	callerHand  string
	unsavedHand *store.Hand
}

// With returns the kernel's Tx for a board that was opened in a global transaction.
func (core *Core) With(tx *store.Tx) *Tx { return &Tx{Tx: tx, Core: core} }

// runner is one of the store's ways to run a transaction on a board.
type runner func(context.Context, string, func(*store.Tx) error) error

var errOverdue = errors.New("expired statuses have to be ended first")

// withBoard runs fn on a board where no task is still in a status that has expired.
func (core *Core) withBoard(ctx context.Context, run runner, boardID string, fn func(*Tx) error) error {
	err := run(ctx, boardID, func(stored *store.Tx) error {
		tx := core.With(stored)
		if tx.Overdue() && !tx.DB.Writing() {
			return errOverdue
		}
		tx.endOverdue()
		return fn(tx)
	})
	if errors.Is(err, errOverdue) {
		// If that fails, as on a full disk, the read shows those tasks as taken for a little longer.
		_ = core.WriteBackground(ctx, boardID, func(*Tx) error { return nil })
		err = run(ctx, boardID, func(tx *store.Tx) error { return fn(core.With(tx)) })
	}
	if errors.Is(err, store.ErrNoBoard) {
		return ErrUnauthorized()
	}
	return err
}

// ReadBoard runs fn once, on a snapshot of a board, with no caller.
func (core *Core) ReadBoard(ctx context.Context, boardID string, fn func(*Tx) error) error {
	return core.withBoard(ctx, core.Store.Read, boardID, fn)
}

// WriteBoard runs fn in the writer, with no caller.
func (core *Core) WriteBoard(ctx context.Context, boardID string, fn func(*Tx) error) error {
	return core.withBoard(ctx, core.Store.Write, boardID, fn)
}

// WriteBackground is WriteBoard for work that no request waits for.
func (core *Core) WriteBackground(ctx context.Context, boardID string, fn func(*Tx) error) error {
	return core.withBoard(ctx, core.Store.WriteBackground, boardID, fn)
}

// Online returns who is connected to the board.
func (tx *Tx) Online() *presence.Online {
	if tx.online == nil {
		tx.online = tx.Core.Presence.Online(tx.Tx)
	}
	return tx.online
}

// Edited tells people's pages of a change that has no event of its own.
func (tx *Tx) Edited() { tx.Publish(pubsub.Edited, "", "") }

// Sees reports whether the viewer may read the channel with this id.
func (tx *Tx) Sees(channel string) bool { return tx.Viewer.Sees(tx.Channel(channel)) }
