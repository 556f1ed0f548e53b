package webhook

import (
	"math/rand/v2"
	"time"

	"aboard/internal/db"
	"aboard/internal/wire"
)

// retryDelays are the delays after a delivery's successive failures. The last is repeated. The first are short
// because a blocked agent may be waiting for the delivery.
var retryDelays = []time.Duration{
	time.Second, 4 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour,
	3 * time.Hour, 6 * time.Hour,
}

const (
	// After failureThreshold in a row, a receiver gets one attempt per failureCooldown, however much is queued.
	failureThreshold = 10
	failureCooldown  = 10 * time.Second
	// A hook that only fails is reported to admins after warnAfter, and disabled after disableAfter.
	warnAfter    = 10 * time.Minute
	disableAfter = 5 * 24 * time.Hour
)

// outcome is how an attempt went.
type outcome struct {
	Cancelled bool // there was nothing left to send
	Status    int
	Problem   string // "" for success; never the receiver's text, which may repeat the URL or the message

	final      bool          // a retry would fail too
	gone       bool          // every other delivery would fail too
	harmless   bool          // the failure says nothing of how other deliveries fare
	retryAfter time.Duration // how long the receiver asked us to wait
}

// attempt is a delivery that has been tried.
type attempt struct {
	id      string
	outcome outcome
}

// recordAttempts saves a round's attempts, of which only the last can have failed. The caller saves the hook.
func (h *Hook) recordAttempts(tx *db.Tx, made []attempt, now int64) {
	delivered := map[int][]string{} // by status
	var others []attempt
	for _, a := range made {
		if a.outcome.Cancelled || a.outcome.Problem != "" {
			others = append(others, a)
		} else {
			delivered[a.outcome.Status] = append(delivered[a.outcome.Status], a.id)
		}
	}
	for status, ids := range delivered {
		tx.Exec(`UPDATE webhook_deliveries
			SET state = 'delivered', attempts = attempts + 1, status = $3, problem = '', tried_at = $4
			WHERE webhook = $1 AND id = ANY($2)`, h.ID, ids, status, now)
		h.succeeded(tx, now)
	}
	for _, a := range others {
		if d := h.getDelivery(tx, a.id); d != nil {
			h.recordUndelivered(tx, d, a.outcome, now)
		}
	}
}

// recordUndelivered saves an attempt that was cancelled or failed, and schedules the next.
func (h *Hook) recordUndelivered(tx *db.Tx, d *Delivery, o outcome, now int64) {
	if o.Cancelled {
		d.State, d.Problem = wire.DeliveryCancelled, "The message was deleted."
		if h.pushes() {
			d.Problem = "The message was deleted, or its flag has closed."
		}
		h.saveDelivery(tx, d)
		return
	}
	d.Attempts, d.Status, d.Problem, d.TriedAt = d.Attempts+1, o.Status, o.Problem, now
	pause := retryDelays[min(d.Attempts, len(retryDelays))-1]
	pause = max(pause+rand.N(pause/10), o.retryAfter) //nolint:gosec // Jitter needs no secrecy.
	d.DueAt = now + pause.Microseconds()
	if o.final || o.gone || !h.enabled() || now >= d.ExpiresAt {
		d.State = wire.DeliveryFailed
	}
	h.saveDelivery(tx, d)
	if !o.harmless {
		h.failed(tx, o, now)
	}
}

func (h *Hook) succeeded(tx *db.Tx, now int64) {
	if h.Failures > 0 {
		// The receiver has recovered, so retry at once the deliveries that failed only because it was down.
		tx.Exec(`UPDATE `+pendingTable+` SET due_at = $2
			WHERE webhook = $1 AND state = 'pending' AND due_at > $2
				AND problem <> '' AND status IN (0, 502, 503, 504)`,
			h.ID, now)
	}
	h.DeliveredAt = now
	if h.enabled() { // A disabled hook keeps its failures, to show admins why it is off.
		h.resetFailures()
	}
}

func (h *Hook) failed(tx *db.Tx, o outcome, now int64) {
	if h.Failures == 0 {
		h.FailingAt = now
	}
	h.Failures, h.Problem = h.Failures+1, o.Problem
	if h.Failures >= failureThreshold {
		o.retryAfter = max(o.retryAfter, failureCooldown)
	}
	if o.retryAfter > 0 {
		h.CooldownUntil = now + o.retryAfter.Microseconds()
	}
	// A failing receiver gets too few attempts to reach every queued delivery, so expire them in bulk.
	tx.Exec(
		`UPDATE `+pendingTable+` SET state = 'failed', problem = $3
			WHERE webhook = $1 AND state = 'pending' AND expires_at < $2 AND seq > 0`,
		h.ID, now, o.Problem)
	if h.enabled() && (o.gone || h.Failures >= failureThreshold && now-h.FailingAt >= disableAfter.Microseconds()) {
		h.disable(tx, now)
	}
}

// needsAttention reports whether the hook's failures have lasted long enough to need a person.
func (h *Hook) needsAttention(now int64) bool {
	return h.Failures > 0 && (!h.enabled() || now-h.FailingAt >= warnAfter.Microseconds())
}
