package door

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	// writeTimeout is how long a reader may take to accept one write before it is dropped.
	writeTimeout = 10 * time.Second
	// flushThreshold bounds the size of one write, so that writeTimeout does not apply to a whole long replay.
	flushThreshold = 32 << 10
)

// SSE writes server-sent events. After a write fails nothing more is written, and Flush returns that error.
// It is not safe for concurrent use.
type SSE struct {
	out          deadlineWriter
	writeTimeout time.Duration
	// hijacked is whether out is a connection taken from net/http. Its deadline is then not reset after a write.
	hijacked bool
	deadline time.Time
	// queued is nil between writes, so an idle stream holds no buffer.
	queued *bytes.Buffer
	err    error
}

type deadlineWriter interface {
	io.Writer
	SetWriteDeadline(time.Time) error
}

// ServeSSE responds with the events that pump writes. Pump's context ends when the client disconnects.
//
// Over HTTP/1 it hijacks the connection and returns before pump does, so pump must use neither w nor r.
// That frees net/http's buffers and goroutine stack, which are most of the memory of an idle stream.
func ServeSSE(w http.ResponseWriter, r *http.Request, pump func(context.Context, *SSE)) {
	if r.ProtoMajor == 1 {
		// The body is not chunked, and ends with the connection.
		w.Header().Set("Transfer-Encoding", "identity")
	}
	events := OpenSSE(w)
	if r.Method == http.MethodHead {
		events.err = http.ErrBodyNotAllowed
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		pump(r.Context(), events)
		return
	}
	events.out, events.hijacked = conn, true
	state := stateOf(r.Context())
	state.hijacked = true
	// The request's context ends when the handler returns, so the stream gets its own, with the same id.
	detached := &requestState{middleware: state.middleware, id: state.id}
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), stateKey{}, detached))
	go func() {
		defer cancel()
		_, _ = conn.Read(make([]byte, 1)) // The client sends nothing more, so any result means that it is done.
	}()
	go func() {
		defer conn.Close()
		defer func() {
			if cause := recover(); cause != nil {
				_ = Problem(ctx, PanicError(cause))
			}
		}()
		pump(ctx, events)
	}()
}

// OpenSSE starts an event stream. It sends a comment at once, so that the headers get through a proxy.
func OpenSSE(w http.ResponseWriter) *SSE {
	if state, ok := w.(*requestState); ok {
		w = state.ResponseWriter // A stream sets its own deadlines.
	}
	header := w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")
	s := &SSE{out: flushWriter{w, http.NewResponseController(w)}, writeTimeout: writeTimeout}
	s.Comment("open")
	_ = s.Flush() // The next Flush reports it.
	return s
}

// flushWriter is a response that sends each write at once.
type flushWriter struct {
	w io.Writer
	*http.ResponseController
}

func (f flushWriter) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err == nil {
		err = f.Flush()
	}
	return n, err
}

// Send queues an event. An empty id or name is left out.
func (s *SSE) Send(id, name string, data []byte) {
	if id != "" {
		s.queue("id: ", id, "\n")
	}
	if name != "" {
		s.queue("event: ", name, "\n")
	}
	s.queue("data: ")
	// A line break in the data must not be able to start a field or an event.
	// IndexAny alone would be slow for JSON, which has none.
	for bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 {
		end := bytes.IndexAny(data, "\r\n")
		s.queued.Write(data[:end])
		s.queue("\ndata: ")
		data = data[end+1:]
	}
	s.queued.Write(data)
	s.queue("\n\n")
	if s.queued.Len() >= flushThreshold {
		_ = s.Flush() // The next Flush reports it.
	}
}

// SendID queues an id with no event, which tells the reader where to resume.
func (s *SSE) SendID(seq int64) { s.queue("id: ", strconv.FormatInt(seq, 10), "\n\n") }

// Comment queues a line that readers ignore, such as a ping.
func (s *SSE) Comment(text string) { s.queue(": ", text, "\n\n") }

// Flush sends what is queued. After an error the stream is over.
func (s *SSE) Flush() error {
	if s.queued == nil {
		return s.err
	}
	if s.err == nil {
		s.err = s.write(s.queued.Bytes())
	}
	recycle(s.queued)
	s.queued = nil
	return s.err
}

// write sends data under a deadline. Setting one fails only on a closed connection, where Write fails too.
func (s *SSE) write(data []byte) error {
	if time.Until(s.deadline) < s.writeTimeout*9/10 {
		s.deadline = time.Now().Add(s.writeTimeout)
		_ = s.out.SetWriteDeadline(s.deadline)
	}
	_, err := s.out.Write(data)
	if !s.hijacked { // Over HTTP/2 a deadline ends the stream even while nothing is being written.
		s.deadline = time.Time{}
		_ = s.out.SetWriteDeadline(s.deadline)
	}
	return err
}

func (s *SSE) queue(parts ...string) {
	if s.queued == nil {
		s.queued = emptyBuffer()
	}
	for _, part := range parts {
		s.queued.WriteString(part)
	}
}
