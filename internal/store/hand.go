package store

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"aboard/internal/db"
	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

// Hand is one running session of an actor, with its status. Its Cursors are read and saved apart.
type Hand struct {
	ID     string
	Actor  string
	Name   string
	Closed bool
	New    bool // it is not stored yet
	Where  wire.Where

	Status    string
	Holds     db.List[string]
	Tasks     db.List[Taken]
	ExpiresAt int64
	WarnAt    int64 // when to warn that the holds will expire
	StepSeq   int64
	Lapsed    db.List[string] // keys that it has lost and not been told of
	Wants     db.List[Want]
	HoldSeq   int64 // orders the news of Lapsed and Wants among words; 0 if it has none yet

	Activity   string // what its session is doing, or ""
	ActivityAt int64

	SeenAt int64 // its last request as stored; see Tx.HandLastSeen
}

const handColumns = `h.id, h.actor, h.name, h.closed, h.status, h.holds, h.expires_at, h.warn_at, h.step_seq,
	h.lapsed, h.wants, h.hold_seq, h.tasks, h.host, h.branch, h.worktree, h.activity, h.activity_at, ` + handSeenAt

const handSeenAt = `coalesce((SELECT s.at FROM seen s WHERE s.id = h.id), h.created_at)`

const selectHands = `SELECT ` + handColumns + ` FROM hands h `

// Fields lists the columns' destinations.
func (h *Hand) Fields() []any {
	return []any{
		&h.ID, &h.Actor, &h.Name, &h.Closed, &h.Status, &h.Holds, &h.ExpiresAt, &h.WarnAt, &h.StepSeq,
		&h.Lapsed, &h.Wants, &h.HoldSeq, &h.Tasks, &h.Where.Host, &h.Where.Branch, &h.Where.Worktree,
		&h.Activity, &h.ActivityAt, &h.SeenAt,
	}
}

func (h *Hand) clone() *Hand {
	c := *h
	c.Holds, c.Lapsed, c.Wants = slices.Clone(h.Holds), slices.Clone(h.Lapsed), slices.Clone(h.Wants)
	c.Tasks = slices.Clone(h.Tasks)
	return &c
}

// HandID returns the id of the hand that a connection names. The empty key names the default hand.
func HandID(actor, key string) string {
	sum := sha256.Sum256([]byte(actor + "\x00" + key))
	return hex.EncodeToString(sum[:10])
}

// StoredHand returns a hand with its status as stored, although that may have expired.
func (tx *Tx) StoredHand(id string) *Hand {
	cached := tx.store.hands.get(tx, id, func() *Hand {
		h, cursors := tx.loadHand(id)
		tx.store.cursors.prime(tx, id, cursors)
		return h
	})
	if cached == nil {
		return nil
	}
	return cached.clone()
}

// Hand returns a hand. If its status has expired, that is cleared and its keys are in Lapsed.
func (tx *Tx) Hand(id string) *Hand {
	h := tx.StoredHand(id)
	if h != nil && h.ExpiresAt != 0 && !h.Working(tx.Now) {
		h.Lose(h.Holds)
		h.ClearStatus()
		h.StepSeq = 0
	}
	return h
}

func (tx *Tx) loadHand(id string) (*Hand, Cursors) {
	var h Hand
	var c Cursors
	if !tx.DB.Row(append(h.Fields(), c.fields()...),
		`SELECT `+handColumns+`, `+cursorColumns+` FROM hands h WHERE h.id = $1`, id) {
		return nil, c
	}
	return &h, c
}

// HandNamed returns an actor's hand with this name, as stored: its status may have expired. So do the lists below.
func (tx *Tx) HandNamed(actor, name string) *Hand {
	return db.One[Hand](tx.DB, selectHands+`WHERE h.actor = $1 AND h.name = $2`, actor, name)
}

// ListHands returns an actor's hands by name.
func (tx *Tx) ListHands(actor string) []*Hand {
	return db.All[Hand](tx.DB, selectHands+`WHERE h.actor = $1 ORDER BY h.name`, actor)
}

// HandNames returns the id of each hand of an actor, by its name.
func (tx *Tx) HandNames(actor string) map[string]string {
	ids := map[string]string{}
	var name, id string
	tx.DB.Each([]any{&name, &id}, func() { ids[name] = id }, `SELECT name, id FROM hands WHERE actor = $1`, actor)
	return ids
}

// CountHands counts an actor's hands.
func (tx *Tx) CountHands(actor string) int {
	return db.Value[int](tx.DB, `SELECT count(*) FROM hands WHERE actor = $1`, actor)
}

// ListHandsNamed returns the hands of any actor that have this name.
func (tx *Tx) ListHandsNamed(name string) []*Hand {
	return db.All[Hand](tx.DB, selectHands+`WHERE h.board = $1 AND h.name = $2 ORDER BY h.created_at`, tx.BoardID, name)
}

// ListBoardHands returns the board's hands by name.
func (tx *Tx) ListBoardHands() []*Hand {
	return db.All[Hand](tx.DB, selectHands+`WHERE h.board = $1 ORDER BY h.name`, tx.BoardID)
}

// ListIdleHands returns some hands whose last stored request was no later than a time, at random.
// So those that a caller leaves, such as ones that are connected, do not hide the rest for good.
func (tx *Tx) ListIdleHands(since int64, limit int) []*Hand {
	return db.All[Hand](tx.DB, selectHands+`WHERE h.board = $1 AND `+handSeenAt+` <= $2
		ORDER BY random() LIMIT $3`, tx.BoardID, since, limit)
}

// ListExpiredHands returns some hands whose stored status has expired.
func (tx *Tx) ListExpiredHands(limit int) []*Hand {
	return db.All[Hand](tx.DB, selectHands+`WHERE h.board = $1 AND h.expires_at > 0
		AND (h.expires_at <= $2 OR h.expires_at > $3) LIMIT $4`, tx.BoardID, tx.Now, latestExpiry(tx.Now), limit)
}

const whereWorking = `WHERE h.board = $1 AND h.expires_at > 0 AND h.expires_at > $2 AND h.expires_at <= $3 `

// ListWorkingHands returns the hands whose status has not expired, the latest first.
func (tx *Tx) ListWorkingHands(limit int) []*Hand {
	return db.All[Hand](tx.DB, selectHands+whereWorking+`ORDER BY h.step_seq DESC LIMIT $4`,
		tx.BoardID, tx.Now, latestExpiry(tx.Now), limit)
}

// CountWorkingHands counts them.
func (tx *Tx) CountWorkingHands() int {
	return db.Value[int](tx.DB, `SELECT count(*) FROM hands h `+whereWorking, tx.BoardID, tx.Now, latestExpiry(tx.Now))
}

// ListSteppedHands returns the hands whose status changed after a seq, in that order.
func (tx *Tx) ListSteppedHands(after int64) []*Hand {
	if tx.row.stepSeq <= after {
		return nil
	}
	return db.All[Hand](tx.DB,
		selectHands+`WHERE h.board = $1 AND h.step_seq > $2 ORDER BY h.step_seq`, tx.BoardID, after)
}

// CreateHand stores a new hand, in place of any that had its id. Its cursors start
// at toldSeq, and it gets the words that no hand of its actor has handled.
func (tx *Tx) CreateHand(h *Hand, toldSeq int64) {
	tx.DeleteHand(h.ID)
	tx.DB.Exec(`INSERT INTO hands (id, board, actor, name, created_at, told_seq, told_dm_seq, word_seq,
			closed, mapped, untold, waiting, waiting_dm, status, holds, expires_at, warn_at, step_seq, lapsed, wants,
			host, branch, worktree)
		VALUES ($1, $2, $3, $4, $5, 0, 0, 0, FALSE, FALSE, FALSE, 0, 0, '', '', 0, 0, 0, '', '', $6, $7, $8)`,
		h.ID, tx.BoardID, h.Actor, h.Name, tx.Now, h.Where.Host, h.Where.Branch, h.Where.Worktree)
	tx.store.hands.set(tx, h.ID, &Hand{ID: h.ID, Actor: h.Actor, Name: h.Name, Where: h.Where, SeenAt: tx.Now})
	tx.store.cursors.set(tx, h.ID, Cursors{})
	tx.UpdateCursors(h.ID, func(c *Cursors) { c.ToldSeq, c.ToldDMSeq = toldSeq, toldSeq })
	tx.receiveGroupWords(h.Actor, math.MaxInt32)
	// With no name it gets none of the words that were only for an earlier hand of that name.
	(&Inbox{tx: tx, hand: h.ID, actor: h.Actor}).collectBacklog(firstBatch)
	tx.Publish(pubsub.PresenceChanged, h.Actor, "")
}

// SaveStatus writes a hand that came from Tx.Hand. A change of its text or keys is a step, which others are told.
func (tx *Tx) SaveStatus(h *Hand) {
	old := tx.Hand(h.ID)
	if h.Status != old.Status || !slices.Equal(h.Holds, old.Holds) {
		h.StepSeq = tx.NextSeq()
		tx.MarkStep()
	}
	tx.writeStatus(old, h)
}

func (tx *Tx) writeStatus(old, h *Hand) {
	if h.Closed {
		h.Activity, h.ActivityAt = "", 0
	}
	tx.DB.Exec(`UPDATE hands SET closed = $2, status = $3, holds = $4, expires_at = $5, warn_at = $6, step_seq = $7,
		lapsed = $8, wants = $9, hold_seq = $10, tasks = $11, host = $12, branch = $13, worktree = $14,
		activity = $15, activity_at = $16 WHERE id = $1`,
		h.ID, h.Closed, h.Status, h.Holds.String(), h.ExpiresAt, h.WarnAt, h.StepSeq, h.Lapsed.String(),
		h.Wants.String(), h.HoldSeq, h.Tasks.String(), h.Where.Host, h.Where.Branch, h.Where.Worktree,
		h.Activity, h.ActivityAt)
	tx.noteExpiry(h)
	tx.store.hands.set(tx, h.ID, h.clone())
	if len(old.Holds)+len(old.Lapsed)+len(h.Holds) > 0 { // If its status has expired, its keys are in Lapsed.
		tx.replaceHolder(h.ID, h)
	}

	closing := h.Closed && !old.Closed
	changed := closing || h.Status != old.Status || h.ExpiresAt != old.ExpiresAt || !slices.Equal(h.Holds, old.Holds)
	if changed || h.Where != old.Where || h.Activity != old.Activity || !slices.Equal(h.Tasks, old.Tasks) {
		tx.Publish(pubsub.StatusChanged, h.Actor, "")
	}
	// Its actor's waits end for a word that was aimed at a closed hand, at a hold's expiry, and when a wanted key
	// is free.
	if closing || changed && len(h.Holds)+len(old.Holds) > 0 || len(h.Wants) > 0 && !slices.Equal(h.Wants, old.Wants) {
		tx.Publish(pubsub.InboxChanged, h.Actor, "")
	}
	if changed && len(old.Holds) > 0 {
		for _, actor := range db.Values[string](tx.DB,
			`SELECT DISTINCT actor FROM hands /* via hands_wanting */ WHERE board = $1 AND wants <> ''`, tx.BoardID) {
			tx.Publish(pubsub.InboxChanged, actor, "")
		}
	}
}

// DeleteHand deletes a hand and all that was kept for it.
func (tx *Tx) DeleteHand(id string) {
	if h := tx.Hand(id); h != nil && len(h.Holds)+len(h.Lapsed) > 0 {
		tx.replaceHolder(id, nil)
	}
	tx.DB.Exec(`DELETE FROM hand_words WHERE hand = $1`, id)
	tx.DB.Exec(`DELETE FROM seen WHERE id = $1`, id)
	tx.DB.Exec(`DELETE FROM hands WHERE id = $1`, id)
	delete(tx.row.cursors, id)
	tx.store.hands.drop(tx, id)
	tx.store.cursors.drop(tx, id)
}
