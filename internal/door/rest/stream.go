package rest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

const eventStream = "text/event-stream"

type streamQuery struct {
	Ticket     string   `query:"ticket" doc:"A ticket, in place of the Authorization header."`
	Board      string   `query:"board" doc:"In place of the X-Aboard-Board header."`
	Channels   []string `query:"channels" doc:"Carry the messages of these channels only. Commas separate names."`
	After      *int64   `query:"after" doc:"Replay what followed this seq. A Last-Event-ID header outranks it."`
	Background bool     `query:"background" doc:"Nobody is looking, so do not count as watching any channel."`
	OnCall     bool     `query:"onCall" doc:"Show this agent as on call while the stream is open."`
}

func (a *api) streams() {
	route(a, op{
		Route: "POST /v1/stream/tickets", ID: "ticket", Summary: "Get a ticket that opens one stream",
		Status: http.StatusCreated,
	}, func(c *call, _ none) (*wire.Ticket, error) { return a.services.Accounts.Ticket(c.ctx, c.Caller) })

	rawRoute(a, op{
		Route: "GET /v1/stream", ID: "stream", Summary: "Follow the board's events", Media: eventStream,
	}, a.stream)
}

func (a *api) stream(c *call, q streamQuery) error {
	query := stream.Query{After: q.After, Background: q.Background, OnCall: q.OnCall}
	for name := range strings.SplitSeq(strings.Join(q.Channels, ","), ",") {
		if strings.TrimSpace(name) != "" {
			query.Channels = append(query.Channels, name)
		}
	}
	if last := c.r.Header.Get("Last-Event-ID"); last != "" {
		seq, err := strconv.ParseInt(last, 10, 64)
		if err != nil {
			return fault.New(fault.Invalid, "Last-Event-ID must be the id of an event, which is a whole number.")
		}
		query.After = &seq
	}
	if err := door.KeepOpen(c.ctx); err != nil {
		return err
	}
	opened, err := a.services.Streams.Open(c.ctx, c.Caller, query)
	if err != nil {
		return err
	}
	resumed := query.After != nil
	door.ServeSSE(c.w, c.r, func(ctx context.Context, events *door.SSE) {
		defer opened.Close()
		if !resumed {
			// Without an id, a client that disconnects before its first event would miss events on reconnecting.
			events.SendID(opened.Seq())
		}
		for events.Flush() == nil {
			frames, err := opened.Next(ctx)
			if err != nil {
				if !errors.Is(err, io.EOF) {
					_ = door.Problem(ctx, err) // The status is already sent, so this only logs.
				}
				return
			}
			send(events, frames)
		}
	})
	return nil
}

func send(events *door.SSE, frames []stream.Frame) {
	if len(frames) == 0 {
		events.Comment("ping")
	}
	for _, frame := range frames {
		id := ""
		if frame.Seq != 0 {
			id = strconv.FormatInt(frame.Seq, 10)
		}
		events.Send(id, frame.Event, frame.Data)
	}
}
