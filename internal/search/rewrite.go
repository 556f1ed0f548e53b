package search

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sort"

	"aboard/internal/db"
)

// Remove takes a text out of the index. It must still be there to be read.
func (c Corpus) Remove(tx *db.Tx, seq int64) {
	if m := c.checkpoint(tx); seq <= m.seq {
		c.replace(tx, m, c.analyze(tx, []int64{seq}), newAnalyzer())
	}
}

// Rewrite runs change, which alters the texts at these seqs, and keeps the index true to them.
func (c Corpus) Rewrite(tx *db.Tx, seqs []int64, change func()) {
	m := c.checkpoint(tx)
	indexed := slices.DeleteFunc(slices.Clone(seqs), func(seq int64) bool { return seq > m.seq })
	before := c.analyze(tx, indexed)
	change()
	c.replace(tx, m, before, c.analyze(tx, indexed))
}

func (c Corpus) analyze(tx *db.Tx, seqs []int64) *analyzer {
	var docs []document
	c.eachOf(tx, seqs, func(doc *document) { docs = append(docs, *doc) })
	slices.SortFunc(docs, func(a, b document) int { return cmp.Compare(a.Seq, b.Seq) })
	a := newAnalyzer()
	for i := range docs {
		a.add(&docs[i])
	}
	return a
}

// replace swaps the entries of some texts for those of their new wording.
func (c Corpus) replace(tx *db.Tx, m checkpoint, before, after *analyzer) {
	if before.docs == 0 {
		return
	}
	for era, removed := range before.eras {
		c.splice(tx, era, removed, after.eras[era])
	}
	c.setCheckpoint(tx, checkpoint{m.seq, m.docs + after.docs - before.docs, m.length + after.length - before.length})
}

// splice writes each row that changes once. A row is updated in place, so that SQLite writes only the pages that
// differ.
func (c Corpus) splice(tx *db.Tx, era int64, removed, added rows) {
	changed := slices.AppendSeq(slices.Collect(maps.Keys(removed)), maps.Keys(added))
	changed = slices.DeleteFunc(changed, func(key int64) bool { return bytes.Equal(removed[key], added[key]) })
	slices.Sort(changed)
	changed = slices.Compact(changed)
	if len(changed) == 0 {
		return
	}
	corpus, stored, fresh := c.key(), c.readRows(tx, changed, era, era)[era], rows{}
	for _, key := range changed {
		row, found := stored[key]
		row = replaceEntries(row, entrySize(key), removed[key], added[key])
		switch {
		case len(row) == 0:
			tx.Exec(`DELETE FROM search_terms WHERE corpus = $1 AND era = $2 AND term = $3`, corpus, era, key)
		case found:
			tx.Exec(`UPDATE search_terms SET postings = $4 WHERE corpus = $1 AND era = $2 AND term = $3`,
				corpus, era, key, row)
		default:
			fresh[key] = row
		}
	}
	c.extend(tx, era, fresh)
}

// replaceEntries takes every entry of the texts in removed out of a row, and puts those of added in their places.
func replaceEntries(row []byte, size int, removed, added []byte) []byte {
	start := func(offset int) int {
		return size * sort.Search(len(row)/size, func(i int) bool { return readOffset(row[i*size:]) >= offset })
	}
	for entry := range slices.Chunk(removed, size) {
		row = slices.Delete(row, start(readOffset(entry)), start(readOffset(entry)+1))
	}
	for entry := range slices.Chunk(added, size) {
		row = slices.Insert(row, start(readOffset(entry)+1), entry...)
	}
	return row
}
