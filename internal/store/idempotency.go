package store

import (
	"time"

	"aboard/internal/db"
	"aboard/internal/secret"
)

const idempotencyLife = int64(24 * time.Hour / time.Microsecond)

// Request is the record of a call that carried an idempotency key. It holds no text.
type Request struct {
	Digest         string
	Seq            int64
	CreatedChannel bool
}

// Fields lists the columns' destinations.
func (r *Request) Fields() []any { return []any{&r.Digest, &r.Seq, &r.CreatedChannel} }

// EarlierRequest returns the call that an actor made with this key in the last day.
func (g *GlobalTx) EarlierRequest(actor, key string) *Request {
	return db.One[Request](g.DB, `SELECT digest, seq, created_channel FROM idempotency
		WHERE actor = $1 AND key = $2 AND created_at > $3`, actor, secret.Hash(key), g.Now-idempotencyLife)
}

// SaveRequest records a call under its key.
func (g *GlobalTx) SaveRequest(actor, key string, r Request) {
	g.DB.Exec(`INSERT INTO idempotency (actor, key, digest, seq, created_channel, created_at)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (actor, key) DO UPDATE SET digest = $3, seq = $4, created_channel = $5, created_at = $6`,
		actor, secret.Hash(key), r.Digest, r.Seq, r.CreatedChannel, g.Now)
}

// DeleteExpiredRequests deletes the records that no longer stop a repeat.
func (g *GlobalTx) DeleteExpiredRequests() {
	g.DB.DeleteSome("idempotency", "actor, key", `created_at <= $1`, g.Now-idempotencyLife)
}
