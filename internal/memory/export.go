package memory

import (
	"aboard/internal/board/ledger"
	"aboard/internal/db"
)

// Following returns the memories whose latest saves came after a seq, in that order.
func Following(b *ledger.Board, seq int64, limit int) []*Memory {
	return db.All[Memory](b.Tx, selectAll+`WHERE board = $1 AND seq > $2 ORDER BY seq LIMIT $3`, b.ID, seq, limit)
}
