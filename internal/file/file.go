// Package file keeps the files that messages carry, in the database.
//
// A file is uploaded first, and is then its uploader's alone until a post lists it. From then on it can be read by
// exactly those who can read that message, and is deleted with it. It is stored and moved a part at a time.
package file

import (
	"slices"
	"strings"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// partSize is part of the stored format: an offset gives a part's number.
	partSize = 128 << 10
	// keepUnposted is how long a file waits for its post, and maxUnposted how many of one actor's can.
	keepUnposted = 24 * time.Hour
	maxUnposted  = 100
)

// Service has the package's operations.
type Service struct {
	core  *board.Core
	quota int64
}

// New returns the service. quota is how many bytes of files one board can have.
func New(core *board.Core, quota int64) *Service { return &Service{core, quota} }

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	tables := []string{"files", "file_parts"}
	return board.Feature{
		Name:    "file",
		Tables:  []store.Table{{Name: "files"}, {Name: "file_parts"}},
		Exports: []board.Export{{Tables: tables, Page: exportPart}},
		Sweeps:  []board.Sweep{{Tables: tables, Board: sweep}},
		Texts: []board.Texts{{
			Table: texts, Also: []string{"file_parts"}, Find: findTexts, Mask: maskTexts, Hidden: othersUploads,
			Counter: func(counts *wire.Redacted) *int { return &counts.Files },
		}},
		CheckPost: checkPost, OnPost: onPost, OnDelete: onDelete, Describe: describe,
	}
}

// file is a row of files. The migration describes its columns.
type file struct {
	wire.File
	Author    string
	Seq       int64
	Message   int64
	Channel   string
	Version   int64
	CreatedAt int64
}

const selectFiles = `SELECT id, name, size, type, author, seq, message, channel, version, created_at FROM files `

// Fields lists the columns' destinations.
func (f *file) Fields() []any {
	return []any{&f.ID, &f.Name, &f.Size, &f.Type, &f.Author, &f.Seq, &f.Message, &f.Channel, &f.Version, &f.CreatedAt}
}

func (f *file) expired(tx *board.Tx) bool {
	return f.Message == 0 && tx.Now-f.CreatedAt >= keepUnposted.Microseconds()
}

// get returns a whole file of the board, or nil.
func get(tx *board.Tx, ref string) *file {
	f := db.One[file](tx.DB, selectFiles+`WHERE id = $1 AND board = $2`, input.ID(ref), tx.BoardID)
	if f == nil || f.Seq == 0 || f.expired(tx) {
		return nil
	}
	return f
}

// find returns a file that the caller may read.
func find(op *board.Op, ref string) (*file, error) {
	f := get(op.Tx, ref)
	switch {
	case f != nil && f.Message == 0 && f.Author == op.Caller.ActorID:
		return f, nil
	case f != nil && f.Message != 0 && op.Viewer.Knows(op.Channel(f.Channel)):
		_, err := op.FindReadable(f.Channel)
		return f, err
	}
	return nil, fault.New(fault.NotFound, "There is no such file. A message lists its files with their ids.")
}

func (f *file) part(tx *board.Tx, n int64) []byte {
	return db.Value[[]byte](tx.DB, `SELECT data FROM file_parts WHERE file = $1 AND n = $2`, f.ID, n)
}

// read returns up to size bytes from an offset.
func (f *file) read(tx *board.Tx, offset, size int64) []byte {
	end := min(offset+size, f.Size)
	data := make([]byte, 0, max(end-offset, 0))
	for at := offset; at < end; at = offset + int64(len(data)) {
		part := f.part(tx, at/partSize)[at%partSize:]
		data = append(data, part[:min(int64(len(part)), end-at)]...)
	}
	return data
}

func savePart(tx *board.Tx, id string, n int64, data []byte) {
	tx.DB.Exec(`INSERT INTO file_parts (file, n, data) VALUES ($1, $2, $3)
		ON CONFLICT (file, n) DO UPDATE SET data = excluded.data`, id, n, data)
}

func remove(tx *board.Tx, id string) {
	tx.DB.Exec(`DELETE FROM file_parts WHERE file = $1`, id)
	tx.DB.Exec(`DELETE FROM files WHERE id = $1`, id)
}

const whereUnposted = `/* via files_unposted */ WHERE board = $1 AND message = 0 `

// sweep deletes one file that was never posted.
func sweep(tx *board.Tx) {
	for _, f := range db.All[file](tx.DB, selectFiles+whereUnposted+`AND created_at <= $2 LIMIT 1`,
		tx.BoardID, tx.Now-keepUnposted.Microseconds()) {
		remove(tx, f.ID)
	}
}

func checkPost(op *board.Op, p *board.Post) error {
	if n := len(p.Request.Files); n > wire.MaxFiles {
		return fault.New(fault.Invalid, "files has %d ids, and a message takes at most %d.", n, wire.MaxFiles)
	}
	var ids []string
	for _, ref := range p.Request.Files {
		switch f := get(op.Tx, ref); {
		case f == nil || f.Author != op.Caller.ActorID:
			return invalidFiles("files has %.40q, which is not the id of a file that you uploaded in the last day. "+
				"Send one with `aboard post --file PATH`, or POST /v1/files.", strings.TrimSpace(ref))
		case f.Message != 0:
			return invalidFiles("The file %s is already in message %d. Cite that, or upload it again.", f.ID, f.Message)
		case !slices.Contains(ids, f.ID):
			ids = append(ids, f.ID)
		}
	}
	p.Message.Files = ids
	return nil
}

func invalidFiles(format string, args ...any) error {
	problem := fault.New(fault.Invalid, format, args...)
	problem.Field = "files"
	return problem
}

func onPost(op *board.Op, p *board.Post) {
	for _, id := range p.Message.Files {
		op.DB.Exec(`UPDATE files SET message = $2, channel = $3 WHERE id = $1`, id, p.Message.Seq, p.Channel.ID)
	}
}

func onDelete(op *board.Op, m *store.Message) {
	for _, id := range m.Files {
		remove(op.Tx, id)
	}
}

func describe(tx *board.Tx, messages []*store.Message, details []board.Details) {
	for i, m := range messages {
		for _, id := range m.Files {
			details[i].Files = append(details[i].Files, get(tx, id).File)
		}
	}
}

// maxParts is more than any file has. A redaction can make one longer, but not that much.
const maxParts = 1 << 12

// exportPart gives one part of a posted file. The cursor is a file's seq and the number of a part.
func exportPart(op *board.Op, upTo, cursor int64) (lines []wire.ExportLine, next int64) {
	f := db.One[file](op.DB, selectFiles+`WHERE board = $1 AND seq >= $2 AND message > 0 AND message <= $3
		ORDER BY seq LIMIT 1`, op.BoardID, cursor/maxParts, upTo)
	if f == nil {
		return nil, 0
	}
	n := max(0, cursor-f.Seq*maxParts)
	if n*partSize >= f.Size || !op.Sees(f.Channel) {
		return nil, (f.Seq + 1) * maxParts
	}
	part := &wire.FilePart{File: f.File, Offset: n * partSize, Data: f.part(op.Tx, n)}
	return []wire.ExportLine{{Type: wire.LineFile, File: part}}, f.Seq*maxParts + n + 1
}
