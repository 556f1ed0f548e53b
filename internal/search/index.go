package search

import (
	"cmp"
	"maps"
	"slices"

	"aboard/internal/db"
)

const (
	// batchSize is the most texts that one transaction indexes, which bounds how long posts wait for it.
	batchSize  = 768
	batchBytes = 640 << 10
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
	batch, first, size := newAnalyzer(), int64(0), 0
	c.eachAfter(tx, m.seq, batchSize, func(doc *document) {
		first = cmp.Or(first, doc.Seq)
		if doc.Seq/eraSize == first/eraSize && size <= batchBytes {
			batch.add(doc)
			m.seq, size = doc.Seq, size+len(doc.Text)
		}
	})
	for era, added := range batch.eras {
		c.extend(tx, era, added)
		c.setCheckpoint(tx, checkpoint{m.seq, m.docs + batch.docs, m.length + batch.length})
	}
}

// extend appends to the rows of an era.
func (c Corpus) extend(tx *db.Tx, era int64, added rows) {
	key, terms := c.key(), slices.Sorted(maps.Keys(added))
	if tx.Shared() {
		postings := make([][]byte, len(terms))
		for i, term := range terms {
			postings[i] = added[term]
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
			key, era, term, added[term])
	}
}

// readRows gives the stored rows with these keys, by era.
func (c Corpus) readRows(tx *db.Tx, keys []int64, oldest, newest int64) map[int64]rows {
	var wanted []int64
	for era := oldest; era <= newest; era++ {
		wanted = append(wanted, era)
	}
	eras := map[int64]rows{}
	var era, key int64
	var row []byte
	tx.Each([]any{&era, &key, &row}, func() {
		if eras[era] == nil {
			eras[era] = rows{}
		}
		eras[era][key] = row
	}, `SELECT era, term, postings FROM search_terms WHERE corpus = $1 AND era = ANY($2) AND term = ANY($3)`,
		c.key(), wanted, keys)
	return eras
}
