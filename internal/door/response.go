package door

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"sync"

	"aboard/internal/fault"
)

var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	noStore     = []string{"no-store"}

	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

func emptyBuffer() *bytes.Buffer {
	buf, _ := buffers.Get().(*bytes.Buffer)
	buf.Reset()
	return buf
}

// recycle returns a buffer to the pool, unless a rare large answer has grown it.
func recycle(buf *bytes.Buffer) {
	if buf.Cap() <= 256<<10 {
		buffers.Put(buf)
	}
}

// Encode appends v to buf as one line of JSON, with <, > and & left as they are.
func Encode(buf *bytes.Buffer, v any) error {
	encoder := json.NewEncoder(buf)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// WriteJSON responds with v as JSON.
func WriteJSON(w http.ResponseWriter, r *http.Request, status int, v any) {
	if err := write(w, status, jsonType, v); err != nil {
		WriteProblem(w, r, err)
	}
}

// WriteProblem responds with err as application/problem+json.
func WriteProblem(w http.ResponseWriter, r *http.Request, err error) {
	problem := PrepareProblem(w, r, err)
	_ = write(w, problem.Status, problemType, problem) // A problem always encodes.
}

// PrepareProblem converts err as Problem does and sets the headers that go with it, but writes nothing.
// It is for a door that has its own error body.
func PrepareProblem(w http.ResponseWriter, r *http.Request, err error) *fault.Problem {
	problem := Problem(r.Context(), err)
	if problem.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="aboard"`)
	}
	overloaded := problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusServiceUnavailable
	if problem.RetryAfter > 0 || overloaded {
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(problem.RetryAfter.Seconds())))))
	}
	return problem
}

// Problem converts err to the problem to send. An internal error is logged under the request's id,
// and its cause is removed so that a second call does not log it again.
func Problem(ctx context.Context, err error) *fault.Problem {
	problem := fault.From(err)
	if problem.Status < http.StatusInternalServerError || problem.Cause == nil {
		return problem
	}
	if ctx.Err() != nil {
		return fault.New(fault.BadRequest, "The request was cancelled before it was answered.")
	}
	state := stateOf(ctx)
	state.middleware.Log.ErrorContext(ctx, "request failed", "id", state.id, "error", problem.Cause)
	logged := *problem
	logged.Cause = nil
	return &logged
}

// write fails only if v cannot be encoded, and has then written nothing.
func write(w http.ResponseWriter, status int, contentType []string, v any) error {
	buf := emptyBuffer()
	defer recycle(buf)
	if err := Encode(buf, v); err != nil {
		return err
	}
	header := w.Header()
	header["Content-Type"] = contentType
	header["Cache-Control"] = noStore
	header["Content-Length"] = []string{strconv.Itoa(buf.Len())}
	w.WriteHeader(status)
	_, _ = w.Write(buf.Bytes()) // It fails only if the client has disconnected.
	return nil
}
