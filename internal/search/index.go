package search

import (
	"maps"
	"slices"

	"aboard/internal/db"
)

const (
	// batchSize is the most texts that one transaction indexes, which bounds how long posts wait for it.
	batchSize  = 1024
	batchBytes = 1 << 20
	// indexSlack is how many texts may stay unindexed: reading them at each search is cheaper than indexing them.
	indexSlack = 32
)

// checkpoint records how far a corpus has been indexed, and the count and total length of those texts.
type checkpoint struct{ seq, docs, length int64 }

func (c Corpus) checkpoint(tx *db.Tx) (m checkpoint) {
	tx.Row([]any{&m.seq, &m.docs, &m.length}, `SELECT seq, docs, length FROM search_marks WHERE corpus = $1`, c.key())
	return m
}

func (c Corpus) setCheckpoint(tx *db.Tx, m checkpoint) {
	tx.Exec(`INSERT INTO search_marks (corpus, seq, docs, length) VALUES ($1, $2, $3, $4)
		ON CONFLICT (corpus) DO UPDATE SET seq = excluded.seq, docs = excluded.docs, length = excluded.length`,
		c.key(), m.seq, m.docs, m.length)
}

// Behind reports whether more than this many texts wait to be indexed.
func (c Corpus) Behind(tx *db.Tx, texts int) bool {
	return db.Value[int64](tx, `SELECT seq FROM (`+c.Select+` AND seq > $2 ORDER BY seq LIMIT 1 OFFSET $3) AS next`,
		c.Board, c.checkpoint(tx).seq, texts) != 0
}

// Advance indexes a batch of the texts past the checkpoint. It needs the board's lock.
func (c Corpus) Advance(tx *db.Tx) {
	m := c.checkpoint(tx)
	docs := c.after(tx, m.seq, batchSize)
	if len(docs) == 0 {
		return
	}
	era, size := docs[0].Seq/eraSize, 0
	rows, counts := map[int64][]byte{}, map[int64]uint8{}
	for _, doc := range docs {
		if doc.Seq/eraSize != era || size > batchBytes {
			break
		}
		p := doc.analyze(counts)
		for term, count := range counts {
			p.count = count
			rows[term] = p.appendTo(rows[term])
		}
		size += len(doc.Text)
		m = checkpoint{doc.Seq, m.docs + 1, m.length + int64(p.length)}
	}
	c.extend(tx, era, rows)
	c.setCheckpoint(tx, m)
}

// extend appends postings to the rows of an era.
func (c Corpus) extend(tx *db.Tx, era int64, rows map[int64][]byte) {
	key, terms := c.key(), slices.Sorted(maps.Keys(rows))
	if tx.Shared() {
		postings := make([][]byte, len(terms))
		for i, term := range terms {
			postings[i] = rows[term]
		}
		tx.Exec(`INSERT INTO search_terms (corpus, era, term, postings)
			SELECT $1, $2, * FROM unnest($3::bigint[], $4::bytea[])
			ON CONFLICT (corpus, era, term) DO UPDATE SET postings = search_terms.postings || excluded.postings`,
			key, era, terms, postings)
		return
	}
	for _, term := range terms {
		tx.Exec(`INSERT INTO search_terms (corpus, era, term, postings) VALUES ($1, $2, $3, $4)
			ON CONFLICT (corpus, era, term) DO UPDATE SET postings = CAST(postings || excluded.postings AS BLOB)`,
			key, era, term, rows[term])
	}
}

// Remove takes a text out of the index. It must still be there to be read.
func (c Corpus) Remove(tx *db.Tx, seq int64) {
	if m := c.checkpoint(tx); seq <= m.seq {
		c.replace(tx, m, c.load(tx, []int64{seq}), nil)
	}
}

// Rewrite runs change, which alters the texts at these seqs, and keeps the index true to them.
func (c Corpus) Rewrite(tx *db.Tx, seqs []int64, change func()) {
	m := c.checkpoint(tx)
	indexed := slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return seq > m.seq })
	before := c.load(tx, indexed)
	change()
	c.replace(tx, m, before, c.load(tx, indexed))
}

// edits has the new postings of an era by term and seq. A nil posting is removed.
type edits map[int64]map[int64][]byte

func (c Corpus) replace(tx *db.Tx, m checkpoint, before, after []*document) {
	if len(before) == 0 {
		return
	}
	// Every row that either wording touches is written once, however many of the texts it lists.
	eras := map[int64]edits{}
	edit := func(doc *document, sign int64) {
		era, counts := doc.Seq/eraSize, map[int64]uint8{}
		if eras[era] == nil {
			eras[era] = edits{}
		}
		p := doc.analyze(counts)
		for term, count := range counts {
			if eras[era][term] == nil {
				eras[era][term] = map[int64][]byte{}
			}
			var encoded []byte
			if p.count = count; sign > 0 {
				encoded = p.appendTo(nil)
			}
			eras[era][term][doc.Seq] = encoded
		}
		m.docs += sign
		m.length += sign * int64(p.length)
	}
	for _, doc := range before {
		edit(doc, -1)
	}
	for _, doc := range after {
		edit(doc, +1)
	}
	for era, changes := range eras {
		c.splice(tx, era, changes)
	}
	c.setCheckpoint(tx, m)
}

// splice applies edits to an era's rows. A row is updated in place, so that SQLite writes only the pages that differ.
func (c Corpus) splice(tx *db.Tx, era int64, changes edits) {
	key, terms := c.key(), slices.Sorted(maps.Keys(changes))
	if len(terms) == 0 {
		return
	}
	rows, fresh := map[int64][]byte{}, map[int64][]byte{}
	var term int64
	var row []byte
	tx.Each([]any{&term, &row}, func() { rows[term] = slices.Clone(row) },
		`SELECT term, postings FROM search_terms WHERE corpus = $1 AND era = $2 AND term = ANY($3)`, key, era, terms)
	for _, term := range terms {
		row, stored := rows[term]
		for seq, encoded := range changes[term] {
			row = replacePosting(row, era, seq, encoded)
		}
		switch {
		case len(row) == 0:
			tx.Exec(`DELETE FROM search_terms WHERE corpus = $1 AND era = $2 AND term = $3`, key, era, term)
		case stored:
			tx.Exec(`UPDATE search_terms SET postings = $4 WHERE corpus = $1 AND era = $2 AND term = $3`,
				key, era, term, row)
		default:
			fresh[term] = row
		}
	}
	c.extend(tx, era, fresh)
}
