package webhook

import (
	"fmt"
	"slices"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// A push of a flag lasts only as long as the flag. Once that closes, a push that has not gone out is dropped, and one
// that may have is withdrawn, by a delivery of its own.

// newMessageEvents are the events under which a new message can be pushed.
var newMessageEvents = []string{wire.EventMessageFlagged, wire.EventMessageAddressed, wire.EventMessageCreated}

// pushes reports whether the hook's deliveries are notifications that can be withdrawn.
func (h *Hook) pushes() bool { return h.Format == wire.FormatNtfy }

// tooLate reports whether an event would push a flag that has closed.
func (h *Hook) tooLate(tx *board.Tx, event string, m *store.Message) bool {
	return h.pushes() && slices.Contains(newMessageEvents, event) && m.Flagged && !tx.FlagOpen(m)
}

// withdrawalsOf returns a withdrawal for each of an event's closed flags whose push was ever queued. A push's state
// is not consulted: one that timed out, or was under way in a crash, may still have arrived.
func withdrawalsOf(tx *board.Tx, h *Hook, closed *store.Event) (all []*Delivery) {
	if !h.pushes() {
		return nil
	}
	for _, m := range tx.ListMessages(closed.Messages) {
		push := db.One[Delivery](tx.DB, `SELECT `+deliveryColumns+`
			FROM webhook_deliveries /* via webhook_deliveries_by_age */
			WHERE board = $1 AND created_at = $2 AND webhook = $3 AND seq = $4 LIMIT 1`,
			h.Board, m.CreatedAt, h.ID, m.Seq)
		if push != nil {
			all = append(all, &Delivery{
				Event: wire.EventPushWithdrawn, Seq: m.Seq, Thread: push.Thread, CreatedAt: closed.CreatedAt,
				position: closed.Seq,
			})
		}
	}
	return all
}

// sequenceID is the name by which ntfy knows a message's push. It takes up to 64 letters, digits, - and _.
func sequenceID(p *wire.WebhookPayload) string {
	return fmt.Sprintf("%s-%d", p.Data.Board.ID, p.Data.Message.Seq)
}
