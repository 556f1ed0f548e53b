// Package ledger is a board's own row: the counter that orders everything on
// it, whether it is paused, and the marks that let nodes cache the rest.
package ledger

import (
	"time"

	"aboard/internal/db"
)

// Board is one board inside one transaction. The operations of a commit group
// share it, so its row is read once and written once for all of them.
type Board struct {
	Tx *db.Tx

	ID       string
	Name     string
	Seq      int64 // the last one given out
	StepSeq  int64 // the last change of any status
	PausedBy string
	PausedAt int64

	lastAt int64
	stamp  int64

	turn    int64         // as the transaction found it
	notes   map[entry]any // for the desk, once the transaction has committed
	cleared bool
}

type key string

// Get returns a board, or nil if there is none.
func Get(tx *db.Tx, id string) *Board {
	return db.Local(tx, key(id), func() *Board {
		b := &Board{Tx: tx, ID: id}
		if !tx.Row([]any{&b.Name, &b.Seq, &b.StepSeq, &b.PausedBy, &b.PausedAt, &b.lastAt, &b.stamp, &b.turn},
			`SELECT name, seq, step_seq, paused_by, paused_at, last_at, stamp, turn FROM boards WHERE id = $1`, id) {
			return nil
		}
		return b
	})
}

// Create makes an empty board.
func Create(tx *db.Tx, id, name string, now int64) *Board {
	tx.Exec(`INSERT INTO boards (id, name, seq, step_seq, paused_by, paused_at, last_at, stamp, turn, created_at)
		VALUES ($1, $2, 0, 0, '', 0, 0, $3, 0, $4)`, id, name, db.RandomVersion(), now)
	return Get(tx, id)
}

// IDs lists every board.
func IDs(tx *db.Tx) []string { return db.Values[string](tx, `SELECT id FROM boards ORDER BY id`) }

func (b *Board) save() {
	b.Tx.BeforeCommit(key(b.ID), func() {
		b.Tx.Exec(`UPDATE boards SET seq = $2, step_seq = $3, paused_by = $4, paused_at = $5, last_at = $6, stamp = $7, turn = $8 WHERE id = $1`,
			b.ID, b.Seq, b.StepSeq, b.PausedBy, b.PausedAt, b.lastAt, b.stamp, b.advance())
	})
}

// Next gives out a seq. Writers of a board take turns, so seqs grow in commit order.
func (b *Board) Next() int64 {
	b.save()
	b.Seq++
	return b.Seq
}

// The gap that Skip leaves: this many seqs, and more for each second in which the board may have been in use.
const (
	skipAtLeast   = 100_000
	skipPerSecond = 5000
)

// Skip moves a board that was put back to an earlier state past every seq that it may have
// given out since, and past one that it is known to have. The gap grows with time faster than a
// board can use seqs, so a second restore of the same backup lands beyond the first one's too.
func (b *Board) Skip(known, now int64) {
	b.save()
	last := max(b.lastAt, db.Value[int64](b.Tx, `SELECT created_at FROM boards WHERE id = $1`, b.ID))
	b.Seq = max(b.Seq, known) + skipAtLeast + max(0, now-last)/(time.Second.Microseconds()/skipPerSecond)
}

// Step gives out a seq for a change of status.
func (b *Board) Step() int64 {
	b.StepSeq = b.Next()
	return b.StepSeq
}

// MaxSkew is how far the clocks of two nodes may differ. A stored time that is
// further ahead of now came from a clock that was wrong, and counts for nothing.
const MaxSkew = 5 * time.Minute

// Tick gives out the time of a new entry: now, or just after the last entry
// if that is a little later. So times order entries as seqs do, although nodes' clocks differ.
func (b *Board) Tick(now int64) int64 {
	b.save()
	if b.lastAt < now || b.lastAt > now+MaxSkew.Microseconds() {
		b.lastAt = now
	} else {
		b.lastAt++
	}
	return b.lastAt
}

// Pause records who paused the board. With no actor it resumes.
func (b *Board) Pause(actor string, at int64) {
	b.save()
	b.PausedBy, b.PausedAt = actor, at
}

// Setting returns a value that belongs to the whole installation, or "".
func Setting(tx *db.Tx, name string) string {
	return db.Value[string](tx, `SELECT value FROM settings WHERE name = $1`, name)
}

// Set changes such a value.
func Set(tx *db.Tx, name, value string) {
	tx.Exec(`INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`, name, value)
}

// NameOf returns the name of a board other than the one at hand.
func NameOf(tx *db.Tx, id string) string {
	return db.Value[string](tx, `SELECT name FROM boards WHERE id = $1`, id)
}
