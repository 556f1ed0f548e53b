package search

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"strings"

	"aboard/internal/search/words"
)

const (
	// eraSize is how many seqs share a row of the index. It keeps the rows that
	// are being appended to small and side by side, and an offset in 16 bits.
	eraSize     = 1 << 14
	postingSize = 14
	asksBit     = 1 << 15
)

// posting records that a text contains a term. It has all that the first ranking pass needs, so that only the best
// texts are ever loaded.
type posting struct {
	seq           int64
	place, author uint32 // hashes: what is returned is checked against the ids themselves
	n             uint16 // wraps, which does no harm, since only nearby texts are compared
	count, length uint8
	asks          bool
}

func (p posting) appendTo(row []byte) []byte {
	offset := uint16(p.seq % eraSize)
	if p.asks {
		offset |= asksBit
	}
	row = binary.LittleEndian.AppendUint16(row, offset)
	row = binary.LittleEndian.AppendUint16(row, p.n)
	row = binary.LittleEndian.AppendUint32(row, p.place)
	row = binary.LittleEndian.AppendUint32(row, p.author)
	return append(row, p.count, p.length)
}

func readPosting(era int64, b []byte) posting {
	offset := binary.LittleEndian.Uint16(b)
	return posting{
		seq:    era*eraSize + int64(offset&^asksBit),
		asks:   offset&asksBit != 0,
		n:      binary.LittleEndian.Uint16(b[2:]),
		place:  binary.LittleEndian.Uint32(b[4:]),
		author: binary.LittleEndian.Uint32(b[8:]),
		count:  b[12],
		length: b[13],
	}
}

// replacePosting puts an encoded posting, or none, in the place of a seq in a row.
func replacePosting(row []byte, era, seq int64, encoded []byte) []byte {
	i, found := sort.Find(len(row)/postingSize, func(i int) int {
		return cmp.Compare(seq, readPosting(era, row[i*postingSize:]).seq)
	})
	start, end := i*postingSize, i*postingSize
	if found {
		end += postingSize
	}
	return slices.Replace(row, start, end, encoded...)
}

// analyze fills counts with a text's term frequencies, and returns the fields that all its postings share.
func (d *document) analyze(counts map[int64]uint8) posting {
	clear(counts)
	p := posting{
		seq: d.Seq, place: shortHash(d.Place), author: shortHash(d.Author),
		n:    uint16(d.N),
		asks: strings.Contains(d.Text+" ", "? ") || strings.Contains(d.Text, "?\n") || strings.Contains(d.Text, "？"),
	}
	for word := range words.In(d.Text) {
		if word.Kind == words.Filler {
			continue
		}
		if term := hash(word.Term); counts[term] < math.MaxUint8 {
			counts[term]++
		}
		if (word.Kind == words.Plain || word.Kind == words.Pair) && p.length < math.MaxUint8 {
			p.length++
		}
	}
	return p
}
