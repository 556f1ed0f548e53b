// Package dump is the file that carries a whole database between engines and releases.
//
// It is JSON Lines: a header, then each table's columns followed by its rows,
// then an end. Every line closes with the CRC-32 of all the lines so far, less
// their own sums, so damage shows at the very line that was changed, lost or moved.
//
//	{"aboard":"export","format":1,"schema":2,"rows":41,"sum":"…"}
//	{"table":"settings","columns":["name","value"],"sum":"…"}
//	{"row":["url","http://127.0.0.1:7420"],"sum":"…"}
//	{"end":true,"sum":"…"}
//
// Files outlive releases, so a reader must go on taking every format that was ever written.
package dump

import (
	"fmt"
	"hash/crc32"
)

const (
	magic  = "export"
	format = 1
)

// Header says what a file holds.
type Header struct {
	Schema int64 `json:"schema,omitempty"` // the last migration that its tables had
	Rows   int64 `json:"rows,omitempty"`
}

// line is any line, less its sum.
type line[Row any] struct {
	Aboard string `json:"aboard,omitempty"`
	Format int    `json:"format,omitempty"`
	Header
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns,omitempty"`
	Row     Row      `json:"row,omitempty"`
	End     bool     `json:"end,omitempty"`
}

// sealSize is the length of a line's ending.
const sealSize = len(`,"sum":"00000000"}`)

// chain is the checksum of the lines so far.
type chain uint32

// seal adds a line's opening part, and returns the ending that belongs to it.
func (c *chain) seal(opening []byte) string {
	*c = chain(crc32.Update(uint32(*c), crc32.IEEETable, opening))
	return fmt.Sprintf(`,"sum":"%08x"}`, uint32(*c))
}
