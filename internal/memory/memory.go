// Package memory keeps a board's facts, pages and notes, and their earlier versions.
package memory

import (
	"encoding/json"

	"github.com/google/uuid"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/search"
	"aboard/internal/wire"
)

// Kinds lists every kind of memory.
var Kinds = []string{wire.KindFact, wire.KindPage, wire.KindNote}

// Place is where a memory is kept: the board, a channel or an agent's shelf, by its id.
type Place struct{ Scope, ID string }

// Memory is a fact, a page or a note.
type Memory struct {
	ID            string
	Seq, FirstSeq int64 // of its latest save and its first
	Kind          string
	Place         Place
	Version       int
	Author        string
	Editor        string // who made the latest save
	Via           string
	CreatedAt     int64
	UpdatedAt     int64
	ForgottenAt   int64
	ForgottenBy   string
	Title, Text   string
	// The board-memory API tells an empty label from an absent one, so both are kept as JSON.
	source, tags string
}

const columns = `id, seq, first_seq, kind, scope, place, version, author, editor, via,
	created_at, updated_at, forgotten_at, forgotten_by, source, tags, title, text`

const selectAll = `SELECT ` + columns + ` FROM memories `

// Fields lists the columns' destinations.
func (m *Memory) Fields() []any {
	return []any{
		&m.ID, &m.Seq, &m.FirstSeq, &m.Kind, &m.Place.Scope, &m.Place.ID, &m.Version, &m.Author, &m.Editor, &m.Via,
		&m.CreatedAt, &m.UpdatedAt, &m.ForgottenAt, &m.ForgottenBy, &m.source, &m.tags, &m.Title, &m.Text,
	}
}

// Forgotten reports whether the memory has lost its text.
func (m *Memory) Forgotten() bool { return m.ForgottenAt != 0 }

// Labels gives a note's source and tags. Each is nil if none was given.
func (m *Memory) Labels() (source *string, tags []string) {
	// What is absent is not JSON, and leaves its result nil.
	_ = json.Unmarshal([]byte(m.source), &source)
	_ = json.Unmarshal([]byte(m.tags), &tags)
	return source, tags
}

// Corpus is a board's memories as search sees them. A title counts twice, and
// memories that were saved in one go are each other's context.
func Corpus(board string) search.Corpus {
	return search.Corpus{Board: board, Name: "memories", Select: `
		SELECT seq, seq AS n, kind || place AS place, editor, 0 AS reply_to, title || ' ' || title || ' ' || text || ' ' || tags || ' ' || source AS text
		FROM memories WHERE board = $1 AND forgotten_at = 0`}
}

// Searched names the memories of one kind in one place as Corpus does.
func Searched(kind, place string) string { return kind + place }

// Add stores a new memory, whose kind, place, author and text are set.
func Add(b *ledger.Board, m *Memory, now int64) {
	m.ID, m.Seq, m.CreatedAt = uuid.NewString(), b.Next(), b.Tick(now)
	m.FirstSeq, m.UpdatedAt, m.Editor, m.Version = m.Seq, m.CreatedAt, m.Author, 1
	b.Tx.Exec(`INSERT INTO memories (board, address, `+columns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, 0, '', $15, $16, $17, $18)`,
		b.ID, m.address(), m.ID, m.Seq, m.FirstSeq, m.Kind, m.Place.Scope, m.Place.ID, m.Version, m.Author, m.Editor, m.Via,
		m.CreatedAt, m.UpdatedAt, m.source, m.tags, m.Title, m.Text)
}

// Rewrite gives a memory the title and text of another, and keeps what it said before.
func Rewrite(b *ledger.Board, m, to *Memory, editor string, now int64) {
	b.Tx.Exec(`INSERT INTO memory_versions (memory, version, board, seq, editor, saved_at, title, text)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, m.ID, m.Version, b.ID, m.Seq, m.Editor, m.UpdatedAt, m.Title, m.Text)
	// The new seq is past the index's mark, so the new text is picked up as any new one is.
	Corpus(b.ID).Remove(b.Tx, m.Seq)
	m.Seq, m.UpdatedAt, m.Version, m.Editor, m.Title, m.Text = b.Next(), b.Tick(now), m.Version+1, editor, to.Title, to.Text
	b.Tx.Exec(`UPDATE memories SET seq = $2, updated_at = $3, version = $4, editor = $5, title = $6, text = $7, address = $8 WHERE id = $1`,
		m.ID, m.Seq, m.UpdatedAt, m.Version, m.Editor, m.Title, m.Text, m.address())
}

// Forget takes away a memory's text and versions, and leaves its row.
func Forget(b *ledger.Board, m *Memory, by string, now int64) {
	m.ForgottenAt, m.ForgottenBy, m.Title, m.Text, m.source, m.tags = now, by, "", "", "", ""
	Corpus(b.ID).Remove(b.Tx, m.Seq)
	b.Tx.Exec(`UPDATE memories SET forgotten_at = $2, forgotten_by = $3, address = '', title = '', text = '', source = '', tags = ''
			WHERE id = $1`, m.ID, now, by)
	b.Tx.Exec(`DELETE FROM memory_versions WHERE memory = $1`, m.ID)
}

// Masked follows a redaction of these memories. A fact or a page gets a new
// version, so that a save which was begun before cannot bring the text back.
func Masked(b *ledger.Board, seqs []int64) {
	for _, m := range Among(b, seqs) {
		if m.Kind != wire.KindNote {
			b.Tx.Exec(`UPDATE memories SET address = $2, version = version + 1 WHERE id = $1`, m.ID, m.address())
		}
	}
}

// Version is a memory as one save left it.
type Version struct {
	Version     int
	Editor      string
	SavedAt     int64
	Title, Text string
}

// Fields lists the columns' destinations.
func (v *Version) Fields() []any { return []any{&v.Version, &v.Editor, &v.SavedAt, &v.Title, &v.Text} }

// Versions returns a memory's latest saves, newest first.
func Versions(tx *db.Tx, m *Memory, limit int) []*Version {
	if m.Forgotten() {
		return nil
	}
	earlier := db.All[Version](tx, `SELECT version, editor, saved_at, title, text FROM memory_versions
		WHERE memory = $1 ORDER BY version DESC LIMIT $2`, m.ID, limit-1)
	return append([]*Version{{m.Version, m.Editor, m.UpdatedAt, m.Title, m.Text}}, earlier...)
}
