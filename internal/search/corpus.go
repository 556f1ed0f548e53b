package search

import (
	"hash/fnv"

	"aboard/internal/db"
	"aboard/internal/store"
)

// Corpus is one board's messages, or its memories.
type Corpus struct {
	Board string
	// Name tells a board's corpora apart.
	Name string
	// Select gives document's columns for the texts of board $1. It ends in a WHERE clause.
	Select string
	// Talk marks a conversation, in which an answer need not repeat the words of its question.
	Talk bool
}

// Transcript is a board's messages.
func Transcript(board string) Corpus {
	return Corpus{Board: board, Name: "messages", Talk: true, Select: store.MessageTextsSQL}
}

// document is one text. Texts in one place whose N are close were written together.
type document struct {
	Seq, N        int64
	Place, Author string
	ReplyTo       int64
	Text          string
}

// Fields lists the destinations of Corpus.Select.
func (d *document) Fields() []any {
	return []any{&d.Seq, &d.N, &d.Place, &d.Author, &d.ReplyTo, &d.Text}
}

func (c Corpus) key() int64 { return hash(c.Board + " " + c.Name) }

func (c Corpus) load(tx *db.Tx, seqs []int64) []*document {
	if len(seqs) == 0 {
		return nil
	}
	return db.All[document](tx, c.Select+` AND seq = ANY($2)`, c.Board, seqs)
}

func (c Corpus) after(tx *db.Tx, seq int64, limit int) []*document {
	return db.All[document](tx, c.Select+` AND seq > $2 ORDER BY seq LIMIT $3`, c.Board, seq, limit)
}

func (c Corpus) newest(tx *db.Tx, limit int) []*document {
	return db.All[document](tx, c.Select+` ORDER BY seq DESC LIMIT $2`, c.Board, limit)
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
