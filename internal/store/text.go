package store

import (
	"fmt"
	"slices"
	"strings"
)

// TextTable says where a table keeps what people and agents wrote, so that a redaction can find it.
type TextTable struct {
	Name string
	// BySeq is set if a row's key is its board and seq. Otherwise it is its id, and the table must be small.
	BySeq bool
	// OfMessage is set if a row is shown as part of the message with its seq.
	OfMessage bool
	// These are expressions: who wrote a row's text, the id of what it belongs to,
	// and the id of the channel or shelf that decides who can read it.
	Writer, Subject, Place string
	// The columns that hold plain text, and those that hold JSON.
	Plain, JSON []string
}

// The core tables that hold texts.
var (
	MessageTexts = &TextTable{
		Name:      "messages",
		BySeq:     true,
		OfMessage: true,
		Writer:    "CASE via WHEN '' THEN author ELSE '' END",
		Subject:   "id",
		Place:     "channel",
		Plain:     []string{"body", "source"},
		JSON:      []string{"metadata", "tags"},
	}
	StatusTexts = &TextTable{
		Name: "hands", Writer: "actor", Subject: "id", Place: "board",
		Plain: []string{"status", "host", "branch", "worktree"}, JSON: []string{"holds", "lapsed", "wants"},
	}
	TopicTexts = &TextTable{
		Name: "channels", Subject: "id", Place: "id", Plain: []string{"topic"},
		Writer: `coalesce((SELECT e.actor FROM events e WHERE e.board = channels.board AND e.channel = channels.id
			AND e.kind = 'channel.updated' ORDER BY e.seq DESC LIMIT 1), '')`,
	}
)

// TextRow is a row of a TextTable.
type TextRow struct {
	Table                  *TextTable
	Seq                    int64 // 0 unless the table is BySeq
	Writer, Subject, Place string
	Texts                  []string // its Plain columns, and then its JSON ones
	Bulk                   int      // the size of any text that it has besides those
	Message                int64    // the message that it is attached to, or 0
}

// TextSeqs lists the seqs of rows, in order.
func TextSeqs(rows []TextRow) (seqs []int64) {
	for _, row := range rows {
		seqs = append(seqs, row.Seq)
	}
	slices.Sort(seqs)
	return seqs
}

// TextQuery picks the rows that might hold a text: those that have Line, and those where an escape could hide it.
type TextQuery struct {
	Line string
	// Escaped says that the text may be escaped in a Plain column too.
	Escaped bool
	// Longest is the length in bytes of its longest spelling, for a table whose texts are read in parts.
	Longest int
	// Hidden lists places whose texts are not read at all, so that they cannot show in the time taken.
	Hidden []string
	// In a BySeq table it looks at the rows in Seqs if that is not nil, and otherwise at those after After.
	Seqs  []int64
	After int64
}

// EachText calls fn, which must not use tx, with each of the board's rows that a query picks.
func (tx *Tx) EachText(t *TextTable, q TextQuery, fn func(TextRow)) {
	columns := slices.Concat(t.Plain, t.JSON)
	var tests []string
	for _, column := range columns {
		tests = append(tests, tx.DB.Contains(column, "$2"))
		if q.Escaped || slices.Contains(t.JSON, column) {
			tests = append(tests, tx.DB.Contains(column, "$3"))
		}
	}
	seq, where, bound := "0", "id > $4", any("")
	if t.BySeq && q.Seqs != nil {
		seq, where, bound = "seq", "seq = ANY($4)", q.Seqs
	} else if t.BySeq {
		seq, where, bound = "seq", "seq > $4", q.After
	}
	row := TextRow{Table: t, Texts: make([]string, len(columns))}
	dest := []any{&row.Seq, &row.Writer, &row.Subject, &row.Place}
	for i := range row.Texts {
		dest = append(dest, &row.Texts[i])
	}
	query := fmt.Sprintf(`SELECT %s, %s, %s, %[4]s, %s FROM %s WHERE board = $1 AND %s AND $3 <> ''
		AND CASE WHEN %[4]s = ANY($5) THEN FALSE ELSE %[8]s END`,
		seq, t.Writer, t.Subject, t.Place, strings.Join(columns, ", "), t.Name, where, strings.Join(tests, " OR "))
	tx.DB.Each(dest, func() {
		found := row
		found.Texts = slices.Clone(row.Texts)
		fn(found)
	}, query, tx.BoardID, q.Line, `\`, bound, append([]string{""}, q.Hidden...))
}

// SaveTexts writes a row of a BySeq table. No such row is cached.
func (tx *Tx) SaveTexts(row TextRow) {
	var sets []string
	args := []any{tx.BoardID, row.Seq}
	for i, column := range slices.Concat(row.Table.Plain, row.Table.JSON) {
		args = append(args, row.Texts[i])
		sets = append(sets, fmt.Sprintf("%s = $%d", column, len(args)))
	}
	tx.DB.Exec(fmt.Sprintf(`UPDATE %s SET %s WHERE board = $1 AND seq = $2`, row.Table.Name, strings.Join(sets, ", ")),
		args...)
}

// MaskStatus rewrites every text that a hand keeps, and makes no step.
// A key that changes holds nothing any more, so the hand loses it.
func (tx *Tx) MaskStatus(id string, mask func(string) string) {
	old := tx.Hand(id)
	h := old.clone()
	h.Status, h.Where, h.Holds = mask(h.Status), h.Where.Map(mask), nil
	for _, key := range old.Holds {
		if mask(key) == key {
			h.Holds = append(h.Holds, key)
		} else {
			h.Lose([]string{key})
		}
	}
	if len(h.Holds)+len(h.Tasks) == 0 {
		h.WarnAt = 0
	}
	for i, key := range h.Lapsed {
		h.Lapsed[i] = mask(key)
	}
	for i, want := range h.Wants {
		h.Wants[i].Key = mask(want.Key)
	}
	tx.writeStatus(old, h)
}
