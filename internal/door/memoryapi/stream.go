package memoryapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"aboard/internal/board"
	"aboard/internal/door"
	"aboard/internal/memory"
	"aboard/internal/wire"
)

func (a api) stream(w http.ResponseWriter, r *http.Request, c board.Caller) error {
	query, err := readStreamQuery(r)
	if err != nil {
		return err
	}
	if err := door.KeepOpen(r.Context()); err != nil {
		return err
	}
	stream, err := a.services.Memory.StreamEntries(r.Context(), c, query)
	if err != nil {
		return err
	}
	door.ServeSSE(w, r, func(ctx context.Context, out *door.SSE) { pump(ctx, stream, out) })
	return nil
}

// pump writes entries until the stream ends. The API has no error event, so the client just reconnects.
func pump(ctx context.Context, stream *memory.EntryStream, out *door.SSE) {
	defer stream.Close()
	out.SendID(stream.Seq())
	for out.Flush() == nil {
		entries, err := stream.Next(ctx)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				_ = door.Problem(ctx, err) // It is too late to answer, but not to log.
			}
			return
		}
		if len(entries) == 0 {
			out.Comment("ping")
		}
		for _, entry := range entries {
			var data bytes.Buffer
			_ = door.Encode(&data, map[string]wire.Entry{"memory": entry}) // An entry always encodes.
			out.Send(strconv.FormatInt(entry.Seq, 10), "memory", bytes.TrimSpace(data.Bytes()))
		}
	}
}

func readStreamQuery(r *http.Request) (memory.EntryQuery, error) {
	p := paramsOf(r)
	query := memory.EntryQuery{Chat: p.chat()}
	if text := p.values.Get("since"); strings.TrimSpace(text) != "" {
		at, ok := parseSince(text)
		if !ok {
			p.fail("datetime_parsing", "since", "must be an ISO 8601 time, such as 2026-03-05T15:30:00Z.")
		}
		query.Since = &at
	}
	if text := strings.TrimSpace(r.Header.Get("Last-Event-ID")); text != "" {
		seq, err := strconv.ParseInt(text, 10, 64)
		if err != nil || seq < 0 {
			return query, invalid("int_parsing",
				"Last-Event-ID must be the id of an event of this stream.", "header", "last-event-id")
		}
		query.After = &seq
	}
	return query, p.err
}
