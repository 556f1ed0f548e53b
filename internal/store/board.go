package store

import (
	"strconv"
	"time"

	"aboard/internal/db"
	"aboard/internal/pubsub"
)

// MaxSkew is how far the clocks of two nodes may differ. A stored time that is
// further ahead of now came from a clock that was wrong, and is ignored.
const MaxSkew = 5 * time.Minute

// Tx is one operation's part of a transaction, on one board.
type Tx struct {
	*GlobalTx
	BoardID string
	// StartSeq is the board's seq before this operation.
	StartSeq int64

	row *boardRow
}

// boardRow is a board's own row. The operations of a commit group share it,
// so it is read once and written once for all of them.
type boardRow struct {
	name     string
	seq      int64 // the last one given out
	stepSeq  int64 // the last change of any status or task
	groupSeq int64 // the last message to a group
	lastAt   int64 // the time of the newest entry
	dueAt    int64 // no status with a task expires before this; 0 if there is none
	pausedBy string
	pausedAt int64

	foundSeq int64 // as the transaction found it
	rewound  bool  // see rewind.go
	cache    cacheChanges

	// These are written just before the commit.
	cursors   map[string]Cursors   // by hand
	unhandled map[string]wordCount // by actor; what to add
}

type boardKey string

// Board opens a board within the transaction, or returns nil if there is none.
// To change the board, the transaction must hold its lock or have just created it.
func (g *GlobalTx) Board(id string) *Tx {
	tx := &Tx{GlobalTx: g, BoardID: id}
	known := g.store.highSeq(id) // Before the query, so that the row is no older than this.
	tx.row = db.Local(g.DB, boardKey(id), func() *boardRow {
		r := &boardRow{}
		found := &r.cache.found
		if !g.DB.Row([]any{
			&r.name, &r.seq, &r.stepSeq, &r.groupSeq, &r.lastAt, &r.dueAt, &r.pausedBy, &r.pausedAt,
			&found.roster, &found.write, (*string)(&r.cache.log),
		}, `SELECT name, seq, step_seq, group_seq, last_at, due_at, paused_by, paused_at, stamp, turn, changes
			FROM boards WHERE id = $1`, id) {
			return nil
		}
		r.foundSeq = r.seq
		r.rewound = r.seq < known
		g.store.observe(id, r, g.DB.Writing())
		return r
	})
	if tx.row == nil {
		return nil
	}
	if tx.row.rewound && g.DB.Writing() {
		tx.reset(known)
	}
	tx.StartSeq = tx.row.seq
	return tx
}

// CreateBoard makes an empty board.
func (g *GlobalTx) CreateBoard(id, name string) *Tx {
	g.DB.Exec(`INSERT INTO boards (id, name, seq, step_seq, paused_by, paused_at, last_at, stamp, turn, created_at)
		VALUES ($1, $2, 0, 0, '', 0, 0, $3, 0, $4)`, id, name, db.RandomVersion(), g.Now)
	return g.Board(id)
}

// ListBoardIDs lists every board.
func (g *GlobalTx) ListBoardIDs() []string {
	return db.Values[string](g.DB, `SELECT id FROM boards ORDER BY id`)
}

// NameOfBoard returns the name of any board.
func (g *GlobalTx) NameOfBoard(id string) string {
	return db.Value[string](g.DB, `SELECT name FROM boards WHERE id = $1`, id)
}

// BoardName returns the board's name.
func (tx *Tx) BoardName() string { return tx.row.name }

// Seq returns the last seq that the board gave out.
func (tx *Tx) Seq() int64 { return tx.row.seq }

// NextSeq gives out a seq. A board has one writer at a time, so seqs grow in commit order.
func (tx *Tx) NextSeq() int64 {
	tx.saveRow()
	tx.row.seq++
	return tx.row.seq
}

// StepSeq returns the seq of the latest step, which is news that a hand may be told.
func (tx *Tx) StepSeq() int64 { return tx.row.stepSeq }

// MarkStep records that the last seq given out is a step's.
func (tx *Tx) MarkStep() { tx.row.stepSeq = tx.row.seq }

// NextTime gives out the time of a new entry: now, or just after the last entry if that is
// a little later. So times order entries as seqs do, although nodes' clocks differ.
func (tx *Tx) NextTime() int64 {
	tx.saveRow()
	if r := tx.row; r.lastAt < tx.Now || r.lastAt > tx.Now+MaxSkew.Microseconds() {
		r.lastAt = tx.Now
	} else {
		r.lastAt++
	}
	return tx.row.lastAt
}

// PausedBy returns the actor that paused the board and when, or "" if it is not paused.
func (tx *Tx) PausedBy() (actor string, at int64) { return tx.row.pausedBy, tx.row.pausedAt }

// Pause records that an actor paused the board.
func (tx *Tx) Pause(actor string) {
	tx.saveRow()
	tx.row.pausedBy, tx.row.pausedAt = actor, tx.Now
}

// Resume ends a pause.
func (tx *Tx) Resume() {
	tx.saveRow()
	tx.row.pausedBy, tx.row.pausedAt = "", 0
}

// Publish sends a signal about this board when the transaction commits.
func (tx *Tx) Publish(kind pubsub.Kind, actor, subject string) {
	pubsub.Publish(tx.DB, pubsub.Signal{Kind: kind, Board: tx.BoardID, Actor: actor, Subject: subject})
}

// saveRow has the board's row written just before the commit, with new cache versions.
func (tx *Tx) saveRow() {
	r := tx.row
	tx.DB.BeforeCommit(boardKey(tx.BoardID), func() {
		tx.flushCursors()
		tx.flushUnhandled()
		next := tx.advanceVersions()
		tx.DB.Exec(`UPDATE boards SET seq = $2, step_seq = $3, last_at = $4, paused_by = $5, paused_at = $6,
			stamp = $7, turn = $8, group_seq = $9, changes = $10, due_at = $11 WHERE id = $1`,
			tx.BoardID, r.seq, r.stepSeq, r.lastAt, r.pausedBy, r.pausedAt, next.roster, next.write,
			r.groupSeq, string(tx.nextChangeLog()), r.dueAt)
		if r.seq != r.foundSeq {
			tx.Publish(pubsub.BoardChanged, "", strconv.FormatInt(r.seq, 10))
		}
	})
}
