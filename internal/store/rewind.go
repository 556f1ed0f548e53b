package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"aboard/internal/db"
	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

// A board is rewound when it is restored from a backup, or when PostgreSQL fails over to a replica
// that lagged. Clients still hold seqs from the history that was lost, and would skip any that
// were given out again. So a rewound board leaves a gap in its seqs, and says so with a reset event.

var errRewound = errors.New("the board is behind a seq that it once had")

// The gap: this many seqs, and more for each second in which the board may have been in use.
const (
	minGap       = 100_000
	gapPerSecond = 5000
)

// highSeq is the greatest seq that this node has known a board to commit.
func (s *Store) highSeq(boardID string) int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if at := s.boards[boardID]; at != nil {
		return at.highSeq
	}
	return 0
}

func (s *Store) noteHighSeq(changed pubsub.Signal) {
	seq, _ := strconv.ParseInt(changed.Subject, 10, 64) // This package wrote it.
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.versionsOf(changed.Board)
	at.highSeq = max(at.highSeq, seq)
}

// reset moves the board past a seq that it is known to have had, and past all that it may have
// given out since. The gap grows with time faster than a board can use seqs, so a second restore
// of the same backup lands beyond the first one's too.
func (tx *Tx) reset(known int64) {
	r := tx.row
	last := max(r.lastAt, db.Value[int64](tx.DB, `SELECT created_at FROM boards WHERE id = $1`, tx.BoardID))
	r.seq = max(r.seq, known) + minGap + max(0, tx.Now-last)/(time.Second.Microseconds()/gapPerSecond)
	r.rewound = false
	tx.AddEvent(Event{Kind: wire.EventReset})
	tx.DB.AfterCommit(func() {
		tx.store.log.Warn("a board was put back to an earlier state, and goes on from a new seq", "board", tx.BoardID)
	})
}

// ResetRestored resets every board, if the data has just come from a backup or an export.
func (s *Store) ResetRestored(ctx context.Context) error {
	var chore int64
	var boards []string
	err := s.ReadGlobal(ctx, func(g *GlobalTx) error {
		chore = g.DB.PendingChore(db.Restored)
		if chore != 0 {
			boards = g.ListBoardIDs()
		}
		return nil
	})
	if err != nil || chore == 0 {
		return err
	}
	for _, id := range boards {
		err := s.WriteBackground(ctx, id, func(tx *Tx) error {
			tx.reset(0)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return s.DB.Write(ctx, db.NoBoard, func(tx *db.Tx) error {
		tx.FinishChore(db.Restored, chore)
		return nil
	})
}
