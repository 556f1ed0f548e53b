package message

import (
	"time"

	"aboard/internal/db"
	"aboard/internal/secret"
)

const repeatLife = int64(24 * time.Hour / time.Microsecond)

// Sent is the record of a call that carried an idempotency key. It holds no text.
type Sent struct {
	Digest         string
	Seq            int64
	CreatedChannel bool
}

// Fields lists the columns' destinations.
func (s *Sent) Fields() []any { return []any{&s.Digest, &s.Seq, &s.CreatedChannel} }

// SentWith returns what an actor posted with this key in the last day, or nil.
func SentWith(tx *db.Tx, actor, key string, now int64) *Sent {
	return db.One[Sent](tx, `SELECT digest, seq, created_channel FROM idempotency WHERE actor = $1 AND key = $2 AND created_at > $3`,
		actor, secret.Hash(key), now-repeatLife)
}

// Record remembers a post under its key.
func (s Sent) Record(tx *db.Tx, actor, key string, now int64) {
	tx.Exec(`INSERT INTO idempotency (actor, key, digest, seq, created_channel, created_at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (actor, key) DO UPDATE SET digest = $3, seq = $4, created_channel = $5, created_at = $6`,
		actor, secret.Hash(key), s.Digest, s.Seq, s.CreatedChannel, now)
}

// SweepSent deletes the records that no longer stop a repeat.
func SweepSent(tx *db.Tx, now int64) {
	const old = ` FROM idempotency WHERE created_at <= $1`
	if db.Value[int](tx, `SELECT 1`+old+` LIMIT 1`, now-repeatLife) != 0 {
		tx.Exec(`DELETE`+old, now-repeatLife)
	}
}
