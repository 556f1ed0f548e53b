package memory

import (
	"sort"

	"aboard/internal/board/ledger"
	"aboard/internal/board/message"
	"aboard/internal/db"
)

// Feed is the messages of one channel and the board-wide memories as one log,
// in the order in which they were first written.
type Feed struct {
	Board *ledger.Board
	// Channel is "" to leave the messages out.
	Channel  string
	Memories bool
}

// Item is one of the two.
type Item struct {
	Seq       int64
	CreatedAt int64
	Message   *message.Message
	Memory    *Memory
}

const (
	feedMessages = `SELECT seq FROM messages WHERE channel = $1 AND deleted_at = 0`
	feedMemories = `SELECT first_seq AS seq FROM memories WHERE place = $2 AND forgotten_at = 0`
)

func (f Feed) place() string {
	if f.Memories {
		return f.Board.ID
	}
	return ""
}

// Total counts the items.
func (f Feed) Total() int64 {
	tx := f.Board.Tx
	deleted := db.Value[int64](tx, `SELECT count(*) FROM messages WHERE channel = $1 AND deleted_at > 0`, f.Channel)
	return message.Length(tx, f.Channel, f.Board.Seq) - deleted + int64(Count(tx, []string{f.place()}, Kinds))
}

// Page returns items, newest first.
func (f Feed) Page(limit int, offset int64) []Item {
	return f.load(db.Values[int64](f.Board.Tx, feedMessages+` UNION ALL `+feedMemories+` ORDER BY 1 DESC LIMIT $3 OFFSET $4`,
		f.Channel, f.place(), limit, offset))
}

// After returns the first items past a seq.
func (f Feed) After(seq int64, limit int) []Item {
	return f.load(db.Values[int64](f.Board.Tx, feedMessages+` AND seq > $3 UNION ALL `+feedMemories+` AND first_seq > $3 ORDER BY 1 LIMIT $4`,
		f.Channel, f.place(), seq, limit))
}

// SeqAt returns the seq after which come just the items created after a time.
// Times grow with seqs, so it needs no index of its own.
func (f Feed) SeqAt(micros int64) int64 {
	return int64(sort.Search(int(f.Board.Seq), func(seq int) bool {
		next := f.After(int64(seq), 1)
		return len(next) == 0 || next[0].CreatedAt > micros
	}))
}

func (f Feed) load(seqs []int64) []Item {
	if len(seqs) == 0 {
		return nil
	}
	found := map[int64]Item{}
	for _, m := range message.Among(f.Board, seqs) {
		found[m.Seq] = Item{Seq: m.Seq, CreatedAt: m.CreatedAt, Message: m}
	}
	if len(found) < len(seqs) {
		for _, m := range db.All[Memory](f.Board.Tx, selectAll+`WHERE place = $1 AND forgotten_at = 0 AND first_seq = ANY($2)`, f.Board.ID, seqs) {
			found[m.FirstSeq] = Item{Seq: m.FirstSeq, CreatedAt: m.CreatedAt, Memory: m}
		}
	}
	items := make([]Item, len(seqs))
	for i, seq := range seqs {
		items[i] = found[seq]
	}
	return items
}
