package search

import (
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

// each reads texts one at a time. fn must not keep the document or use tx.
func (c Corpus) each(tx *db.Tx, fn func(*document), condition string, args ...any) {
	var doc document
	tx.Each(doc.Fields(), func() { fn(&doc) }, c.Select+` AND `+condition, append([]any{c.Board}, args...)...)
}

// eachOf reads the texts at these seqs, in no order.
func (c Corpus) eachOf(tx *db.Tx, seqs []int64, fn func(*document)) {
	if len(seqs) > 0 {
		c.each(tx, fn, `seq = ANY($2)`, seqs)
	}
}

// eachCiting reads the texts that cite those at these seqs, in no order.
func (c Corpus) eachCiting(tx *db.Tx, seqs []int64, fn func(*document)) {
	if len(seqs) > 0 {
		c.each(tx, fn, `reply_to = ANY($2) AND reply_to > 0`, seqs)
	}
}

func (c Corpus) eachAfter(tx *db.Tx, seq int64, limit int, fn func(*document)) {
	c.each(tx, fn, `seq > $2 ORDER BY seq LIMIT $3`, seq, limit)
}

func (c Corpus) eachBefore(tx *db.Tx, seq int64, limit int, fn func(*document)) {
	c.each(tx, fn, `seq < $2 ORDER BY seq DESC LIMIT $3`, seq, limit)
}

// A search loads as many texts as it needs, and then twice as many each time that those were not enough.
const maxLoad = 1024

func firstLoad(count int) int { return min(count, maxLoad) }
func nextLoad(size int) int   { return min(2*size, maxLoad) }
