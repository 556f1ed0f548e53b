package memory

import (
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/search"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

var kinds = []string{wire.KindFact, wire.KindPage, wire.KindNote}

// Memory is a fact, a page or a note.
type Memory struct {
	ID            string
	Seq, FirstSeq int64 // of its latest save and its first
	Kind          string
	Place         Place
	Version       int
	Author        string
	Project       string // its author's, when it was first saved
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

const columns = `id, seq, first_seq, kind, scope, place, version, author, editor, via, project,
	created_at, updated_at, forgotten_at, forgotten_by, source, tags, title, text`

const selectMemories = `SELECT ` + columns + ` FROM memories `

// Fields lists the columns' destinations.
func (m *Memory) Fields() []any {
	return []any{
		&m.ID, &m.Seq, &m.FirstSeq, &m.Kind, &m.Place.Scope, &m.Place.ID, &m.Version, &m.Author, &m.Editor, &m.Via,
		&m.Project, &m.CreatedAt, &m.UpdatedAt, &m.ForgottenAt, &m.ForgottenBy, &m.source, &m.tags, &m.Title, &m.Text,
	}
}

func (m *Memory) forgotten() bool { return m.ForgottenAt != 0 }

// imported reports whether it is a page from a file, which its source names.
func (m *Memory) imported() bool { return m.Kind == wire.KindPage && m.source != "" }

func (m *Memory) says(draft *Memory) bool { return m.Title == draft.Title && m.Text == draft.Text }

// by returns a copy of a draft, as the caller's in a place.
func (m *Memory) by(op *board.Op, place Place) *Memory {
	draft := *m
	draft.Place, draft.Author, draft.Project = place, op.Caller.ActorID, op.Me().Project
	return &draft
}

// labels gives a memory's source and tags. Each is nil if none was given.
func (m *Memory) labels() (source *string, tags []string) {
	// What is absent is not JSON, and leaves its result nil.
	_ = json.Unmarshal([]byte(m.source), &source)
	_ = json.Unmarshal([]byte(m.tags), &tags)
	return source, tags
}

// corpus is a board's memories as search sees them. A title counts twice, and memories that
// were saved in one go are each other's context. A text's place is its kind and its place's id.
func corpus(boardID string) search.Corpus {
	return search.Corpus{Board: boardID, Name: "memories", Select: `
		SELECT seq, seq AS n, kind || place AS place, editor, 0 AS reply_to,
			title || ' ' || title || ' ' || text || ' ' || tags || ' ' || source AS text
		FROM memories WHERE board = $1 AND forgotten_at = 0`}
}

// insert stores a new memory, whose kind, place, author, project and text are set.
func (s *Service) insert(tx *board.Tx, m *Memory) {
	m.ID = uuid.NewString()
	m.Seq = tx.NextSeq()
	m.CreatedAt = tx.NextTime()
	m.FirstSeq, m.UpdatedAt, m.Editor, m.Version = m.Seq, m.CreatedAt, m.Author, 1
	tx.DB.Exec(`INSERT INTO memories (board, address, `+columns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, 0, '', $16, $17, $18, $19)`,
		tx.BoardID, m.address(), m.ID, m.Seq, m.FirstSeq, m.Kind, m.Place.Scope, m.Place.ID, m.Version,
		m.Author, m.Editor, m.Via, m.Project, m.CreatedAt, m.UpdatedAt, m.source, m.tags, m.Title, m.Text)
	s.search.Written(tx, corpus(tx.BoardID))
	tx.Edited()
}

// rewrite gives a memory the title and text of a draft, and keeps what it said before. It does nothing if they are
// equal.
func (s *Service) rewrite(op *board.Op, m, draft *Memory) {
	if m.says(draft) {
		return
	}
	keepVersion(op.Tx, m)
	// The new seq is past the index's mark, so the new text is picked up as any new one is.
	corpus(op.BoardID).Remove(op.DB, m.Seq)
	m.Seq = op.NextSeq()
	m.UpdatedAt = op.NextTime()
	m.Version++
	m.Editor, m.Title, m.Text = op.Caller.ActorID, draft.Title, draft.Text
	op.DB.Exec(`UPDATE memories SET seq = $2, updated_at = $3, version = $4, editor = $5, title = $6, text = $7,
		address = $8 WHERE id = $1`, m.ID, m.Seq, m.UpdatedAt, m.Version, m.Editor, m.Title, m.Text, m.address())
	s.search.Written(op.Tx, corpus(op.BoardID))
	op.Edited()
}

// keepVersion stores what a memory says, before that changes.
func keepVersion(tx *board.Tx, m *Memory) {
	tx.DB.Exec(`INSERT INTO memory_versions (memory, version, board, seq, editor, saved_at, title, text)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		m.ID, m.Version, tx.BoardID, m.Seq, m.Editor, m.UpdatedAt, m.Title, m.Text)
}

// eraseVersions reports whether a memory had any.
func eraseVersions(tx *board.Tx, m *Memory) bool {
	return len(db.Values[int](tx.DB, `DELETE FROM memory_versions WHERE memory = $1 RETURNING version`, m.ID)) > 0
}

// markForgotten takes away a memory's text, and leaves its row.
func markForgotten(op *board.Op, m *Memory) {
	m.ForgottenAt, m.ForgottenBy = op.Now, op.Caller.ActorID
	m.Title, m.Text, m.source, m.tags = "", "", "", ""
	corpus(op.BoardID).Remove(op.DB, m.Seq)
	op.DB.Exec(`UPDATE memories SET forgotten_at = $2, forgotten_by = $3, address = '', title = '', text = '',
		source = '', tags = '' WHERE id = $1`, m.ID, m.ForgottenAt, m.ForgottenBy)
}

// bumpVersion follows a change to a memory's text that kept no earlier version.
func bumpVersion(tx *board.Tx, m *Memory) {
	tx.DB.Exec(`UPDATE memories SET address = $2, version = version + 1 WHERE id = $1`, m.ID, m.address())
}

// get returns the board's memory with this id, or nil.
func get(tx *board.Tx, id string) *Memory {
	var m Memory
	var boardID string
	tx.DB.Row(append(m.Fields(), &boardID), `SELECT `+columns+`, board FROM memories WHERE id = $1`, id)
	if boardID != tx.BoardID {
		return nil
	}
	return &m
}

// listBySeq returns the memories whose latest saves have these seqs, in the same order.
func listBySeq(tx *board.Tx, seqs []int64) []*Memory {
	if len(seqs) == 0 {
		return nil
	}
	found := db.All[Memory](tx.DB, selectMemories+`WHERE board = $1 AND seq = ANY($2)`, tx.BoardID, seqs)
	slices.SortFunc(found, func(a, b *Memory) int { return slices.Index(seqs, a.Seq) - slices.Index(seqs, b.Seq) })
	return found
}

// idsOf returns the ids of the memories whose latest saves have these seqs, in the same order.
func idsOf(tx *board.Tx, seqs []int64) (ids []string) {
	for _, seq := range seqs {
		ids = append(ids, db.Value[string](tx.DB, `SELECT id FROM memories WHERE board = $1 AND seq = $2`,
			tx.BoardID, seq))
	}
	return ids
}

// listAfter returns the memories whose latest saves came after a seq, in that order, and no more than fit in a part.
func listAfter(tx *board.Tx, seq int64, limit int) []*Memory {
	const after = `WHERE board = $1 AND seq > $2 ORDER BY seq LIMIT $3`
	// An export adds the earlier versions, which are taken to be as large as the present one.
	sizes := db.Values[int](tx.DB, `SELECT (`+sizeSQL+`) * CAST(version AS bigint) FROM memories `+after,
		tx.BoardID, seq, limit)
	return db.All[Memory](tx.DB, selectMemories+after, tx.BoardID, seq, stream.Limit(limit, sizes))
}

// sameAs returns what these places have for a draft's fact, or under its title: its project's first, then the newest.
func sameAs(tx *board.Tx, places []string, draft *Memory) []*Memory {
	same := db.All[Memory](tx.DB, selectMemories+`WHERE place = ANY($1) AND address = $2 AND address <> ''
		ORDER BY seq DESC`, places, draft.address())
	sortForProject(same, draft.Project)
	return same
}

// titled returns the seqs of the pages with this title in any of the places, in the order of sameAs.
func titled(op *board.Op, places []string, title string) (seqs []int64) {
	for _, m := range sameAs(op.Tx, places, &Memory{Kind: wire.KindPage, Title: title, Project: op.Me().Project}) {
		seqs = append(seqs, m.Seq)
	}
	return seqs
}

// listImported returns a place's pages from the file with this source, oldest first.
func listImported(tx *board.Tx, place Place, source string) []*Memory {
	return db.All[Memory](tx.DB, selectMemories+`WHERE place = $1 AND source = $2 AND kind = 'page' AND source <> ''
		ORDER BY seq`, place.ID, source)
}

const fromPlacesAndKinds = ` FROM memories WHERE place = ANY($1) AND kind = ANY($2) AND forgotten_at = 0`

// newest returns the seqs of the latest saves of these kinds in these places.
func newest(tx *board.Tx, places, kinds []string, limit int) []int64 {
	return db.Values[int64](tx.DB, `SELECT seq`+fromPlacesAndKinds+` ORDER BY seq DESC LIMIT $3`, places, kinds, limit)
}

func count(tx *board.Tx, places, kinds []string) int {
	return db.Value[int](tx.DB, `SELECT count(*)`+fromPlacesAndKinds, places, kinds)
}

// version is a memory as one save left it.
type version struct {
	number      int
	editor      string
	savedAt     int64
	title, text string
}

// Fields lists the columns' destinations.
func (v *version) Fields() []any { return []any{&v.number, &v.editor, &v.savedAt, &v.title, &v.text} }

// listVersions returns a memory's saves below a version, or with 0 its latest, newest first.
func listVersions(tx *board.Tx, m *Memory, before, limit int) (versions []*version) {
	if before <= 0 || before > m.Version {
		before = m.Version + 1
		if !m.forgotten() {
			versions = []*version{{m.Version, m.Editor, m.UpdatedAt, m.Title, m.Text}}
		}
	}
	return append(versions, db.All[version](tx.DB, `SELECT version, editor, saved_at, title, text FROM memory_versions
		WHERE memory = $1 AND version < $2 ORDER BY version DESC LIMIT $3`, m.ID, before, limit-len(versions))...)
}
