package memory

import (
	"context"
	"iter"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/stream"
)

// sizeSQL is the bytes of text in a row of memories.
const sizeSQL = `octet_length(text) + octet_length(tags)`

// sized is a row's key and the bytes of its text.
type sized struct {
	key  int64
	size int
}

// Fields lists the columns' destinations.
func (s *sized) Fields() []any { return []any{&s.key, &s.size} }

// split divides keys into parts that are small enough to load at once. There is always a first part.
// The query gives each key and its size.
func split(tx *board.Tx, keys []int64, query string) (first []int64, rest [][]int64) {
	sizeOf := map[int64]int{}
	for _, row := range db.All[sized](tx.DB, query, tx.BoardID, keys) {
		sizeOf[row.key] = row.size
	}
	sizes := make([]int, len(keys))
	for i, key := range keys {
		sizes[i] = sizeOf[key]
	}
	first = keys[:stream.Fit(sizes)]
	for from := len(first); from < len(keys); {
		to := from + stream.Fit(sizes[from:])
		rest, from = append(rest, keys[from:to]), to
	}
	return first, rest
}

// loadParts loads each part when it is asked for, in a transaction of its own. It returns nil if there are none.
func loadParts[K, T any](
	ctx context.Context, core *board.Core, c board.Caller, parts [][]K, load func(*board.Op, []K) []T,
) iter.Seq2[[]T, error] {
	if len(parts) == 0 {
		return nil
	}
	return func(yield func([]T, error) bool) {
		for _, keys := range parts {
			var items []T
			err := core.View(ctx, c, board.Readers, func(op *board.Op) error {
				items = load(op, keys)
				return nil
			})
			if !yield(items, err) || err != nil {
				return
			}
		}
	}
}
