package file

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/secret"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// overlap is how much of one part is checked again with the next, since a credential can lie across the two.
const overlap = 4 << 10

// senders admits a caller that can post somewhere.
func senders(c board.Caller) error {
	if c.Scopes.Has(store.ScopeDM) {
		return nil
	}
	return board.Posters(c)
}

// upload is a file on its way in.
type upload struct {
	*Service
	caller      board.Caller
	allowSecret bool
	file        wire.File
	tail        []byte // the end of the last part
}

// Upload stores a file, which a post of the caller's can then list. If it fails, nothing of the file stays.
// The body must fail with a *fault.Problem, since any other error counts as its end.
func (s *Service) Upload(
	ctx context.Context, c board.Caller, asked wire.NewFile, body io.Reader,
) (*wire.OneFile, error) {
	if err := senders(c); err != nil {
		return nil, err
	}
	name, err := cleanName(asked.Name)
	if err != nil {
		return nil, err
	}
	u := &upload{
		Service: s, caller: c, allowSecret: asked.AllowSecret, file: wire.File{ID: uuid.NewString(), Name: name},
	}
	answer, err := u.run(ctx, body)
	if err != nil && u.file.Size > 0 {
		// If this fails too, the sweep takes what is left.
		_ = s.core.WriteBackground(context.WithoutCancel(ctx), c.BoardID, func(tx *board.Tx) error {
			remove(tx, u.file.ID)
			return nil
		})
	}
	return answer, err
}

// cleanName drops a path's folders, and the characters that could disguise a name.
func cleanName(path string) (string, error) {
	name, err := input.Line("name", path[strings.LastIndexAny(path, `/\`)+1:])
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return -1
		}
		return r
	}, name))
	if err == nil && strings.Trim(name, ".") == "" {
		err = fault.New(fault.Invalid, "Give the file's name, as in /v1/files?name=fix.diff.")
	}
	return name, err
}

func (u *upload) run(ctx context.Context, body io.Reader) (*wire.OneFile, error) {
	buffer := make([]byte, partSize)
	for n := int64(0); ; n++ {
		size, err := io.ReadFull(body, buffer)
		if _, refused := errors.AsType[*fault.Problem](err); refused {
			return nil, err
		}
		if size == 0 {
			break
		}
		part := buffer[:size]
		if err := u.check(part); err != nil {
			return nil, err
		}
		err = u.core.Update(ctx, u.caller, senders, func(op *board.Op) error { return u.save(op, n, part) })
		if err != nil {
			return nil, err
		}
		u.file.Size += int64(size)
	}
	if u.file.Size == 0 {
		return nil, fault.New(fault.Invalid, "The file is empty. Send its bytes as the request's body.")
	}
	return board.Write(ctx, u.core, u.caller, senders, func(op *board.Op, answer *wire.OneFile) error {
		if err := u.checkQuota(op, 0); err != nil {
			return err
		}
		op.DB.Exec(`UPDATE files SET seq = $2 WHERE id = $1`, u.file.ID, op.NextSeq())
		answer.File = u.file
		return nil
	})
}

// check looks at the next part before it is stored.
func (u *upload) check(part []byte) error {
	if u.file.Size == 0 {
		u.file.Type = typeOf(part)
	}
	if u.file.Size+int64(len(part)) > wire.MaxFileBytes {
		return ErrTooLarge()
	}
	if !u.file.IsText() || u.allowSecret {
		return nil
	}
	if what, found := secret.Detect(decode(u.file, append(u.tail, part...))); found {
		return fault.New(fault.LooksLikeSecret, "The file looks like it holds a credential (%s), so it was not kept. "+
			"Take that out, or say allowSecret if it is harmless.", what)
	}
	u.tail = bytes.Clone(part[max(0, len(part)-overlap):])
	return nil
}

// ErrTooLarge refuses a file that is over the limit.
func ErrTooLarge() error {
	return fault.New(fault.TooLarge, "A file is at most 10 MiB (%d bytes). Compress it, or send the part that matters.",
		wire.MaxFileBytes)
}

// typeOf judges a file by its start. HTML and SVG are plain text here, so that nothing takes them for a page.
func typeOf(start []byte) string {
	sniffed := http.DetectContentType(start)
	switch {
	case strings.Contains(sniffed, "utf-16"), sniffed == "application/pdf":
		return sniffed
	// A text can begin as another format does, or have a control character, but it has no NUL.
	case strings.HasPrefix(sniffed, "text/"), !bytes.Contains(start, []byte{0}):
		return "text/plain; charset=utf-8"
	}
	return sniffed
}

func (u *upload) save(op *board.Op, n int64, part []byte) error {
	if n == 0 {
		waiting := db.Value[int](op.DB,
			`SELECT count(*) FROM files `+whereUnposted+`AND author = $2 AND created_at > $3`,
			op.BoardID, u.caller.ActorID, op.Now-keepUnposted.Microseconds())
		if waiting >= maxUnposted {
			return fault.New(fault.Conflict,
				"You have %d files that no post lists, which is the limit. Each is dropped after a day.", maxUnposted)
		}
		if err := u.checkQuota(op, len(part)); err != nil {
			return err
		}
		op.DB.Exec(`INSERT INTO files (id, board, author, name, type, size, seq, message, channel, version, created_at)
			VALUES ($1, $2, $3, $4, $5, 0, 0, 0, '', 0, $6)`,
			u.file.ID, op.BoardID, u.caller.ActorID, u.file.Name, u.file.Type, op.Now)
	}
	savePart(op.Tx, u.file.ID, n, part)
	op.DB.Exec(`UPDATE files SET size = size + $2 WHERE id = $1`, u.file.ID, int64(len(part)))
	return nil
}

// minCharge is what the smallest file counts as, so that the quota also bounds their number.
const minCharge = 16 << 10

func (u *upload) checkQuota(op *board.Op, more int) error {
	used := db.Value[int64](op.DB, `SELECT CAST(coalesce(sum(CASE WHEN size > $2 THEN size ELSE $2 END), 0) AS BIGINT)
		FROM files WHERE board = $1`, op.BoardID, int64(minCharge))
	if used+int64(more) > u.quota {
		return fault.New(fault.Conflict, "The board's files would take more than its quota of %d MiB, so this one "+
			"was not kept. Delete messages that have files, or have --file-quota raised.", u.quota>>20)
	}
	return nil
}
