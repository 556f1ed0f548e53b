package store

import (
	"slices"
	"strings"

	"github.com/google/uuid"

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
	N         int64 // its position in the channel, from 1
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
	Task      bool  // it was posted as a task
	Quiet     bool  // it did not move its own hand's cursor, or a person's read mark, past itself
	CreatedAt int64
	DeletedAt int64
	Body      string
	Metadata  string
	Files     db.List[string] // their ids
}

const selectMessages = `SELECT m.seq, m.id, m.channel, m.n, m.author, m.hand, m.hand_name, m.via, m.source, m.tags,
	m.reply_to, m.answers, m.answer, m.flagged, m.quiet, m.created_at, m.deleted_at, m.body, m.metadata, m.task, m.files
	FROM messages m `

// Fields lists the columns' destinations.
func (m *Message) Fields() []any {
	return []any{
		&m.Seq, &m.ID, &m.Channel, &m.N, &m.Author, &m.Hand, &m.HandName, &m.Via, &m.Source, &m.Tags,
		&m.ReplyTo, &m.Answers, &m.Answer, &m.Flagged, &m.Quiet, &m.CreatedAt, &m.DeletedAt, &m.Body, &m.Metadata,
		&m.Task, &m.Files,
	}
}

// Cited returns the seqs of the message that it cites and of the first of their chain, if it is a reply.
func (m *Message) Cited() []int64 {
	if m.Answers == 0 {
		return nil
	}
	return []int64{m.Answers, m.ReplyTo}
}

// AnswerIfAsked is Answer for a message that raised a flag or offers options, and 0 for any other.
func (m *Message) AnswerIfAsked() int64 {
	if m.Answer != 0 && (m.Flagged || strings.Contains(m.Metadata, `"options":`)) {
		return m.Answer
	}
	return 0
}

// AsksApproval reports whether the message is a request for approval, which only a reply that cites it answers.
func (m *Message) AsksApproval() bool {
	fields, ok := strings.CutPrefix(m.Metadata, `{"approval":{`)
	return ok && m.Flagged && strings.HasPrefix(strings.TrimPrefix(fields, `"question":true,`), `"sum":`)
}

// Deleted reports whether the message has lost its text.
func (m *Message) Deleted() bool { return m.DeletedAt != 0 }

// MessageSeqs lists the seqs of messages.
func MessageSeqs(messages []*Message) []int64 {
	seqs := make([]int64, len(messages))
	for i, m := range messages {
		seqs[i] = m.Seq
	}
	return seqs
}

// AddMessage stores a message, and sets its ID, Seq, N and CreatedAt.
func (tx *Tx) AddMessage(m *Message) {
	before := tx.channelEnd(m.Channel)
	m.ID = uuid.Must(uuid.NewV7()).String()
	m.Seq = tx.NextSeq()
	m.N = before.n + 1
	m.CreatedAt = tx.NextTime()
	tx.DB.Exec(`INSERT INTO messages (board, seq, id, channel, n, author, hand, hand_name, via, source, tags,
			reply_to, flagged, quiet, created_at, deleted_at, body, metadata, answers, task, files)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, 0, $16, $17, $18, $19, $20)`,
		tx.BoardID, m.Seq, m.ID, m.Channel, m.N, m.Author, m.Hand, m.HandName, m.Via, m.Source, m.Tags.String(),
		m.ReplyTo, m.Flagged, m.Quiet, m.CreatedAt, m.Body, m.Metadata, m.Answers, m.Task, m.Files.String())
	tx.store.channelEnds.set(tx, m.Channel, channelEnd{seq: m.Seq, n: m.N, previous: before.seq})
}

// SetAnswer records which message answered another.
func (tx *Tx) SetAnswer(seq, answer int64) {
	tx.DB.Exec(`UPDATE messages SET answer = $3 WHERE board = $1 AND seq = $2`, tx.BoardID, seq, answer)
}

// DeleteMessage clears a message's text, closes its flag and takes it out of every inbox. Its row stays.
func (tx *Tx) DeleteMessage(seq int64) {
	tx.DB.Exec(`UPDATE messages SET body = '', metadata = '', source = '', tags = '', files = '', deleted_at = $3
		WHERE board = $1 AND seq = $2`, tx.BoardID, seq, tx.Now)
	tx.CloseFlags(func(f Flag) bool { return f.Seq == seq })
	tx.withdrawWords(seq)
}

// channelEnd is a channel's newest message.
type channelEnd struct {
	seq, n   int64
	previous int64 // no other message is newer than this
}

func (tx *Tx) channelEnd(channel string) channelEnd {
	return tx.store.channelEnds.get(tx, channel, func() (e channelEnd) {
		tx.DB.Row([]any{&e.seq, &e.n}, `SELECT seq, n FROM messages WHERE channel = $1 ORDER BY seq DESC LIMIT 1`,
			channel)
		e.previous = e.seq
		return e
	})
}

// LastSeqIn returns a seq, at most upTo, after which a channel has no message up to there.
func (tx *Tx) LastSeqIn(channel string, upTo int64) int64 {
	e := tx.channelEnd(channel)
	if e.seq <= upTo {
		return e.seq
	}
	return min(e.previous, upTo)
}

// channelLength counts a channel's messages up to a seq, deleted ones included.
func (tx *Tx) channelLength(channel string, upTo int64) int64 {
	return db.Value[int64](tx.DB,
		`SELECT n FROM messages WHERE channel = $1 AND seq <= $2 ORDER BY seq DESC LIMIT 1`, channel, upTo)
}

// CountMessages counts a channel's messages that are not deleted.
func (tx *Tx) CountMessages(channel string) int64 {
	deleted := db.Value[int64](tx.DB, `SELECT count(*) FROM messages WHERE channel = $1 AND deleted_at > 0`, channel)
	return tx.channelLength(channel, tx.Seq()) - deleted
}

// Message returns the message with this seq.
func (tx *Tx) Message(seq int64) *Message {
	return db.One[Message](tx.DB, selectMessages+`WHERE m.board = $1 AND m.seq = $2`, tx.BoardID, seq)
}

// MessageWithID returns the board's message with this id.
func (tx *Tx) MessageWithID(id string) *Message {
	var board string
	var seq int64
	tx.DB.Row([]any{&board, &seq}, `SELECT board, seq FROM messages WHERE id = $1`, id)
	if board != tx.BoardID {
		return nil
	}
	return tx.Message(seq)
}

// ListMessages returns the messages with these seqs, oldest first.
func (tx *Tx) ListMessages(seqs []int64) []*Message {
	if len(seqs) == 0 {
		return nil
	}
	match, arg := db.In("m.seq", "$2", seqs)
	return db.All[Message](tx.DB, selectMessages+`WHERE m.board = $1 AND `+match+` ORDER BY m.seq`, tx.BoardID, arg)
}

// ListMessagesBefore returns the last messages of a channel before a seq, oldest first.
func (tx *Tx) ListMessagesBefore(channel string, seq int64, limit int) []*Message {
	page := db.All[Message](tx.DB,
		selectMessages+`WHERE m.channel = $1 AND m.seq < $2 ORDER BY m.seq DESC LIMIT $3`, channel, seq, limit)
	slices.Reverse(page)
	return page
}

// ListMessagesAfter returns the first messages of a channel after a seq.
func (tx *Tx) ListMessagesAfter(channel string, seq int64, limit int) []*Message {
	return db.All[Message](tx.DB,
		selectMessages+`WHERE m.channel = $1 AND m.seq > $2 ORDER BY m.seq LIMIT $3`, channel, seq, limit)
}

// ListBoardMessagesAfter returns the first messages of the whole board after a seq.
func (tx *Tx) ListBoardMessagesAfter(seq int64, limit int) []*Message {
	return db.All[Message](tx.DB,
		selectMessages+`WHERE m.board = $1 AND m.seq > $2 ORDER BY m.seq LIMIT $3`, tx.BoardID, seq, limit)
}

// ListLatestMessages returns the last messages of a channel that are not deleted, newest first.
func (tx *Tx) ListLatestMessages(channel string, limit int) []*Message {
	return db.All[Message](tx.DB,
		selectMessages+`WHERE m.channel = $1 AND m.deleted_at = 0 ORDER BY m.seq DESC LIMIT $2`, channel, limit)
}

// Queries on messages for a feature to combine with its own. Each ends in a WHERE clause.
const (
	// ChannelSeqsSQL gives the seq of each message of channel $1 that is not deleted.
	ChannelSeqsSQL = `SELECT seq FROM messages WHERE channel = $1 AND deleted_at = 0`
	// MessageTextsSQL gives the text of each message of board $1 that is not deleted, with its context.
	MessageTextsSQL = `SELECT seq, n, channel, author, reply_to, body FROM messages WHERE board = $1 AND deleted_at = 0`
)

// NextSeqs finds the message that comes after each of these in its channel. Where there is none it gives 0.
func NextSeqs(tx *db.Tx, board string, seqs []int64) []int64 {
	return db.Values[int64](tx, `
		SELECT coalesce((SELECT seq FROM messages WHERE channel = m.channel AND seq > m.seq ORDER BY seq LIMIT 1), 0)
		FROM messages m WHERE m.board = $1 AND m.seq = ANY($2)`, board, seqs)
}
