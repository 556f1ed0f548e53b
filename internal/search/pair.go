package search

import (
	"encoding/binary"
	"iter"

	"aboard/internal/search/words"
)

const (
	// pairRows is how many rows an era has for pairs. Most pairs occur once, so a row for each would slow indexing.
	// Their keys are the numbers below it.
	pairRows = 256
	pairSize = 4
)

// pair is a hash of two words in a row, as they are spelled and however common. The index lists the pairs of each
// text, so that a phrase is found without reading the texts that have its words apart.
type pair uint32

// pairsIn yields the pairs of a flattened text, each with its length in bytes.
func pairsIn(flat string) iter.Seq2[pair, int] {
	return func(yield func(pair, int) bool) {
		var last uint64
		lastSize := 0
		for run := range words.Runs(flat) {
			next := uint64(hash(run))
			const mixer = 0x9e3779b97f4a7c15 // Any large odd number spreads the bits.
			if lastSize > 0 && !yield(pair((last*mixer+next)*mixer>>40), lastSize+len(run)) {
				return
			}
			last, lastSize = next, len(run)
		}
	}
}

func (p pair) key() int64 { return int64(p>>16) % pairRows }

// appendTo adds an entry: the text's offset in its era, and the part of the hash that is not in the row's key.
func (p pair) appendTo(row []byte, seq int64) []byte {
	row = binary.LittleEndian.AppendUint16(row, uint16(seq%eraSize))
	return binary.LittleEndian.AppendUint16(row, uint16(p))
}

// offsets lists the texts of an era that have the pair, in order.
func (p pair) offsets(in rows) (offsets []int) {
	for row := in[p.key()]; len(row) >= pairSize; row = row[pairSize:] {
		if binary.LittleEndian.Uint16(row[2:]) == uint16(p) {
			offsets = append(offsets, readOffset(row))
		}
	}
	return offsets
}

// entrySize is the size of the entries in the row with this key.
func entrySize(key int64) int {
	if 0 <= key && key < pairRows {
		return pairSize
	}
	return postingSize
}
