package stream

import (
	"aboard/internal/board"
	"aboard/internal/db"
)

// partBytes bounds the text that is loaded at once for one client, which may then be slow to read it.
const partBytes = 256 << 10

// MessageSizeSQL is the bytes of text in a row of messages.
const MessageSizeSQL = `octet_length(body) + octet_length(metadata) + octet_length(tags)`

// Fit returns how many of the first texts with these sizes make one part. It is at least one, if there are any.
func Fit(sizes []int) int {
	total := 0
	for i, size := range sizes {
		total += size
		if total > partBytes {
			return max(i, 1)
		}
	}
	return len(sizes)
}

// Limit lowers the limit of a query, if its rows of these sizes would not fit in one part.
func Limit(limit int, sizes []int) int {
	if fit := Fit(sizes); fit < len(sizes) {
		return fit
	}
	return limit
}

// MessageLimit is Limit for the board's messages after a seq.
func MessageLimit(tx *board.Tx, after int64, limit int) int {
	return Limit(limit, db.Values[int](tx.DB,
		`SELECT `+MessageSizeSQL+` FROM messages WHERE board = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
		tx.BoardID, after, limit))
}
