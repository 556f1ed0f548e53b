package dump

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// Writer writes a file: Begin, then each Table with its Rows, then End.
type Writer struct {
	out     *bufio.Writer
	text    bytes.Buffer
	encoder *json.Encoder
	sum     chain
}

// Begin writes the header.
func Begin(out io.Writer, h Header) (*Writer, error) {
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10)}
	w.encoder = json.NewEncoder(&w.text)
	w.encoder.SetEscapeHTML(false)
	return w, w.write(line[[]any]{Aboard: magic, Format: format, Header: h})
}

// Table starts a table.
func (w *Writer) Table(name string, columns []string) error {
	return w.write(line[[]any]{Table: name, Columns: columns})
}

// Row writes one row of the table. Bytes are written in base64.
func (w *Writer) Row(values []any) error { return w.write(line[[]any]{Row: values}) }

// End marks the file as whole, and flushes it.
func (w *Writer) End() error {
	if err := w.write(line[[]any]{End: true}); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *Writer) write(l line[[]any]) error {
	w.text.Reset()
	if err := w.encoder.Encode(l); err != nil {
		return err
	}
	w.text.Truncate(w.text.Len() - len("}\n"))
	w.text.WriteString(w.sum.seal(w.text.Bytes()) + "\n")
	_, err := w.out.Write(w.text.Bytes())
	return err
}
