package window

import (
	"bytes"
	"io"
	"net/http"

	"aboard/internal/door"
)

const (
	// maxBuffered is how much of a page is held back, so that an error sends no part of an ordinary one.
	maxBuffered = 256 << 10
	// mainMark stands in the document for its view. No escaped text can contain it.
	mainMark = "<main-view>"
)

// write responds with a template.
func (win *window) write(w http.ResponseWriter, r *http.Request, status int, name string, data any) {
	writeHTML(w, r, status, func(out io.Writer) error { return win.templates.ExecuteTemplate(out, name, data) })
}

// writeDocument responds with a view inside the document.
func (win *window) writeDocument(w http.ResponseWriter, r *http.Request, status int, view string, v *pageContext) {
	writeHTML(w, r, status, func(out io.Writer) error {
		var document bytes.Buffer
		v.Main = mainMark
		if err := win.templates.ExecuteTemplate(&document, "document", v); err != nil {
			return err
		}
		before, after, _ := bytes.Cut(document.Bytes(), []byte(mainMark))
		if _, err := out.Write(before); err != nil {
			return err
		}
		if err := win.templates.ExecuteTemplate(out, view, v); err != nil {
			return err
		}
		_, err := out.Write(after)
		return err
	})
}

func writeHTML(w http.ResponseWriter, r *http.Request, status int, render func(io.Writer) error) {
	out := &htmlWriter{w: w, status: status}
	door.WriteInParts(r)
	switch err := render(out); {
	case err == nil:
		_ = out.flush() // It fails only if the client has gone or stalled.
	case out.begun:
		door.Abort(r, err)
	default:
		door.WriteProblem(w, r, err)
	}
}

// htmlWriter sends a page whenever it has maxBuffered bytes of it.
type htmlWriter struct {
	w      http.ResponseWriter
	status int
	buf    bytes.Buffer
	begun  bool
}

func (h *htmlWriter) Write(html []byte) (int, error) {
	h.buf.Write(html)
	if h.buf.Len() < maxBuffered {
		return len(html), nil
	}
	return len(html), h.flush()
}

func (h *htmlWriter) flush() error {
	if !h.begun {
		h.begun = true
		h.w.Header().Set("Content-Type", "text/html; charset=utf-8")
		h.w.WriteHeader(h.status)
	}
	_, err := h.buf.WriteTo(h.w)
	return err
}
