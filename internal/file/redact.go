package file

import (
	"slices"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
)

var texts = &store.TextTable{Name: "files", BySeq: true}

// place says who can read a file: those who can read its channel, or else its uploader.
func (f *file) place() string {
	if f.Message == 0 {
		return "uploads of " + f.Author
	}
	return f.Channel
}

func othersUploads(op *board.Op) (places []string) {
	for _, author := range db.Values[string](op.DB, `SELECT DISTINCT author FROM files `+whereUnposted, op.BoardID) {
		if author != op.Caller.ActorID {
			places = append(places, (&file{Author: author}).place())
		}
	}
	return places
}

// Unchanged reports whether no redaction has rewritten any of a message's files.
func Unchanged(tx *board.Tx, m *store.Message) bool {
	return !slices.ContainsFunc(m.Files, func(id string) bool { return get(tx, id).Version != 0 })
}

// holds reports whether mask would change a text file. Each part is read with the end of what came before it, since
// the text can lie across them.
func (f *file) holds(tx *board.Tx, longest int, mask func(string) string) bool {
	var window []byte
	for n := int64(0); f.IsText() && n*partSize < f.Size; n++ {
		window = append(window[max(0, len(window)-2*longest):], f.part(tx, n)...) // UTF-16 can double a length.
		if text := decode(f.File, window); mask(text) != text {
			return true
		}
	}
	return false
}

func findTexts(op *board.Op, q store.TextQuery, mask func(string) string) (rows []store.TextRow) {
	where, bound := `seq > $2`, any(q.After)
	if q.Seqs != nil {
		where, bound = `seq = ANY($2) AND seq > 0`, q.Seqs
	}
	for _, f := range db.All[file](op.DB, selectFiles+`WHERE board = $1 AND `+where, op.BoardID, bound) {
		if slices.Contains(q.Hidden, f.place()) {
			continue
		}
		if mask(f.Name) != f.Name || f.holds(op.Tx, q.Longest, mask) {
			rows = append(rows, store.TextRow{
				Table: texts, Seq: f.Seq, Writer: f.Author, Subject: f.ID, Place: f.place(), Bulk: int(f.Size),
				Message: f.Message,
			})
		}
	}
	return rows
}

// maskTexts holds one whole file at a time, since a mask moves all that follows it into other parts.
func maskTexts(op *board.Op, rows []store.TextRow, mask func(string) string) {
	for _, row := range rows {
		f := db.One[file](op.DB, selectFiles+`WHERE id = $1`, row.Subject)
		if f.IsText() {
			data := encode(f.File, mask(decode(f.File, f.read(op.Tx, 0, f.Size))))
			var parts int64
			for part := range slices.Chunk(data, partSize) {
				savePart(op.Tx, f.ID, parts, part)
				parts++
			}
			op.DB.Exec(`DELETE FROM file_parts WHERE file = $1 AND n >= $2`, f.ID, parts)
			f.Size = int64(len(data))
		}
		op.DB.Exec(`UPDATE files SET name = $2, size = $3, version = version + 1 WHERE id = $1`,
			f.ID, mask(f.Name), f.Size)
	}
	op.Edited()
}
