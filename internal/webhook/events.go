package webhook

import (
	"fmt"
	"slices"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

// viewerOf says what a webhook may see: what its creator may.
func viewerOf(h *Hook) store.Viewer {
	return store.Viewer{Actor: h.Creator, Human: true, Reads: true, Threads: true}
}

// newDeliveries returns the deliveries that the events after a seq make for a webhook, and the seq that they reach.
func newDeliveries(tx *board.Tx, h *Hook, after int64) (deliveries []*Delivery, upTo int64) {
	events, upTo := tx.ListEvents(after, eventBatch)
	events = slices.DeleteFunc(events,
		func(e *store.Event) bool { return h.Channel != "" && e.Channel != "" && e.Channel != h.Channel })
	addressed := map[int64][]string{}
	if len(events) > 0 && (h.wants(wire.EventMessageAddressed) || h.Actor != "") {
		seqs := make([]int64, len(events))
		for i, e := range events {
			seqs[i] = e.Seq
		}
		for _, w := range tx.ListWords(seqs...) {
			if h.Actor == "" || w.Actor == h.Actor {
				addressed[w.Seq] = append(addressed[w.Seq], w.Actor)
			}
		}
	}
	for _, e := range events {
		deliveries = append(deliveries, deliveriesOf(tx, h, e, addressed[e.Seq])...)
	}
	return deliveries, upTo
}

func deliveriesOf(tx *board.Tx, h *Hook, e *store.Event, addressed []string) (all []*Delivery) {
	thread := ""
	if e.Channel != "" {
		c := tx.Channel(e.Channel)
		if !viewerOf(h).Sees(c) {
			return nil
		}
		if c.Direct() {
			thread = c.ID
		}
	}
	add := func(kind, to string) {
		// A program gets every event. A person is told of a message once, in the most urgent way.
		if h.wants(kind) && (len(all) == 0 || !h.forPeople()) {
			all = append(all, &Delivery{Event: kind, Seq: e.Seq, Addressee: to, Thread: thread, CreatedAt: e.CreatedAt})
		}
	}
	isNew := e.Kind == wire.EventMessageCreated
	if isNew && e.Message.Flagged {
		add(wire.EventMessageFlagged, "")
	}
	if h.forPeople() && len(addressed) > 1 {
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

// loadPayload returns a delivery's event as it stands now, or nil if its message has been deleted.
func loadPayload(tx *board.Tx, h *Hook, d *Delivery) *wire.WebhookPayload {
	link := func(path string) string { return fmt.Sprintf("%s/%s?board=%s", tx.Core.URL, path, tx.BoardID) }
	p := &wire.WebhookPayload{
		Type: d.Event, Timestamp: db.Time(d.CreatedAt),
		Data: wire.WebhookData{Board: wire.Board{ID: tx.BoardID, Name: tx.BoardName()}, URL: link("")},
	}
	if d.Event == wire.EventWebhookTest {
		return p
	}
	found, _ := stream.Load(tx, d.Seq-1, 1)
	if len(found) == 0 || found[0].Seq != d.Seq {
		return nil
	}
	if c := found[0].Channel.Channel; c != nil && !viewerOf(h).Sees(c) {
		return nil
	}
	p.Data.EventData = found[0].DataFor(viewerOf(h), "")
	switch m := p.Data.Message; {
	case m != nil:
		p.Data.URL = link(fmt.Sprint("m/", m.Seq))
	case p.Data.Channel != nil:
		p.Data.URL = link(fmt.Sprint("m/", p.Data.Channel.LastSeq))
	}
	if d.Addressee != "" {
		p.Data.To = tx.Actor(d.Addressee).Handle
		p.Data.Notice = tx.Notice(found[0].Message, d.Addressee)
		p.Data.Addressed = new(true)
	}
	return p
}
