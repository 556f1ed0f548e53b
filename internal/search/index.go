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

func (c Corpus) replace(tx *db.Tx, m checkpoint, before, after []*document) {
	if len(before) == 0 {
		return
	}
	// Every row that either wording touches is written once, however many of the texts it lists.
	edits := map[int64]map[int64][]posting{}
	edit := func(doc *document, sign int64) {
		era, counts := doc.Seq/eraSize, map[int64]uint8{}
		if edits[era] == nil {
			edits[era] = map[int64][]posting{}
		}
		p := doc.analyze(counts)
		for term, count := range counts {
			added := edits[era][term]
			p.count = count
			if sign > 0 {
				added = append(added, p)
			}
			edits[era][term] = added
		}
		m.docs += sign
		m.length += sign * int64(p.length)
	}
	changed := map[int64]bool{}
	for _, doc := range before {
		changed[doc.Seq] = true
		edit(doc, -1)
	}
	for _, doc := range after {
		edit(doc, +1)
	}
	for era, added := range edits {
		c.splice(tx, era, changed, added)
	}
	c.setCheckpoint(tx, m)
}

// splice rewrites the era's rows for the terms in added: it removes the postings of the changed texts, and inserts the
// added ones.
func (c Corpus) splice(tx *db.Tx, era int64, changed map[int64]bool, added map[int64][]posting) {
	terms := slices.Collect(maps.Keys(added))
	if len(terms) == 0 {
		return
	}
	var term int64
	var row []byte
	tx.Each([]any{&term, &row}, func() {
		for b := range slices.Chunk(row, postingSize) {
			if p := readPosting(era, b); !changed[p.seq] {
				added[term] = append(added[term], p)
			}
		}
	}, `SELECT term, postings FROM search_terms WHERE corpus = $1 AND era = $2 AND term = ANY($3)`, c.key(), era, terms)
	tx.Exec(`DELETE FROM search_terms WHERE corpus = $1 AND era = $2 AND term = ANY($3)`, c.key(), era, terms)
	rows := map[int64][]byte{}
	for term, postings := range added {
		slices.SortFunc(postings, func(a, b posting) int { return int(a.seq - b.seq) })
		for _, p := range postings {
			rows[term] = p.appendTo(rows[term])
		}
	}
	c.extend(tx, era, rows)
}
