package inbox

import (
	"aboard/internal/board/hand"
	"aboard/internal/board/ledger"
)

// Peek is Open for a store that cannot be written to. The box reads the hand's new
// words where they are, each time, and serves only to list and count.
func Peek(board *ledger.Board, h *hand.Hand, threads bool) *Box {
	h.Waiting = hand.Recount
	return &Box{board: board, tx: board.Tx, hand: h, threads: threads, peeking: true}
}

// pending is the FROM and WHERE of a query for the words that the hand has not handled.
func (b *Box) pending() string {
	if !b.peeking {
		return fromPending
	}
	const uncollected = `SELECT w.seq, 0 AS state FROM words w WHERE w.actor = $2 AND w.void <> 1 AND `
	source := uncollected + `NOT w.handled AND NOT w.aim_only`
	if !b.hand.Fresh() {
		source = `SELECT seq, state FROM hand_words WHERE hand = $1 AND state < 2 UNION ALL ` + uncollected + `EXISTS (
			SELECT 1 FROM hands h WHERE h.id = $1 AND w.seq > h.word_seq AND (NOT w.aim_only OR w.aim LIKE '%,' || h.name || ',%'))`
	}
	return ` FROM (` + source + `) AS hw CROSS JOIN words w WHERE $1 <> '' AND w.actor = $2 AND w.seq = hw.seq `
}
