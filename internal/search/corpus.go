// Package search ranks a board's texts against a plain question.
//
// The index is an ordinary table, so both engines rank alike, and it trails
// the texts: a post writes nothing to it. A search reads what the index has and
// then the few texts past its mark, so it sees every text that has committed.
package search

import (
	"hash/fnv"

	"aboard/internal/db"
)

// Corpus is one board's messages, or its memories.
type Corpus struct {
	Board string
	// Name tells a board's corpora apart.
	Name string
	// Select gives Doc's columns for the texts of board $1. It ends in a WHERE clause.
	Select string
	// Talk marks a conversation, in which an answer need not repeat its question's words.
	Talk bool
}

// Transcript is a board's messages.
func Transcript(board string) Corpus {
	return Corpus{Board: board, Name: "messages", Talk: true,
		Select: `SELECT seq, n, channel, author, reply_to, body FROM messages WHERE board = $1 AND deleted_at = 0`}
}

// Doc is one text. Texts in one place whose N are close were written together.
type Doc struct {
	Seq, N        int64
	Place, Author string
	ReplyTo       int64
	Text          string
}

// Fields lists the destinations of Corpus.Select.
func (d *Doc) Fields() []any { return []any{&d.Seq, &d.N, &d.Place, &d.Author, &d.ReplyTo, &d.Text} }

func (c Corpus) key() int64 { return hash(c.Board + " " + c.Name) }

func (c Corpus) load(tx *db.Tx, seqs []int64) []*Doc {
	if len(seqs) == 0 {
		return nil
	}
	return db.All[Doc](tx, c.Select+` AND seq = ANY($2)`, c.Board, seqs)
}

func (c Corpus) after(tx *db.Tx, seq int64, limit int) []*Doc {
	return db.All[Doc](tx, c.Select+` AND seq > $2 ORDER BY seq LIMIT $3`, c.Board, seq, limit)
}

func (c Corpus) newest(tx *db.Tx, limit int) []*Doc {
	return db.All[Doc](tx, c.Select+` ORDER BY seq DESC LIMIT $2`, c.Board, limit)
}

// around finds the messages that may answer the given ones: the next two, the
// one before, and the first that cites each.
func (c Corpus) around(tx *db.Tx, seqs []int64) []int64 {
	var found []int64
	var near [4]int64
	tx.Each([]any{&near[0], &near[1], &near[2], &near[3]}, func() { found = append(found, near[:]...) }, `
		SELECT
			coalesce((SELECT seq FROM messages WHERE channel = m.channel AND seq > m.seq ORDER BY seq LIMIT 1), 0),
			coalesce((SELECT seq FROM messages WHERE channel = m.channel AND seq > m.seq ORDER BY seq LIMIT 1 OFFSET 1), 0),
			coalesce((SELECT seq FROM messages WHERE channel = m.channel AND seq < m.seq ORDER BY seq DESC LIMIT 1), 0),
			coalesce((SELECT seq FROM messages WHERE board = m.board AND reply_to = m.seq AND reply_to > 0 ORDER BY reply_to, seq LIMIT 1), 0)
		FROM messages m WHERE m.board = $1 AND m.seq = ANY($2)`, c.Board, seqs)
	return found
}

// hash is part of the stored index, and must not change.
func hash(s string) int64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	return int64(h.Sum64())
}

func shortHash(s string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(s))
	return h.Sum32()
}
