package file

import (
	"context"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// textPart is how many bytes of a file Text gives at once.
const textPart = 16_000

// Download gives a file's bytes to emit, a part at a time. No transaction is open while emit runs, and it
// stops with an error if the caller loses its access, or the file is deleted or redacted. It tells no news.
func (s *Service) Download(ctx context.Context, c board.Caller, id string, emit func(wire.File, []byte) error) error {
	var first *file
	for n := int64(0); first == nil || n*partSize < first.Size; n++ {
		var part []byte
		err := s.core.View(ctx, c, board.Readers, func(op *board.Op) error {
			f, err := find(op, id)
			switch {
			case err != nil:
				return err
			case first == nil:
				first = f
			case f.Version != first.Version:
				return fault.New(fault.Conflict, "The file was redacted as it was being sent. Fetch it again.")
			}
			part = f.part(op.Tx, n)
			return nil
		})
		if err == nil {
			err = emit(first.File, part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Text gives the part of a text file that starts at an offset in bytes. It ends at the end of a line if it can.
func (s *Service) Text(ctx context.Context, c board.Caller, id string, offset int64) (*wire.FileText, error) {
	return board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, answer *wire.FileText) error {
		f, err := find(op, id)
		switch {
		case err != nil:
			return err
		case !f.IsText():
			return fault.New(fault.Invalid,
				"That file is %s, and not text. Save it with `aboard file %s`.", f.Type, f.ID)
		case offset < 0 || offset >= f.Size:
			return fault.New(fault.Invalid,
				"offset must be from 0 to %d, since the file has %d bytes.", f.Size-1, f.Size)
		}
		data := f.read(op.Tx, offset, textPart)
		if offset+int64(len(data)) < f.Size {
			data = data[:cleanEnd(f.File, data)]
			answer.More, answer.Next = true, offset+int64(len(data))
		}
		author := op.Actor(f.Author)
		answer.File, answer.From, answer.Human = f.File, author.Handle, author.Human()
		answer.Text = strings.TrimPrefix(strings.ToValidUTF8(decode(f.File, data), "\ufffd"), "\ufeff")
		return nil
	})
}

// cleanEnd returns the length of data up to its last line break or, if that is far back, its last whole character.
func cleanEnd(f wire.File, data []byte) int {
	lineBreak, end := encode(f, "\n"), len(data)
	for at := end - len(lineBreak); at > end/2; at -= len(lineBreak) {
		if string(data[at:at+len(lineBreak)]) == string(lineBreak) {
			return at + len(lineBreak)
		}
	}
	for back := 0; back < utf8.UTFMax && strings.HasSuffix(
		strings.ToValidUTF8(decode(f, data[len(data)-16:end]), "\ufffd"), "\ufffd"); back += len(lineBreak) {
		end -= len(lineBreak)
	}
	return end
}

// encodingOf returns a text file's encoding. Any but UTF-16 is left as it is, valid or not.
func encodingOf(f wire.File) encoding.Encoding {
	switch {
	case strings.HasSuffix(f.Type, "utf-16le"):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasSuffix(f.Type, "utf-16be"):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

func decode(f wire.File, data []byte) string {
	text, _ := encodingOf(f).NewDecoder().Bytes(data) // It replaces what it cannot read.
	return string(text)
}

func encode(f wire.File, text string) []byte {
	data, _ := encodingOf(f).NewEncoder().Bytes([]byte(text)) // These encodings have every character.
	return data
}
