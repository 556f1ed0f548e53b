package webhook

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// retention is how long the log of deliveries, and an inbound hook's delivery ids, go back.
const retention = 7 * 24 * time.Hour

// Delivery is one event on its way to one hook. It holds no text: each attempt
// sends the event as it stands then, so deletion and redaction reach it.
type Delivery struct {
	ID        string
	Event     string
	Seq       int64
	Addressee string
	Thread    string // the direct thread whose text it carries
	State     string
	Attempts  int
	Status    int
	Problem   string
	CreatedAt int64 // when the event happened
	TriedAt   int64
	DueAt     int64
	ExpiresAt int64 // a failure after this is final

	// position is the seq of the event that makes a new delivery. It is not stored.
	position int64
}

const deliveryColumns = `id, event, seq, addressee, thread, state, attempts, status, problem,
	created_at, tried_at, due_at, expires_at`

const (
	selectDeliveries = `SELECT ` + deliveryColumns + ` FROM webhook_deliveries WHERE webhook = $1 `
	// pendingTable is the table for a statement about pending deliveries, which are few among those that are kept.
	pendingTable = `webhook_deliveries /* via webhook_deliveries_due */`
)

// Fields lists the columns' destinations.
func (d *Delivery) Fields() []any {
	return []any{
		&d.ID, &d.Event, &d.Seq, &d.Addressee, &d.Thread, &d.State, &d.Attempts, &d.Status, &d.Problem,
		&d.CreatedAt, &d.TriedAt, &d.DueAt, &d.ExpiresAt,
	}
}

// enqueue puts a delivery in the outbox, for the first time or again, to be sent from a given time on.
func (h *Hook) enqueue(tx *db.Tx, d *Delivery, due, now int64) {
	if d.ID == "" {
		d.ID = uuid.Must(uuid.NewV7()).String()
	}
	d.State, d.Problem, d.DueAt = wire.DeliveryPending, "", due
	d.ExpiresAt = now + formats[h.Format].retryFor.Microseconds()
	if d.Event == wire.EventWebhookTest {
		d.ExpiresAt = now // A test is not retried: its caller sees the result.
	}
	h.saveDelivery(tx, d)
}

func (h *Hook) saveDelivery(tx *db.Tx, d *Delivery) {
	tx.Exec(`INSERT INTO webhook_deliveries (webhook, board, `+deliveryColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
		ON CONFLICT (webhook, id) DO UPDATE SET state = $8, attempts = $9, status = $10, problem = $11,
			tried_at = $13, due_at = $14, expires_at = $15`,
		h.ID, h.Board, d.ID, d.Event, d.Seq, d.Addressee, d.Thread, d.State, d.Attempts, d.Status, d.Problem,
		d.CreatedAt, d.TriedAt, d.DueAt, d.ExpiresAt)
}

// getDelivery returns the hook's delivery with this id, or nil.
func (h *Hook) getDelivery(tx *db.Tx, id string) *Delivery {
	return db.One[Delivery](tx, selectDeliveries+`AND id = $2`, h.ID, id)
}

// isQueued reports whether the hook has had a delivery of the same event to the same addressee.
func (h *Hook) isQueued(tx *db.Tx, d *Delivery) bool {
	return db.Value[int](tx, `SELECT 1 FROM webhook_deliveries /* via webhook_deliveries_by_age */
		WHERE board = $1 AND created_at = $2 AND webhook = $3 AND seq = $4 AND event = $5 AND addressee = $6 LIMIT 1`,
		h.Board, d.CreatedAt, h.ID, d.Seq, d.Event, d.Addressee) != 0
}

// stillPending returns those of these deliveries that are pending now, in the same order.
func (h *Hook) stillPending(tx *db.Tx, deliveries []*Delivery) []*Delivery {
	ids := make([]string, len(deliveries))
	for i, d := range deliveries {
		ids[i] = d.ID
	}
	states := map[string]string{}
	var id, state string
	tx.Each([]any{&id, &state}, func() { states[id] = state },
		`SELECT id, state FROM webhook_deliveries WHERE webhook = $1 AND id = ANY($2)`, h.ID, ids)
	return slices.DeleteFunc(slices.Clone(deliveries),
		func(d *Delivery) bool { return states[d.ID] != wire.DeliveryPending })
}

// Next returns the pending deliveries that are due first, whether or not their time has come.
func (h *Hook) Next(tx *db.Tx, limit int) []*Delivery {
	return db.All[Delivery](tx, `SELECT `+deliveryColumns+` FROM `+pendingTable+`
		WHERE webhook = $1 AND state = 'pending' ORDER BY due_at, seq, id LIMIT $2`, h.ID, limit)
}

// listThreads lists the direct threads that the hook's deliveries come from.
func (h *Hook) listThreads(tx *db.Tx) []string {
	return db.Values[string](tx, `SELECT DISTINCT thread FROM webhook_deliveries /* via webhook_deliveries_by_thread */
		WHERE webhook = $1 AND thread <> ''`, h.ID)
}

// listDeliveries returns the deliveries before an id, newest first, less those from some threads.
func (h *Hook) listDeliveries(tx *db.Tx, before string, hidden []string, limit int) []*Delivery {
	return db.All[Delivery](tx, selectDeliveries+`AND id < $2 AND NOT (thread = ANY($3)) ORDER BY id DESC LIMIT $4`,
		h.ID, before, hidden, limit)
}

// Pending counts the deliveries that wait, less those from some threads.
func (h *Hook) Pending(tx *db.Tx, hidden []string) int {
	return db.Value[int](tx,
		`SELECT count(*) FROM `+pendingTable+` WHERE webhook = $1 AND state = 'pending' AND NOT (thread = ANY($2))`,
		h.ID, hidden)
}

// sweep deletes the finished deliveries and the inbound delivery ids that are too old to keep.
func sweep(tx *board.Tx) {
	before := tx.Now - retention.Microseconds()
	tx.DB.DeleteSome("webhook_deliveries", "webhook, id", `board = $1 AND created_at < $2 AND state <> 'pending'`,
		tx.BoardID, before)
	tx.DB.DeleteSome("inbound_receipts", "hook, key", `board = $1 AND created_at < $2`, tx.BoardID, before)
}
