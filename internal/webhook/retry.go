package webhook

import (
	"math/rand/v2"
	"time"

	"aboard/internal/db"
	"aboard/internal/wire"
)

// pauses follow a delivery's failures in turn, and the last is repeated. The
// first are short because a blocked agent may be waiting behind them.
var pauses = []time.Duration{
	time.Second, 4 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour,
	3 * time.Hour, 6 * time.Hour,
}

const (
	// After so many failures in a row a receiver gets one attempt in each rest, however much is queued.
	manyFailures = 10
	rest         = 10 * time.Second
	// A hook that has done nothing but fail is pointed out after troubledAfter, and disabled after deadAfter.
	troubledAfter = 10 * time.Minute
	deadAfter     = 5 * 24 * time.Hour
)

// Outcome is how an attempt went.
type Outcome struct {
	Cancelled bool // there was nothing left to send
	Status    int
	Problem   string // "" for success; in this program's words, since a receiver's may repeat the URL or the text

	final bool          // trying again would not help
	gone  bool          // nor would any other delivery get through
	rest  time.Duration // the receiver asked to be left alone
}

// Record writes down an attempt, and when the next is due. The caller saves the hook.
func (h *Hook) Record(tx *db.Tx, d *Delivery, o Outcome, now int64) {
	if o.Cancelled {
		d.State, d.Problem = wire.DeliveryCancelled, "The message was deleted."
		h.saveDelivery(tx, d)
		return
	}
	d.Attempts, d.Status, d.Problem, d.TriedAt = d.Attempts+1, o.Status, o.Problem, now
	if o.Problem == "" {
		d.State = wire.DeliveryDelivered
		h.saveDelivery(tx, d)
		h.succeeded(tx, now)
		return
	}
	pause := pauses[min(d.Attempts, len(pauses))-1]
	pause = max(pause+rand.N(pause/10), o.rest) //nolint:gosec // Jitter needs no secrecy.
	if d.DueAt = now + pause.Microseconds(); o.final || o.gone || !h.Enabled() || now >= d.ExpiresAt {
		d.State = wire.DeliveryFailed
	}
	h.saveDelivery(tx, d)
	h.failed(tx, o, now)
}

func (h *Hook) succeeded(tx *db.Tx, now int64) {
	if h.Failures > 0 {
		// The receiver is back, so what failed only because it was away need not sit out its pause.
		tx.Exec(`UPDATE `+pendingTable+` SET due_at = $2
			WHERE webhook = $1 AND state = 'pending' AND due_at > $2
				AND problem <> '' AND status IN (0, 502, 503, 504)`,
			h.ID, now)
	}
	if h.DeliveredAt = now; h.Enabled() { // Else admins go on being told why it is off.
		h.recover()
	}
}

func (h *Hook) failed(tx *db.Tx, o Outcome, now int64) {
	if h.Failures == 0 {
		h.FailingAt = now
	}
	h.Failures, h.Problem = h.Failures+1, o.Problem
	if h.Failures >= manyFailures {
		o.rest = max(o.rest, rest)
	}
	if o.rest > 0 {
		h.RestUntil = now + o.rest.Microseconds()
	}
	// A backlog can outgrow the attempts that a dead receiver gets, so it expires together.
	tx.Exec(
		`UPDATE `+pendingTable+` SET state = 'failed', problem = $3
			WHERE webhook = $1 AND state = 'pending' AND expires_at < $2 AND seq > 0`,
		h.ID, now, o.Problem)
	if h.Enabled() && (o.gone || h.Failures >= manyFailures && now-h.FailingAt >= deadAfter.Microseconds()) {
		h.Disable(tx, now)
	}
}

// Troubled reports whether the hook's failures have lasted long enough to need a person.
func (h *Hook) Troubled(now int64) bool {
	return h.Failures > 0 && (!h.Enabled() || now-h.FailingAt >= troubledAfter.Microseconds())
}
