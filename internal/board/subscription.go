package board

import (
	"fmt"
	"slices"

	"aboard/internal/board/channel"
	"aboard/internal/board/event"
	"aboard/internal/board/inbox"
	"aboard/internal/board/message"
	"aboard/internal/db"
	"aboard/internal/webhook"
	"aboard/internal/wire"
)

// viewerOf is whose eyes a webhook has: its creator's.
func viewerOf(h *webhook.Hook) channel.Viewer {
	return channel.Viewer{Actor: h.Creator, Human: true, Reads: true, Threads: true}
}

// owed returns the deliveries that the events after a seq make for a webhook, and the seq that they reach.
func (s *scene) owed(h *webhook.Hook, after int64) (owed []*webhook.Delivery, upTo int64) {
	events, upTo := event.After(s.board, after, feedBatch)
	events = slices.DeleteFunc(events, func(e *event.Event) bool { return h.Channel != "" && e.Channel != "" && e.Channel != h.Channel })
	addressed := map[int64][]string{}
	if len(events) > 0 && (h.Wants(wire.EventMessageAddressed) || h.Actor != "") {
		seqs := make([]int64, len(events))
		for i, e := range events {
			seqs[i] = e.Seq
		}
		for _, w := range inbox.Of(s.board, seqs...) {
			if h.Actor == "" || w.Actor == h.Actor {
				addressed[w.Seq] = append(addressed[w.Seq], w.Actor)
			}
		}
	}
	for _, e := range events {
		owed = append(owed, s.deliveriesOf(h, e, addressed[e.Seq])...)
	}
	return owed, upTo
}

func (s *scene) deliveriesOf(h *webhook.Hook, e *event.Event, addressed []string) (all []*webhook.Delivery) {
	thread := ""
	if e.Channel != "" {
		c := s.channel(e.Channel)
		if !viewerOf(h).Sees(c) {
			return nil
		}
		if c.Direct() {
			thread = c.ID
		}
	}
	add := func(kind, to string) {
		// A program gets every event. A person is told of a message once, in the most urgent way.
		if h.Wants(kind) && (len(all) == 0 || !h.ForPeople()) {
			all = append(all, &webhook.Delivery{Event: kind, Seq: e.Seq, Addressee: to, Thread: thread, CreatedAt: e.CreatedAt})
		}
	}
	isNew := e.Kind == wire.EventMessageCreated
	if isNew && e.Message.Flagged {
		add(wire.EventMessageFlagged, "")
	}
	if h.ForPeople() && len(addressed) > 1 {
		addressed = []string{""} // It is to nobody in particular.
	}
	for _, to := range addressed {
		add(wire.EventMessageAddressed, to)
	}
	if !isNew || h.Actor == "" || len(addressed) > 0 {
		add(e.Kind, "")
	}
	return all
}

// payload returns a delivery's event as it stands now, or nil if its message has been deleted.
func (s *scene) payload(h *webhook.Hook, d *webhook.Delivery) *wire.WebhookPayload {
	link := func(path string) string { return fmt.Sprintf("%s/%s?board=%s", s.core.URL(), path, s.board.ID) }
	p := &wire.WebhookPayload{
		Type: d.Event, Timestamp: db.Time(d.CreatedAt),
		Data: wire.WebhookData{Board: wire.Board{ID: s.board.ID, Name: s.board.Name}, URL: link("")},
	}
	if d.Event == wire.EventWebhookTest {
		return p
	}
	found, _ := s.dispatches(d.Seq-1, 1)
	if len(found) == 0 || found[0].seq != d.Seq || found[0].place.Channel != nil && !viewerOf(h).Sees(found[0].place.Channel) {
		return nil
	}
	p.Data.EventData = found[0].dataFor(viewerOf(h), "")
	switch m := p.Data.Message; {
	case m != nil:
		p.Data.URL = link(fmt.Sprint("m/", m.Seq))
	case p.Data.Channel != nil:
		p.Data.URL = link(fmt.Sprint("m/", p.Data.Channel.LastSeq))
	}
	if d.Addressee != "" {
		p.Data.To, p.Data.Notice, p.Data.Addressed = s.actor(d.Addressee).Handle, s.notice(message.Get(s.board, d.Seq), d.Addressee), new(true)
	}
	return p
}
