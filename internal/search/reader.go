package search

import (
	"iter"
	"maps"
	"slices"

	"aboard/internal/db"
)

// rowsPerRead is about how many rows of the index a search holds at a time.
const rowsPerRead = 32

// reader gives one search the index as it would be if every text were in it.
type reader struct {
	Corpus
	tx      *db.Tx
	indexed checkpoint
	// tail has the rows of the texts past the checkpoint.
	tail *analyzer
}

// newReader takes the keys of all the rows that will be read.
func (c Corpus) newReader(tx *db.Tx, keys []int64) *reader {
	r := &reader{Corpus: c, tx: tx, indexed: c.checkpoint(tx), tail: newAnalyzer()}
	r.tail.only = map[int64]bool{}
	for _, key := range keys {
		r.tail.only[key] = true
	}
	for seq, read := r.indexed.seq, batchSize; read == batchSize; {
		read = 0
		c.eachAfter(tx, seq, batchSize, func(doc *document) {
			r.tail.add(doc)
			seq, read = doc.Seq, read+1
		})
	}
	return r
}

// totals gives the number of texts and their mean length.
func (r *reader) totals() (docs, meanLength float64) {
	docs = float64(r.indexed.docs + r.tail.docs)
	return docs, max(1, float64(r.indexed.length+r.tail.length)/max(1, docs))
}

// eras yields each era's rows with these keys, newest first.
func (r *reader) eras(keys []int64) iter.Seq2[int64, rows] {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	return func(yield func(int64, rows) bool) {
		span, newest := int64(max(1, rowsPerRead/len(keys))), r.indexed.seq/eraSize
		for first := true; newest >= 0; first = false {
			oldest := max(0, newest-span+1)
			eras := r.readRows(r.tx, keys, oldest, newest)
			if first {
				r.addTail(eras, keys)
			}
			for _, era := range slices.Backward(slices.Sorted(maps.Keys(eras))) {
				if !yield(era, eras[era]) {
					return
				}
			}
			newest = oldest - 1
			if len(eras) == 0 {
				newest = r.eraBefore(oldest) // A restored board has a long run of eras with nothing in them.
			}
		}
	}
}

func (r *reader) addTail(eras map[int64]rows, keys []int64) {
	for era, added := range r.tail.eras {
		if eras[era] == nil {
			eras[era] = rows{}
		}
		for _, key := range keys {
			eras[era][key] = append(eras[era][key], added[key]...)
		}
	}
}

// eraBefore gives the newest earlier era that has any row, or -1.
func (r *reader) eraBefore(era int64) int64 {
	before := int64(-1)
	r.tx.Row([]any{&before}, `SELECT era FROM search_terms WHERE corpus = $1 AND era < $2 ORDER BY era DESC LIMIT 1`,
		r.key(), era)
	return before
}
