package search

import "encoding/binary"

const (
	// eraSize is how many seqs share a row of the index. It keeps the rows that are being appended to small and side
	// by side, and a search holds only a few eras at a time.
	eraSize     = 1 << 14
	postingSize = 13
	// The bits above a seq's offset in its era.
	datedBit = 1 << 14
	asksBit  = 1 << 15
	// severalForms stands for the form of a term that a text spells in more than one way.
	severalForms = 0
)

// posting records that a text contains a term. It has all that a bound on the text's score needs, so that only the
// best texts are ever loaded.
type posting struct {
	profile
	usage
}

// profile is what all the postings of a text share.
type profile struct {
	seq    int64
	place  uint32 // a hash, as author is: what is returned is checked against the ids themselves
	author uint16
	n      uint16 // wraps, which does no harm, since only nearby texts are compared
	length uint8
	// asks marks a text with a question in it, and dated one that names a time.
	asks, dated bool
}

// usage is how a text uses a term.
type usage struct {
	count uint8
	form  uint8 // a hash of its spelling
}

func (u usage) mayBeSpelled(form uint8) bool { return u.form == form || u.form == severalForms }

func (p posting) appendTo(row []byte) []byte {
	offset := uint16(p.seq % eraSize)
	if p.asks {
		offset |= asksBit
	}
	if p.dated {
		offset |= datedBit
	}
	row = binary.LittleEndian.AppendUint16(row, offset)
	row = binary.LittleEndian.AppendUint16(row, p.n)
	row = binary.LittleEndian.AppendUint32(row, p.place)
	row = binary.LittleEndian.AppendUint16(row, p.author)
	return append(row, p.length, p.count, p.form)
}

// read fills a profile from the posting that a row begins with.
func (p *profile) read(era int64, row []byte) {
	offset := binary.LittleEndian.Uint16(row)
	p.seq = era*eraSize + int64(offset%eraSize)
	p.asks, p.dated = offset&asksBit != 0, offset&datedBit != 0
	p.n = binary.LittleEndian.Uint16(row[2:])
	p.place = readPlace(row)
	p.author = binary.LittleEndian.Uint16(row[8:])
	p.length = readLength(row)
}

// readOffset reads a seq's offset in its era, with which both a posting and a pair's entry begin.
func readOffset(row []byte) int { return int(binary.LittleEndian.Uint16(row) % eraSize) }

func readPlace(row []byte) uint32 { return binary.LittleEndian.Uint32(row[4:]) }

func readLength(row []byte) uint8 { return row[10] }

func readUsage(row []byte) usage { return usage{count: row[11], form: row[12]} }
