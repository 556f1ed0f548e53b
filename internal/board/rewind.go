package board

import (
	"context"
	"sync"

	"aboard/internal/board/event"
	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// A board is rewound when it is restored from a backup, or when PostgreSQL fails over to a replica
// that lagged. Clients still hold seqs from the history that was lost, and would skip any that
// were given out again. So a rewound board leaves a gap, and says so with a reset event.

// highWater is the greatest seq that this node has known each board to commit.
type highWater struct {
	mu   sync.RWMutex
	seqs map[string]int64
}

func (w *highWater) get(board string) int64 {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.seqs[board]
}

func (w *highWater) raise(board string, seq int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seqs == nil {
		w.seqs = map[string]int64{}
	}
	w.seqs[board] = max(w.seqs[board], seq)
}

// reset takes a rewound board past a seq that it once had.
func (s *scene) reset(known int64) {
	s.board.Skip(known, s.now)
	s.emit(event.Event{Kind: wire.EventReset})
	s.tx.AfterCommit(func() {
		s.core.options.Log.Warn("a board was put back to an earlier state, and goes on from a new seq", "board", s.board.ID)
	})
}

// resetRestored resets every board of a store that has just been imported.
func (core *Core) resetRestored(ctx context.Context) error {
	var stamp int64
	var boards []string
	err := core.store.Read(ctx, func(tx *db.Tx) error {
		if stamp = tx.PendingChore(db.Restored); stamp != 0 {
			boards = ledger.IDs(tx)
		}
		return nil
	})
	if err != nil || stamp == 0 {
		return err
	}
	for _, id := range boards {
		err := core.store.WriteBackground(ctx, id, func(tx *db.Tx) error {
			return core.stage(tx, id, func(s *scene) error {
				s.reset(0)
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return core.store.Write(ctx, db.NoBoard, func(tx *db.Tx) error {
		tx.FinishChore(db.Restored, stamp)
		return nil
	})
}

// warnIfPastEnd checks a seq that the caller resumes from. One that the board
// has not given out is from another history of it, and would skip real messages.
func (o *op) warnIfPastEnd(after int64) bool {
	if after > o.board.Seq {
		o.warn(wire.WarnPastEnd, "after is %d, but this board has only reached %d. "+
			"It may have lost its latest writes, so forget that position.", after, o.start)
	}
	return after > o.board.Seq
}
