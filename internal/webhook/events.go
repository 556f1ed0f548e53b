package webhook

import (
	"slices"

	"aboard/internal/board"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// viewerOf says what a webhook may see: what its creator may.
func viewerOf(h *Hook) store.Viewer {
	return store.Viewer{Actor: h.Creator, Human: true, Reads: true, Threads: true}
}

// newDeliveries returns the deliveries that each event after a seq makes for a webhook, and the seq that they reach.
func newDeliveries(tx *board.Tx, h *Hook, after int64) (byEvent [][]*Delivery, upTo int64) {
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
		if deliveries := deliveriesOf(tx, h, e, addressed[e.Seq]); len(deliveries) > 0 {
			byEvent = append(byEvent, deliveries)
		}
	}
	return byEvent, upTo
}

func deliveriesOf(tx *board.Tx, h *Hook, e *store.Event, addressed []string) (all []*Delivery) {
	if e.Kind == store.EventFlagsClosed {
		return withdrawalsOf(tx, h, e)
	}
	if h.tooLate(tx, e.Kind, e.Message) {
		return nil
	}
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
			all = append(all, &Delivery{
				Event: kind, Seq: e.Seq, Addressee: to, Thread: thread, CreatedAt: e.CreatedAt, position: e.Seq,
			})
		}
	}
	isNew := e.Kind == wire.EventMessageCreated
	if isNew && e.Message.Flagged {
		add(wire.EventMessageFlagged, "")
	}
	if h.forPeople() && len(addressed) > 1 {
		addressed = []string{""} // It is to nobody in particular.
	}
	slices.Sort(addressed) // Every node must cut an event's deliveries into the same slices.
	for _, to := range addressed {
		add(wire.EventMessageAddressed, to)
	}
	if !isNew || h.Actor == "" || len(addressed) > 0 {
		add(e.Kind, "")
	}
	return all
}
