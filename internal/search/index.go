package search

import (
	"maps"
	"slices"

	"aboard/internal/db"
)

const (
	// Batch is the most texts that one transaction indexes, which bounds how long posts wait for it.
	Batch      = 1024
	batchBytes = 1 << 20
	// Slack is how many texts are cheaper to read at each search than to index.
	Slack = 32
)

// mark says how far a corpus has been indexed, and sizes that part.
type mark struct{ seq, docs, length int64 }

func (c Corpus) mark(tx *db.Tx) (m mark) {
	tx.Row([]any{&m.seq, &m.docs, &m.length}, `SELECT seq, docs, length FROM search_marks WHERE corpus = $1`, c.key())
	return m
}

func (c Corpus) setMark(tx *db.Tx, m mark) {
	tx.Exec(`INSERT INTO search_marks (corpus, seq, docs, length) VALUES ($1, $2, $3, $4)
		ON CONFLICT (corpus) DO UPDATE SET seq = excluded.seq, docs = excluded.docs, length = excluded.length`,
		c.key(), m.seq, m.docs, m.length)
}

// Behind reports whether more than this many texts wait to be indexed.
func (c Corpus) Behind(tx *db.Tx, texts int) bool {
	return db.Value[int64](tx, `SELECT seq FROM (`+c.Select+` AND seq > $2 ORDER BY seq LIMIT 1 OFFSET $3) AS next`,
		c.Board, c.mark(tx).seq, texts) != 0
}

// Advance indexes a batch of the texts past the mark. It needs the board's lock.
func (c Corpus) Advance(tx *db.Tx) {
	m := c.mark(tx)
	docs := c.after(tx, m.seq, Batch)
	if len(docs) == 0 {
		return
	}
	era, size := docs[0].Seq/eraSize, 0
	rows, counts := map[int64][]byte{}, map[int64]uint8{}
	for _, doc := range docs {
		if doc.Seq/eraSize != era || size > batchBytes {
			break
		}
		p := doc.cut(counts)
		for term, count := range counts {
			p.count = count
			rows[term] = p.appendTo(rows[term])
		}
		size += len(doc.Text)
		m = mark{doc.Seq, m.docs + 1, m.length + int64(p.length)}
	}
	c.extend(tx, era, rows)
	c.setMark(tx, m)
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
	if m := c.mark(tx); seq <= m.seq {
		c.replace(tx, m, c.load(tx, []int64{seq}), nil)
	}
}

// Rewrite runs change, which alters the texts at these seqs, and keeps the index true to them.
func (c Corpus) Rewrite(tx *db.Tx, seqs []int64, change func()) {
	m := c.mark(tx)
	indexed := slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return seq > m.seq })
	before := c.load(tx, indexed)
	change()
	c.replace(tx, m, before, c.load(tx, indexed))
}

func (c Corpus) replace(tx *db.Tx, m mark, before, after []*Doc) {
	if len(before) == 0 {
		return
	}
	// Every row that either wording touches is written once, however many of the texts it lists.
	edits := map[int64]map[int64][]posting{}
	edit := func(doc *Doc, sign int64) {
		era, counts := doc.Seq/eraSize, map[int64]uint8{}
		if edits[era] == nil {
			edits[era] = map[int64][]posting{}
		}
		p := doc.cut(counts)
		for term, count := range counts {
			added := edits[era][term]
			if p.count = count; sign > 0 {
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
	c.setMark(tx, m)
}

// splice takes the changed texts out of the rows of an era that added names, and puts its postings in.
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
