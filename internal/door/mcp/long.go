package mcp

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"sync"

	"aboard/internal/door"
)

// longResult writes a result that can take megabytes. The SDK would copy such a text about ten times,
// so it gets a placeholder instead.
type longResult func(io.Writer) error

// response is a ResponseWriter that writes each long result in the place of its placeholder.
type response struct {
	http.ResponseWriter
	r *http.Request

	mu      sync.Mutex
	results map[string]longResult // by placeholder
}

// placeholderFor returns the text to give the SDK for a long result.
func (w *response) placeholderFor(result longResult) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.results == nil {
		w.results = map[string]longResult{}
	}
	placeholder := rand.Text()
	w.results[placeholder] = result
	return placeholder
}

// Write relies on the SDK to write each message in one piece.
func (w *response) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.results) > 0 {
		door.WriteInParts(w.r)
	}
	return len(message), w.expand(message)
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) expand(text []byte) error {
	for placeholder, result := range w.results {
		before, after, found := bytes.Cut(text, []byte(placeholder))
		if !found {
			continue
		}
		if err := w.expand(before); err != nil {
			return err
		}
		if err := result(quoter{w.ResponseWriter}); err != nil {
			return err
		}
		return w.expand(after)
	}
	_, err := w.ResponseWriter.Write(text)
	return err
}

// quoter writes a line of JSON as the inside of a JSON string. Its only control character is the one that ends it.
type quoter struct{ io.Writer }

var quoteJSON = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "")

func (q quoter) Write(text []byte) (int, error) {
	_, err := io.WriteString(q.Writer, quoteJSON.Replace(string(text)))
	return len(text), err
}
