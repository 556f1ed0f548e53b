// Package message keeps what was said: messages, the flags on them, and the
// records that stop a retried post from landing twice.
package message

import (
	"slices"
	"strings"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
)

// Who wrote a message in its author's name.
const (
	ViaSystem  = "system"
	ViaWebhook = "webhook"
)

// Message is one post.
type Message struct {
	Seq       int64
	ID        string
	Channel   string
	N         int64 // its place in the channel, from 1
	Author    string
	Hand      string
	HandName  string
	Via       string
	Source    string
	Tags      db.List[string]
	ReplyTo   int64 // the first message of its chain of replies
	Answers   int64 // the message that it cites
	Answer    int64 // the message that closed its flag, or a person's first reply to its author
	Flagged   bool  // it raised a flag, which may have closed since
	CreatedAt int64
	DeletedAt int64
	Body      string
	Metadata  string
}

// Columns are what Fields scans, from a table called m.
const Columns = `m.seq, m.id, m.channel, m.n, m.author, m.hand, m.hand_name, m.via, m.source, m.tags,
	m.reply_to, m.answers, m.answer, m.flagged, m.created_at, m.deleted_at, m.body, m.metadata`

const selectAll = `SELECT ` + Columns + ` FROM messages m `

// Fields lists the columns' destinations.
func (m *Message) Fields() []any {
	return []any{
		&m.Seq, &m.ID, &m.Channel, &m.N, &m.Author, &m.Hand, &m.HandName, &m.Via, &m.Source, &m.Tags,
		&m.ReplyTo, &m.Answers, &m.Answer, &m.Flagged, &m.CreatedAt, &m.DeletedAt, &m.Body, &m.Metadata,
	}
}

// Cited returns the seqs of the message that it cites and of the first of their chain, if it is a reply.
func (m *Message) Cited() []int64 {
	if m.Answers == 0 {
		return nil
	}
	return []int64{m.Answers, m.ReplyTo}
}

// AnswerIfAsked is Answer for a question, which is a message that raised a flag or offers options, and 0 for any other.
func (m *Message) AnswerIfAsked() int64 {
	if m.Answer != 0 && (m.Flagged || strings.Contains(m.Metadata, `"options":`)) {
		return m.Answer
	}
	return 0
}

// Deleted reports whether the message has lost its text.
func (m *Message) Deleted() bool { return m.DeletedAt != 0 }

// Append gives a message its seq, time and place, and stores it. It is quiet
// if its own hand's cursor, or a person's read mark, will not move past it.
func Append(b *ledger.Board, m *Message, quiet bool, now int64) {
	before := endOf(b, m.Channel)
	m.N, m.Seq, m.CreatedAt = before.n+1, b.Next(), b.Tick(now)
	b.Keep(keptEnd, m.Channel, end{seq: m.Seq, n: m.N, previous: before.seq})
	b.Tx.Exec(`INSERT INTO messages (board, seq, id, channel, n, author, hand, hand_name, via, source, tags,
			reply_to, flagged, quiet, created_at, deleted_at, body, metadata, answers)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, 0, $16, $17, $18)`,
		b.ID, m.Seq, m.ID, m.Channel, m.N, m.Author, m.Hand, m.HandName, m.Via, m.Source, m.Tags.String(),
		m.ReplyTo, m.Flagged, quiet, m.CreatedAt, m.Body, m.Metadata, m.Answers)
}

// SetAnswer records which message answered another.
func SetAnswer(b *ledger.Board, seq, answer int64) {
	b.Tx.Exec(`UPDATE messages SET answer = $3 WHERE board = $1 AND seq = $2`, b.ID, seq, answer)
}

// end is a channel's newest message.
type end struct {
	seq, n   int64
	previous int64 // no other message is newer than this
}

const keptEnd = "end"

func endOf(b *ledger.Board, channel string) end {
	return ledger.Kept(b, keptEnd, channel, func() (e end) {
		b.Tx.Row([]any{&e.seq, &e.n}, `SELECT seq, n FROM messages WHERE channel = $1 ORDER BY seq DESC LIMIT 1`, channel)
		e.previous = e.seq
		return e
	})
}

// LearnEnd spares Newest a query, for a caller that has just read a channel's newest message.
func LearnEnd(b *ledger.Board, channel string, seq, n int64) {
	b.Learn(keptEnd, channel, end{seq: seq, n: n, previous: seq})
}

// Newest returns a seq, at most upTo, after which a channel has no message up to there.
func Newest(b *ledger.Board, channel string, upTo int64) int64 {
	e := endOf(b, channel)
	if e.seq <= upTo {
		return e.seq
	}
	return min(e.previous, upTo)
}

// Erase takes a message's text away and leaves its row.
func Erase(b *ledger.Board, m *Message, now int64) {
	m.Body, m.Metadata, m.Source, m.Tags, m.DeletedAt = "", "", "", nil, now
	b.Tx.Exec(`UPDATE messages SET body = '', metadata = '', source = '', tags = '', deleted_at = $3 WHERE board = $1 AND seq = $2`,
		b.ID, m.Seq, now)
}

// Length counts a channel's messages up to a seq, deleted ones included.
func Length(tx *db.Tx, channel string, upTo int64) int64 {
	return db.Value[int64](tx, `SELECT n FROM messages WHERE channel = $1 AND seq <= $2 ORDER BY seq DESC LIMIT 1`, channel, upTo)
}

// Get returns the message with this seq, or nil.
func Get(b *ledger.Board, seq int64) *Message {
	return db.One[Message](b.Tx, selectAll+`WHERE m.board = $1 AND m.seq = $2`, b.ID, seq)
}

// WithID returns the board's message with this id, or nil.
func WithID(b *ledger.Board, id string) *Message {
	var board string
	var seq int64
	if !b.Tx.Row([]any{&board, &seq}, `SELECT board, seq FROM messages WHERE id = $1`, id) || board != b.ID {
		return nil
	}
	return Get(b, seq)
}

// Among returns the messages with these seqs, oldest first.
func Among(b *ledger.Board, seqs []int64) []*Message {
	if len(seqs) == 0 {
		return nil
	}
	match, arg := db.In("m.seq", "$2", seqs)
	return db.All[Message](b.Tx, selectAll+`WHERE m.board = $1 AND `+match+` ORDER BY m.seq`, b.ID, arg)
}

// Before returns the last messages of a channel before a seq, oldest first.
func Before(tx *db.Tx, channel string, seq int64, limit int) []*Message {
	page := db.All[Message](tx, selectAll+`WHERE m.channel = $1 AND m.seq < $2 ORDER BY m.seq DESC LIMIT $3`, channel, seq, limit)
	slices.Reverse(page)
	return page
}

// After returns the first messages of a channel after a seq.
func After(tx *db.Tx, channel string, seq int64, limit int) []*Message {
	return db.All[Message](tx, selectAll+`WHERE m.channel = $1 AND m.seq > $2 ORDER BY m.seq LIMIT $3`, channel, seq, limit)
}

// Following returns the first messages of the whole board after a seq.
func Following(b *ledger.Board, seq int64, limit int) []*Message {
	return db.All[Message](b.Tx, selectAll+`WHERE m.board = $1 AND m.seq > $2 ORDER BY m.seq LIMIT $3`, b.ID, seq, limit)
}

// Latest returns the last messages of a channel that were not deleted, newest first.
func Latest(tx *db.Tx, channel string, limit int) []*Message {
	return db.All[Message](tx, selectAll+`WHERE m.channel = $1 AND m.deleted_at = 0 ORDER BY m.seq DESC LIMIT $2`, channel, limit)
}
