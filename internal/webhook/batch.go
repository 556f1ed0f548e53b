package webhook

import (
	"fmt"
	"slices"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/inbox"
	"aboard/internal/store"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

// maxGap is how far apart two events' seqs may be for one read to load both, with those between them.
const maxGap = 4

// batch is the deliveries that a round has yet to send. Their payloads are read together.
type batch struct {
	deliveries []*Delivery

	hook     *Hook
	payloads map[string]*wire.WebhookPayload // by delivery; nil if there is nothing left to send
	seq      int64                           // the board's, when the payloads were last known to be current
}

// take removes the first delivery.
func (b *batch) take() (id string, payload *wire.WebhookPayload) {
	id, b.deliveries = b.deliveries[0].ID, b.deliveries[1:]
	return id, b.payloads[id]
}

// refresh reads the payloads, unless it has them and they are current. It drops what is no longer pending.
func (b *batch) refresh(tx *board.Tx, hookID string) {
	if b.payloads != nil && tx.Seq() == b.seq {
		return
	}
	b.hook = getHook(tx, hookID)
	switch {
	case b.hook == nil:
		b.deliveries = nil
	case b.payloads == nil || !b.hook.enabled() || mayHaveChanged(tx, b.seq):
		b.deliveries = b.hook.stillPending(tx.DB, b.deliveries)
		b.payloads = map[string]*wire.WebhookPayload{}
		events := loadEvents(tx, b.deliveries)
		for _, d := range b.deliveries {
			b.payloads[d.ID] = payloadOf(tx, b.hook, d, events[d.Seq])
		}
	}
	b.seq = tx.Seq()
}

// mayHaveChanged reports whether anything after a seq, such as a deletion or a redaction, could alter earlier events.
func mayHaveChanged(tx *board.Tx, after int64) bool {
	events, upTo := tx.ListEvents(after, roundSize)
	return upTo != tx.Seq() || slices.ContainsFunc(events, func(e *store.Event) bool {
		return e.Kind != wire.EventMessageCreated && e.Kind != wire.EventActorJoined
	})
}

// loadEvents returns the deliveries' events by seq, with one read for each run of them.
func loadEvents(tx *board.Tx, deliveries []*Delivery) map[int64]*stream.Event {
	var seqs []int64
	for _, d := range deliveries {
		if d.Event != wire.EventWebhookTest && d.Event != wire.EventPushWithdrawn {
			seqs = append(seqs, d.Seq)
		}
	}
	slices.Sort(seqs)
	events := map[int64]*stream.Event{}
	for len(seqs) > 0 {
		run := 1
		for run < len(seqs) && seqs[run]-seqs[run-1] <= maxGap {
			run++
		}
		found, _ := stream.Load(tx, seqs[0]-1, int(seqs[run-1]-seqs[0])+1)
		for _, e := range found {
			events[e.Seq] = e
		}
		seqs = seqs[run:]
	}
	return events
}

// payloadOf returns what a delivery sends, or nil if its event is gone, hidden from the hook or too late.
func payloadOf(tx *board.Tx, h *Hook, d *Delivery, e *stream.Event) *wire.WebhookPayload {
	link := func(path string) string { return fmt.Sprintf("%s/%s?board=%s", tx.Core.URL, path, tx.BoardID) }
	p := &wire.WebhookPayload{
		Type: d.Event, Timestamp: db.Time(d.CreatedAt),
		Data: wire.WebhookData{Board: wire.Board{ID: tx.BoardID, Name: tx.BoardName()}, URL: link("")},
	}
	if d.Event == wire.EventWebhookTest {
		return p
	}
	if d.Event == wire.EventPushWithdrawn {
		p.Data.Message = &wire.Message{Seq: d.Seq}
		return p
	}
	if e == nil || e.Channel.Channel != nil && !viewerOf(h).Sees(e.Channel.Channel) ||
		h.tooLate(tx, d.Event, e.Message) {
		return nil
	}
	p.Data.EventData = e.DataFor(viewerOf(h), "")
	switch m := p.Data.Message; {
	case m != nil:
		p.Data.URL = link(fmt.Sprint("m/", m.Seq))
	case p.Data.Channel != nil:
		p.Data.URL = link(fmt.Sprint("m/", p.Data.Channel.LastSeq))
	}
	if d.Addressee != "" {
		p.Data.To = tx.Actor(d.Addressee).Handle
		p.Data.Notice = inbox.Notice(tx, e.Message, d.Addressee)
		p.Data.Addressed = new(true)
	}
	return p
}
