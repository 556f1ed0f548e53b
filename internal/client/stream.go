package client

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"aboard/internal/wire"
)

// The server pings every 15 seconds, so a longer silence means that the connection is dead.
const streamIdleTimeout = 50 * time.Second

// StreamQuery narrows a stream and says where it starts.
type StreamQuery struct {
	Channels []string
	// After replays what followed this seq. Nil starts at the present.
	After *int64
	// OnCall shows the agent as on call.
	OnCall bool
	// Opened, if set, is called each time the stream is connected.
	Opened func()
}

// Event is one server-sent event. Seq is 0 for one that is not durable.
type Event struct {
	Seq  int64
	Name string
	Data []byte
}

// Decode reads the event's data.
func (e Event) Decode() (wire.EventData, error) {
	var data wire.EventData
	if err := json.Unmarshal(e.Data, &data); err != nil {
		return data, fmt.Errorf("decode a %s event: %w", e.Name, err)
	}
	return data, nil
}

// Stream yields the board's events. When the connection drops it reconnects indefinitely, resuming after the last id
// that it saw. It ends when ctx does, or after yielding a permanent error.
func (c *Client) Stream(ctx context.Context, q StreamQuery) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		var backoff Backoff
		for {
			more, err := c.streamOnce(ctx, &q, &backoff, yield)
			if !more || ctx.Err() != nil {
				return
			}
			if err != nil && !IsTransient(err) {
				yield(Event{}, err)
				return
			}
			if !backoff.Wait(ctx, err) {
				return
			}
		}
	}
}

// streamOnce reads one connection to its end, moving q.After as it goes.
func (c *Client) streamOnce(
	ctx context.Context, q *StreamQuery, backoff *Backoff, yield func(Event, error) bool,
) (more bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	query := url.Values{}
	if len(q.Channels) > 0 {
		query.Set("channels", strings.Join(q.Channels, ","))
	}
	if q.After != nil {
		query.Set("after", strconv.FormatInt(*q.After, 10))
	}
	if q.OnCall {
		query.Set("onCall", "true")
	}
	// A stream has its own pings, so it needs no health checks.
	unwatched := *c
	unwatched.Timeout = 0
	timer := time.AfterFunc(streamIdleTimeout, cancel)
	defer timer.Stop()
	body, err := unwatched.Open(ctx, Request{Method: http.MethodGet, Path: Path("stream"), Query: query})
	if err != nil {
		return true, err
	}
	defer body.Close()
	*backoff = Backoff{}
	if q.Opened != nil {
		q.Opened()
	}
	for event := range Events(&idleTimeoutReader{body, timer}) {
		if event.Seq != 0 {
			q.After = new(event.Seq)
		}
		if event.Data != nil && !yield(event, nil) {
			return false, nil
		}
	}
	return true, nil
}

type idleTimeoutReader struct {
	io.Reader
	timer *time.Timer
}

func (w *idleTimeoutReader) Read(p []byte) (int, error) {
	w.timer.Reset(streamIdleTimeout)
	defer w.timer.Stop()
	return w.Reader.Read(p)
}

// Events parses server-sent events until r ends or fails. An event that is cut
// short is dropped, and one that only carries an id has nil Data.
func Events(r io.Reader) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, 16<<20)
		var event Event
		for lines.Scan() {
			if len(lines.Bytes()) == 0 {
				if (event.Data != nil || event.Seq != 0) && !yield(event) {
					return
				}
				event = Event{}
				continue
			}
			field, value, _ := strings.Cut(lines.Text(), ":")
			value = strings.TrimPrefix(value, " ")
			switch field {
			case "id":
				event.Seq, _ = strconv.ParseInt(value, 10, 64)
			case "event":
				event.Name = value
			case "data":
				if event.Data != nil {
					event.Data = append(event.Data, '\n')
				}
				event.Data = append(event.Data, value...)
			}
		}
	}
}
