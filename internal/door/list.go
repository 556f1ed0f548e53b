package door

import (
	"bytes"
	"io"
	"iter"
	"net/http"
)

// WriteList responds with a JSON object whose first field is a list, and encodes a long one as [EncodeList] does.
func WriteList[T any](w http.ResponseWriter, r *http.Request, answer any, list *[]T, rest iter.Seq2[[]T, error]) {
	if rest == nil && len(*list) <= FewItems {
		WriteJSON(w, r, http.StatusOK, answer)
		return
	}
	w.Header()["Content-Type"], w.Header()["Cache-Control"] = jsonType, noStore
	WriteInParts(r)
	if err := EncodeList(w, answer, list, rest); err != nil {
		Abort(r, err)
	}
}

// WriteInParts says that an answer takes several writes, so that its reservation does not shrink to the first.
func WriteInParts(r *http.Request) { stateOf(r.Context()).inParts = true }

// EncodeList writes an object whose first field is a list as one line of JSON, a few items at a time.
// List points to that field of answer. If it has only the first items, rest yields the others in parts.
func EncodeList[T any](w io.Writer, answer any, list *[]T, rest iter.Seq2[[]T, error]) error {
	first := *list
	*list = []T{}
	var frame bytes.Buffer
	if err := Encode(&frame, answer); err != nil {
		return err
	}
	out := listWriter[T]{w: w, buf: emptyBuffer()}
	defer recycle(out.buf)
	out.buf.Write(frame.Next(bytes.IndexByte(frame.Bytes(), '[') + 1))
	if err := out.write(first); err != nil {
		return err
	}
	if rest != nil {
		if err := out.writeParts(rest); err != nil {
			return err
		}
	}
	out.buf.Write(frame.Bytes())
	_, err := out.buf.WriteTo(w)
	return err
}

// listWriter writes the items of a JSON list, with commas between them.
type listWriter[T any] struct {
	w     io.Writer
	buf   *bytes.Buffer
	begun bool
}

func (l *listWriter[T]) write(items []T) error {
	for i := range items {
		if l.begun {
			l.buf.WriteByte(',')
		}
		l.begun = true
		if err := Encode(l.buf, &items[i]); err != nil {
			return err
		}
		l.buf.Truncate(l.buf.Len() - len("\n"))
		if l.buf.Len() < chunkSize {
			continue
		}
		if _, err := l.buf.WriteTo(l.w); err != nil {
			return err
		}
	}
	return nil
}

func (l *listWriter[T]) writeParts(parts iter.Seq2[[]T, error]) error {
	for items, err := range parts {
		if err == nil {
			err = l.write(items)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Abort ends a response whose status is already sent, so that the client sees that it is incomplete. It logs err if
// that is the server's fault, and does not return.
func Abort(r *http.Request, err error) {
	if !stateOf(r.Context()).writeFailed {
		_ = Problem(r.Context(), err)
	}
	panic(http.ErrAbortHandler)
}
