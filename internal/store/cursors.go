package store

import "aboard/internal/db"

// needsRecount in Cursors.waiting says that the count is out of date.
const needsRecount = -1

// Cursors is how much a hand has been told. Inbox keeps the unexported fields.
type Cursors struct {
	Mapped    bool  // it has had its map
	ToldSeq   int64 // over channels and steps
	ToldDMSeq int64 // over threads, which not every token may see

	wordSeq   int64 // the words up to here have been collected
	backlog   bool  // see Inbox
	untold    bool  // some of those may not have been shown
	waiting   int   // how many of those wait
	waitingDM int   // how many of that count are in threads
}

const cursorColumns = `mapped, told_seq, told_dm_seq, word_seq, untold, waiting, waiting_dm, backlog`

func (c *Cursors) fields() []any {
	return []any{&c.Mapped, &c.ToldSeq, &c.ToldDMSeq, &c.wordSeq, &c.untold, &c.waiting, &c.waitingDM, &c.backlog}
}

// Cursors returns a hand's cursors.
func (tx *Tx) Cursors(hand string) Cursors {
	return tx.store.cursors.get(tx, hand, func() Cursors {
		_, c := tx.loadHand(hand)
		return c
	})
}

// UpdateCursors changes a hand's cursors. They are written once, just before the commit.
func (tx *Tx) UpdateCursors(hand string, update func(*Cursors)) {
	old := tx.Cursors(hand)
	c := old
	update(&c)
	if c == old {
		return
	}
	if tx.row.cursors == nil {
		tx.row.cursors = map[string]Cursors{}
	}
	tx.row.cursors[hand] = c
	tx.store.cursors.set(tx, hand, c)
	tx.saveRow()
}

func (tx *Tx) flushCursors() {
	for hand, c := range tx.row.cursors {
		tx.DB.Exec(`UPDATE hands SET mapped = $2, told_seq = $3, told_dm_seq = $4, word_seq = $5, untold = $6,
			waiting = $7, waiting_dm = $8, backlog = $9 WHERE id = $1`,
			hand, c.Mapped, c.ToldSeq, c.ToldDMSeq, c.wordSeq, c.untold, c.waiting, c.waitingDM, c.backlog)
	}
	clear(tx.row.cursors)
}

// recountWhere has the hands that match count their waiting words again. set may add to its SET clause.
func (tx *Tx) recountWhere(set, where string, args ...any) {
	tx.flushCursors()
	for _, id := range db.Returning[string](tx.DB,
		`UPDATE hands SET waiting = -1`+set+` WHERE `+where+` RETURNING id`, args...) {
		tx.store.cursors.drop(tx, id)
	}
}
