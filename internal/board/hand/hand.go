// Package hand keeps the running sessions of actors: their names, their
// cursors, their status lines and the keys that they hold.
package hand

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
)

// How long a hand lasts without calling, and how many an actor can have.
const (
	CurrentFor  = time.Hour
	ForgetAfter = 7 * 24 * time.Hour
	MaxPerActor = 256
)

// Recount in Waiting says that the count is out of date.
const Recount = -1

// Hand is one running session of an actor.
type Hand struct {
	ID     string
	Actor  string
	Name   string
	Closed bool
	Mapped bool // it has had its map

	ToldSeq   int64 // cursor over channels and steps
	ToldDMSeq int64 // cursor over threads
	WordSeq   int64 // the words up to here have been collected
	Untold    bool  // some of those may not have been shown
	Waiting   int   // how many of those count
	WaitingDM int   // how many of that count are in threads

	Status    string
	Holds     db.List[string]
	ExpiresAt int64
	WarnAt    int64
	StepSeq   int64
	Lapsed    db.List[string] // keys that it has lost and not been told of
	Wants     db.List[Want]
	HoldSeq   int64 // orders the news of Lapsed and Wants among words; 0 if it has none yet

	SeenAt int64 // its last request, when it was read

	fresh bool
	dirt  dirt
}

// dirt says how much of the row has to be written.
type dirt int

const (
	clean dirt = iota
	moved
	changed
)

const selectAll = `SELECT h.id, h.actor, h.name, h.closed, h.status, h.holds, h.expires_at, h.step_seq,
	coalesce((SELECT s.at FROM seen s WHERE s.id = h.id), h.created_at) FROM hands h `

// Fields lists what others know of a hand. Only Get gives the rest.
func (h *Hand) Fields() []any {
	return []any{&h.ID, &h.Actor, &h.Name, &h.Closed, &h.Status, &h.Holds, &h.ExpiresAt, &h.StepSeq, &h.SeenAt}
}

// ID returns the id of the hand that a connection names. The empty key names the default hand.
func ID(actor, key string) string {
	sum := sha256.Sum256([]byte(actor + "\x00" + key))
	return hex.EncodeToString(sum[:10])
}

// New returns a hand that starts at the present, and is not stored until Save.
func New(b *ledger.Board, id, actor, name string, now int64) *Hand {
	return &Hand{ID: id, Actor: actor, Name: name, ToldSeq: b.Seq, ToldDMSeq: b.Seq, WordSeq: b.Seq, SeenAt: now, fresh: true, dirt: changed}
}

// Fresh reports whether the hand was made by this call.
func (h *Hand) Fresh() bool { return h.fresh }

// Get returns the whole of a hand, or nil.
func Get(b *ledger.Board, id string) *Hand {
	return ledger.Kept(b, kept, id, func() *Hand { return load(b.Tx, id) }).clone()
}

const kept = "hand"

// Outdate follows a change to a hand's row that Save did not make.
func Outdate(b *ledger.Board, id string) { b.Drop(kept, id) }

func (h *Hand) clone() *Hand {
	if h == nil {
		return nil
	}
	c := *h
	c.Holds, c.Lapsed, c.Wants, c.fresh = slices.Clone(h.Holds), slices.Clone(h.Lapsed), slices.Clone(h.Wants), false
	return &c
}

func load(tx *db.Tx, id string) *Hand {
	h := &Hand{ID: id}
	if !tx.Row([]any{
		&h.Actor, &h.Name, &h.Closed, &h.Mapped, &h.ToldSeq, &h.ToldDMSeq, &h.WordSeq, &h.Untold, &h.Waiting, &h.WaitingDM,
		&h.Status, &h.Holds, &h.ExpiresAt, &h.WarnAt, &h.StepSeq, &h.Lapsed, &h.Wants, &h.HoldSeq, &h.SeenAt,
	}, `SELECT actor, name, closed, mapped, told_seq, told_dm_seq, word_seq, untold, waiting, waiting_dm,
			status, holds, expires_at, warn_at, step_seq, lapsed, wants, hold_seq,
			coalesce((SELECT s.at FROM seen s WHERE s.id = h.id), h.created_at) AS seen
		FROM hands h WHERE id = $1`, id) {
		return nil
	}
	return h
}

// Of returns an actor's hands by name.
func Of(tx *db.Tx, actor string) []*Hand {
	return db.All[Hand](tx, selectAll+`WHERE h.actor = $1 ORDER BY h.name`, actor)
}

// Named returns an actor's hand with this name, or nil.
func Named(tx *db.Tx, actor, name string) *Hand {
	return db.One[Hand](tx, selectAll+`WHERE h.actor = $1 AND h.name = $2`, actor, name)
}

// Called returns the hands of any actor that have this name.
func Called(b *ledger.Board, name string) []*Hand {
	return db.All[Hand](b.Tx, selectAll+`WHERE h.board = $1 AND h.name = $2 ORDER BY h.created_at`, b.ID, name)
}

// All returns the board's hands by name.
func All(b *ledger.Board) []*Hand {
	return db.All[Hand](b.Tx, selectAll+`WHERE h.board = $1 ORDER BY h.name`, b.ID)
}

// AtWork returns the hands whose status has not expired, the latest first.
func AtWork(b *ledger.Board, now int64) []*Hand {
	return db.All[Hand](b.Tx, selectAll+`WHERE h.board = $1 AND h.expires_at > 0 AND h.expires_at > $2
		AND h.expires_at <= $3 ORDER BY h.step_seq DESC`, b.ID, now, latestExpiry(now))
}

// Wanting returns the actors that have a hand which waits for a key.
func Wanting(b *ledger.Board) []string {
	return db.Values[string](b.Tx,
		`SELECT DISTINCT actor FROM hands /* via hands_wanting */ WHERE board = $1 AND wants <> ''`, b.ID)
}

// Stepped returns the hands whose status changed after a seq, in that order.
func Stepped(b *ledger.Board, after int64) []*Hand {
	if b.StepSeq <= after {
		return nil
	}
	return db.All[Hand](b.Tx, selectAll+`WHERE h.board = $1 AND h.step_seq > $2 ORDER BY h.step_seq`, b.ID, after)
}

// Moved notes that the cursors or counts have to be saved. A change to them
// that is not noted is kept only if the hand is saved anyway.
func (h *Hand) Moved() { h.dirt = max(h.dirt, moved) }

// Changed notes that the whole hand has to be saved.
func (h *Hand) Changed() { h.dirt = changed }

// Save writes what was noted, if anything, of a hand from New or Get.
func (h *Hand) Save(b *ledger.Board) {
	switch h.dirt {
	case clean:
		return
	case moved:
		b.Tx.Exec(`UPDATE hands SET told_seq = $2, told_dm_seq = $3, word_seq = $4, untold = $5, waiting = $6, waiting_dm = $7 WHERE id = $1`,
			h.ID, h.ToldSeq, h.ToldDMSeq, h.WordSeq, h.Untold, h.Waiting, h.WaitingDM)
	case changed:
		b.Tx.Exec(`INSERT INTO hands (id, board, actor, name, created_at, closed, mapped, told_seq, told_dm_seq, word_seq, untold,
				waiting, waiting_dm, status, holds, expires_at, warn_at, step_seq, lapsed, wants, hold_seq)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)
			ON CONFLICT (id) DO UPDATE SET closed = $6, mapped = $7, told_seq = $8, told_dm_seq = $9, word_seq = $10, untold = $11,
				waiting = $12, waiting_dm = $13, status = $14, holds = $15, expires_at = $16, warn_at = $17, step_seq = $18,
				lapsed = $19, wants = $20, hold_seq = $21`,
			h.ID, b.ID, h.Actor, h.Name, h.SeenAt, h.Closed, h.Mapped, h.ToldSeq, h.ToldDMSeq, h.WordSeq, h.Untold,
			h.Waiting, h.WaitingDM, h.Status, h.Holds.String(), h.ExpiresAt, h.WarnAt, h.StepSeq,
			h.Lapsed.String(), h.Wants.String(), h.HoldSeq)
	}
	h.dirt = clean
	b.Keep(kept, h.ID, h.clone())
}

// Forget deletes a hand and all that was kept for it.
func Forget(b *ledger.Board, id string) {
	b.Tx.Exec(`DELETE FROM hand_words WHERE hand = $1`, id)
	b.Tx.Exec(`DELETE FROM seen WHERE id = $1`, id)
	b.Tx.Exec(`DELETE FROM hands WHERE id = $1`, id)
	Outdate(b, id)
}
