package memory

import (
	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// Get returns the board's memory with this id, or nil.
func Get(b *ledger.Board, id string) *Memory {
	var m Memory
	var board string
	if !b.Tx.Row(append(m.Fields(), &board), `SELECT `+columns+`, board FROM memories WHERE id = $1`, id) || board != b.ID {
		return nil
	}
	return &m
}

// Among returns the memories whose latest saves have these seqs, in no order.
func Among(b *ledger.Board, seqs []int64) []*Memory {
	if len(seqs) == 0 {
		return nil
	}
	return db.All[Memory](b.Tx, selectAll+`WHERE board = $1 AND seq = ANY($2)`, b.ID, seqs)
}

// Like returns what a place has for the same fact, or under the same title, or nil.
func Like(tx *db.Tx, m *Memory) *Memory {
	// A redaction can make two alike.
	return db.One[Memory](tx, selectAll+`WHERE place = $1 AND address = $2 AND address <> '' ORDER BY seq DESC LIMIT 1`, m.Place.ID, m.address())
}

// Titled returns the seqs of the pages with this title in any of the places, newest first.
func Titled(tx *db.Tx, places []string, title string) []int64 {
	page := Memory{Kind: wire.KindPage, Title: title}
	return db.Values[int64](tx, `SELECT seq FROM memories WHERE place = ANY($1) AND address = $2 AND address <> '' ORDER BY seq DESC`,
		places, page.address())
}

// Newest returns the seqs of the latest saves of these kinds in these places.
func Newest(tx *db.Tx, places, kinds []string, limit int) []int64 {
	return db.Values[int64](tx, `SELECT seq FROM memories WHERE place = ANY($1) AND kind = ANY($2) AND forgotten_at = 0
		ORDER BY seq DESC LIMIT $3`, places, kinds, limit)
}

// Count counts the memories of these kinds in these places.
func Count(tx *db.Tx, places, kinds []string) int {
	return db.Value[int](tx, `SELECT count(*) FROM memories WHERE place = ANY($1) AND kind = ANY($2) AND forgotten_at = 0`, places, kinds)
}

// Shelves returns the shelf of every agent that the board has had.
func Shelves(b *ledger.Board) []Place {
	agents := ledger.Cached(b, "shelves", "", func() []string {
		return db.Values[string](b.Tx, `SELECT id FROM actors WHERE board = $1 AND person = ''`, b.ID)
	})
	shelves := make([]Place, len(agents))
	for i, id := range agents {
		shelves[i] = Place{wire.ScopeShelf, id}
	}
	return shelves
}
