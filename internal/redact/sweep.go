package redact

import (
	"fmt"
	"slices"
	"strings"

	"aboard/internal/board/ledger"
)

// Store is a table that holds what someone wrote. Every such table is listed in Stores.
type Store struct {
	table string
	// key picks one of a board's rows: its seq, or in a small table its id.
	key string
	// writer, subject and place are expressions: who wrote a row's text, the id of what
	// it belongs to, and the id of the channel or shelf that decides who can read it.
	writer, subject, place string
	plain, json            []string
}

// The tables that hold texts.
var (
	Messages = &Store{
		table: "messages", key: "seq", writer: "CASE via WHEN '' THEN author ELSE '' END", subject: "id", place: "channel",
		plain: []string{"body", "source"}, json: []string{"metadata", "tags"},
	}
	Memories = &Store{
		table: "memories", key: "seq", writer: "CASE via WHEN '' THEN editor ELSE '' END", subject: "id", place: "place",
		plain: []string{"title", "text"}, json: []string{"source", "tags"},
	}
	Versions = &Store{
		table: "memory_versions", key: "seq", writer: "editor", subject: "memory",
		place: "(SELECT m.place FROM memories m WHERE m.id = memory_versions.memory)", plain: []string{"title", "text"},
	}
	Statuses = &Store{
		table: "hands", key: "id", writer: "actor", subject: "id", place: "board",
		plain: []string{"status"}, json: []string{"holds", "lapsed", "wants"},
	}
	Topics = &Store{table: "channels", key: "id", writer: topicWriter, subject: "id", place: "id", plain: []string{"topic"}}
)

// Stores is everywhere that a text can be.
var Stores = []*Store{Messages, Memories, Versions, Statuses, Topics}

const topicWriter = `coalesce((SELECT e.actor FROM events e WHERE e.board = channels.board AND e.channel = channels.id
	AND e.kind = 'channel.updated' ORDER BY e.seq DESC LIMIT 1), '')`

// Hit is a row that holds the target.
type Hit struct {
	Store                  *Store
	Seq                    int64 // 0 in a small table
	Writer, Subject, Place string

	masked []any
}

// Search looks for a target in one board's rows, less those in the hidden places.
type Search struct {
	Target *Target
	Board  *ledger.Board
	Hidden []string
}

// All finds every row. It reads every text, so call it on a snapshot. Its hits cannot be applied.
func (s Search) All() (hits []Hit) {
	s.after(0, func(hit Hit) {
		hit.masked = nil
		hits = append(hits, hit)
	})
	return hits
}

// After finds the rows that were written after a seq, and all those of the small tables.
func (s Search) After(seq int64) (hits []Hit) {
	s.after(seq, func(hit Hit) { hits = append(hits, hit) })
	return hits
}

func (s Search) after(seq int64, found func(Hit)) {
	for _, store := range Stores {
		if store.key == "seq" {
			s.find(store, "seq > $4", seq, found)
		} else {
			s.find(store, "id > $4", "", found)
		}
	}
}

// Among finds the rows that have these seqs. A memory that has been rewritten since is now a version with its seq.
func (s Search) Among(seqs []int64) (hits []Hit) {
	for _, store := range []*Store{Messages, Memories, Versions} {
		s.find(store, "seq = ANY($4)", seqs, func(hit Hit) { hits = append(hits, hit) })
	}
	return hits
}

// find has the database pick the rows that might hold the target: those with
// its longest line, and those in which an escape could be hiding it.
func (s Search) find(store *Store, where string, bound any, found func(Hit)) {
	t, tx := s.Target, s.Board.Tx
	columns := slices.Concat(store.plain, store.json)
	var tests []string
	for _, column := range columns {
		tests = append(tests, tx.Contains(column, "$2"))
		if len(t.spellings) > 1 || slices.Contains(store.json, column) {
			tests = append(tests, tx.Contains(column, "$3"))
		}
	}
	line := slices.MaxFunc(strings.FieldsFunc(t.Text, func(r rune) bool { return r == '\n' || r == '\r' }),
		func(a, b string) int { return len(a) - len(b) })

	hit, seq := Hit{Store: store}, "0"
	if store.key == "seq" {
		seq = "seq"
	}
	texts := make([]string, len(columns))
	dest := []any{&hit.Seq, &hit.Writer, &hit.Subject, &hit.Place}
	for i := range texts {
		dest = append(dest, &texts[i])
	}
	// CASE keeps the texts of hidden places from being read at all, so that they cannot show in the time taken.
	query := fmt.Sprintf(`SELECT %s, %s, %s, %[4]s, %s FROM %s WHERE board = $1 AND %s AND $3 <> ''
		AND CASE WHEN %[4]s = ANY($5) THEN FALSE ELSE %[8]s END`,
		seq, store.writer, store.subject, store.place, strings.Join(columns, ", "), store.table, where, strings.Join(tests, " OR "))
	tx.Each(dest, func() {
		if hit.masked = t.maskRow(store, texts); hit.masked != nil {
			found(hit)
		}
	}, query, s.Board.ID, line, `\`, bound, append([]string{""}, s.Hidden...))
}

// maskRow returns a row's texts masked, or nil if that changes none.
func (t *Target) maskRow(store *Store, texts []string) []any {
	masked, changed := make([]any, len(texts)), false
	for i, text := range texts {
		if i < len(store.plain) {
			masked[i] = t.Mask(text)
		} else {
			masked[i] = t.MaskJSON(text)
		}
		changed = changed || masked[i] != text
	}
	if !changed {
		return nil
	}
	return masked
}

// Apply writes the masked row.
func (h Hit) Apply(b *ledger.Board) {
	var sets []string
	for i, column := range slices.Concat(h.Store.plain, h.Store.json) {
		sets = append(sets, fmt.Sprintf("%s = $%d", column, i+3))
	}
	var key any = h.Subject
	if h.Store.key == "seq" {
		key = h.Seq
	}
	b.Tx.Exec(fmt.Sprintf(`UPDATE %s SET %s WHERE board = $1 AND %s = $2`, h.Store.table, strings.Join(sets, ", "), h.Store.key),
		append([]any{b.ID, key}, h.masked...)...)
}

// Seqs lists, in order, the seqs of the hits that are in a store.
func Seqs(hits []Hit, store *Store) (seqs []int64) {
	for _, hit := range hits {
		if hit.Store == store {
			seqs = append(seqs, hit.Seq)
		}
	}
	slices.Sort(seqs)
	return seqs
}
