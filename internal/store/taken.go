package store

import "aboard/internal/db"

// A hold ends unseen when its status expires, but a task must be opened again by a write.
// So a board's row says when the first status with a task can expire.

// Taken is a task in a hand's status.
type Taken struct {
	Seq    int64 `json:"seq"`
	Direct bool  `json:"direct,omitempty"` // it is in a thread, so the status must not name it
}

// TaskSeqs returns the seqs of the hand's tasks.
func (h *Hand) TaskSeqs() (seqs []int64) {
	for _, t := range h.Tasks {
		seqs = append(seqs, t.Seq)
	}
	return seqs
}

// PublicTasks returns the seqs of the hand's tasks that everyone may know of.
func (h *Hand) PublicTasks() (seqs []int64) {
	for _, t := range h.Tasks {
		if !t.Direct {
			seqs = append(seqs, t.Seq)
		}
	}
	return seqs
}

func (tx *Tx) noteExpiry(h *Hand) {
	if r := tx.row; len(h.Tasks) > 0 && (r.dueAt == 0 || h.ExpiresAt < r.dueAt) {
		tx.saveRow()
		r.dueAt = h.ExpiresAt
	}
}

// Overdue reports whether a status with a task may have expired.
func (tx *Tx) Overdue() bool {
	return tx.row.dueAt != 0 && (tx.row.dueAt <= tx.Now || tx.row.dueAt > latestExpiry(tx.Now))
}

// ListOverdueBoards returns the boards on which that is so.
func (g *GlobalTx) ListOverdueBoards() []string {
	return db.Values[string](g.DB, `SELECT id FROM boards WHERE due_at > 0 AND due_at <= $1`, g.Now)
}

// TakeOverdue returns the ids of the hands whose status has expired with a task. The caller must end those statuses.
func (tx *Tx) TakeOverdue() (expired []string) {
	tx.saveRow()
	tx.row.dueAt = 0
	for _, h := range db.All[Hand](tx.DB,
		selectHands+`WHERE h.board = $1 AND h.expires_at > 0 AND h.tasks <> '' ORDER BY h.expires_at`, tx.BoardID) {
		if h.Working(tx.Now) {
			tx.noteExpiry(h)
		} else {
			expired = append(expired, h.ID)
		}
	}
	return expired
}
