package dump

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far above any row, and keeps a file that is no export from filling memory.
const maxLine = 64 << 20

// Reader reads a file: each Table, and after each its Rows. Its errors name the line.
type Reader struct {
	Header

	lines  *bufio.Scanner
	number int
	sum    chain
	at     line[[]json.RawMessage]
	unused bool // at has been read, and not yet given out
}

// Open reads the header.
func Open(in io.Reader) (*Reader, error) {
	r := &Reader{lines: bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))}
	r.lines.Buffer(make([]byte, 64<<10), maxLine)
	text, err := r.text()
	if err != nil {
		return nil, err
	}
	if text == nil {
		return nil, errors.New("the file is empty")
	}
	if json.Unmarshal(text, &r.at) != nil || r.at.Aboard != magic {
		return nil, r.Errorf(
			"this is not the start of a file from `aboard admin export` or `aboard admin backup`, uncompressed")
	}
	if r.at.Format > format {
		return nil, r.Errorf("the file has format %d, from a newer aboard; upgrade this one", r.at.Format)
	}
	r.Header = r.at.Header
	return r, r.check(text)
}

// Errorf makes an error about the line that was read last.
func (r *Reader) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", r.number, fmt.Errorf(format, args...))
}

// Table starts the next table. It returns no name at the end of a file that is whole.
func (r *Reader) Table() (name string, columns []string, err error) {
	if err := r.next(); err != nil {
		return "", nil, err
	}
	if r.at.Table != "" {
		return r.at.Table, r.at.Columns, nil
	}
	if !r.at.End {
		return "", nil, r.Errorf("a table should start here")
	}
	text, err := r.text()
	if text != nil {
		err = r.Errorf("there is more after the export's end")
	}
	return "", nil, err
}

// Row decodes the table's next row into dest, and reports whether there was one.
func (r *Reader) Row(dest []any) (bool, error) {
	if err := r.next(); err != nil {
		return false, err
	}
	r.unused = r.at.Row == nil
	if r.unused {
		return false, nil
	}
	if len(r.at.Row) != len(dest) {
		return false, r.Errorf("the row has %d values for %d columns", len(r.at.Row), len(dest))
	}
	for i, value := range r.at.Row {
		// The decoder's error could quote the value, which may be a secret.
		if json.Unmarshal(value, dest[i]) != nil {
			return false, r.Errorf("value %d is not of its column's type", i+1)
		}
	}
	return true, nil
}

func (r *Reader) next() error {
	if r.unused {
		r.unused = false
		return nil
	}
	text, err := r.text()
	if err != nil {
		return err
	}
	if text == nil {
		return r.Errorf("the file stops here, before the export's end; it was cut short")
	}
	if err := r.check(text); err != nil {
		return err
	}
	r.at = line[[]json.RawMessage]{}
	if json.Unmarshal(text, &r.at) != nil {
		return r.Errorf("the line is not one that an export has")
	}
	return nil
}

// text returns the next line that is not blank, or nil at the end.
func (r *Reader) text() ([]byte, error) {
	for r.lines.Scan() {
		r.number++
		if text := bytes.TrimSpace(r.lines.Bytes()); len(text) > 0 && r.lines.Err() == nil {
			return text, nil
		}
	}
	if err := r.lines.Err(); err != nil {
		return nil, r.Errorf("read on from here: %w", err)
	}
	return nil, nil
}

func (r *Reader) check(text []byte) error {
	cut := max(0, len(text)-sealSize)
	if r.sum.seal(text[:cut]) != string(text[cut:]) {
		return r.Errorf("the checksum is wrong; this line was changed or cut short, or one before it is missing")
	}
	return nil
}
