package boardtest

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"aboard/internal/wire"
)

// Event is one server-sent event.
type Event struct {
	ID   string // "" if it is not durable
	Seq  int64  // ID, where that is a number
	Name string
	Data string
	wire.EventData
}

// Stream reads server-sent events.
type Stream struct {
	caller *Caller
	path   string
	lastID string
	events chan Event
	cancel context.CancelFunc
}

// Stream opens /v1/stream with a query, which may be "".
func (c *Caller) Stream(query string) *Stream {
	c.board.t.Helper()
	return c.Listen("/v1/stream?" + query)
}

// Listen opens an event stream at any path, until the test ends.
func (c *Caller) Listen(path string) *Stream {
	t := c.board.t
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	answer, err := c.send(ctx, "GET "+path, nil) //nolint:bodyclose // read closes it
	if err != nil {
		t.Fatalf("open %s: %v", path, err)
	}
	if answer.StatusCode != http.StatusOK ||
		!strings.HasPrefix(answer.Header.Get("Content-Type"), "text/event-stream") {
		body, _ := io.ReadAll(answer.Body)
		t.Fatalf("want a stream, but %s answered %d %s", path, answer.StatusCode, body)
	}
	s := &Stream{
		caller: c, path: path, lastID: c.header.Get("Last-Event-ID"), events: make(chan Event, 256), cancel: cancel,
	}
	go s.read(ctx, answer.Body)
	return s
}

func (s *Stream) read(ctx context.Context, body io.ReadCloser) {
	defer close(s.events)
	defer func() { _ = body.Close() }()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 1<<20)
	var e Event
	for lines.Scan() {
		field, value, _ := strings.Cut(lines.Text(), ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case field == "id":
			e.ID = value
		case field == "event":
			e.Name = value
		case field == "data":
			e.Data += value
		case lines.Text() == "" && e.Data != "":
			select {
			case s.events <- e:
			case <-ctx.Done():
				return
			}
			e = Event{}
		case lines.Text() == "":
			e = Event{}
		}
	}
}

func (s *Stream) next(want string) (e Event, open bool) {
	t := s.caller.board.t
	t.Helper()
	select {
	case e, open = <-s.events:
	case <-time.After(WaitTimeout):
		t.Fatalf("the stream of @%s gave no %s", s.caller.Handle, want)
	}
	if !open {
		return e, false
	}
	if err := json.Unmarshal([]byte(e.Data), &e.EventData); err != nil {
		t.Fatalf("event %s has the data %s: %v", e.Name, e.Data, err)
	}
	if e.ID != "" {
		s.lastID = e.ID
		e.Seq, _ = strconv.ParseInt(e.ID, 10, 64)
	}
	return e, true
}

func (s *Stream) until(want string, found func(Event) bool) []Event {
	s.caller.board.t.Helper()
	var events []Event
	for {
		e, open := s.next(want)
		if !open {
			s.caller.board.t.Fatalf("the stream of @%s ended with no %s", s.caller.Handle, want)
		}
		events = append(events, e)
		if found(e) {
			return events
		}
	}
}

// Next returns the next event of this name, passing over others.
func (s *Stream) Next(name string) Event {
	s.caller.board.t.Helper()
	events := s.until(name, func(e Event) bool { return e.Name == name })
	return events[len(events)-1]
}

// Through returns every event up to and including the one with this seq. Post
// a last message and read through it to learn that something was not sent.
func (s *Stream) Through(seq int64) []Event {
	s.caller.board.t.Helper()
	return s.until("seq "+strconv.FormatInt(seq, 10), func(e Event) bool { return e.Seq >= seq })
}

// Rest waits for the server to end the stream, and returns what came before that.
func (s *Stream) Rest() []Event {
	s.caller.board.t.Helper()
	var events []Event
	for e, open := s.next("end"); open; e, open = s.next("end") {
		events = append(events, e)
	}
	return events
}

// Close hangs up.
func (s *Stream) Close() { s.cancel() }

// Resume hangs up, and opens the stream again after the last event that the test took.
func (s *Stream) Resume() *Stream {
	s.caller.board.t.Helper()
	s.Close()
	return s.caller.With("Last-Event-ID", s.lastID).Listen(s.path)
}
