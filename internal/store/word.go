package store

import (
	"slices"
	"strings"

	"aboard/internal/db"
	"aboard/internal/pubsub"
)

// Why a word no longer waits, although nobody handled it.
const (
	voidDeleted   = 1
	voidArchived  = 2
	voidSuspended = 3 // it is a task that cannot be taken now
)

// A word's state with one hand.
const (
	uncollected = -2 // it waits, and has no row in hand_words yet
	absent      = -1 // done with, or handled by a sibling before this hand began
	unshown     = 0
	shown       = 1
	handled     = 2 // and still open to an answer
	reread      = 3 // the same, but another hand handled it and this one only saw it later
)

// Word is the state of a message for one actor that it addressed.
type Word struct {
	Actor      string
	Seq        int64
	Channel    string
	Direct     bool
	AimOnly    bool // it is not a word to the hands that it does not name
	Shown      bool // to any hand
	Handled    bool // by any hand
	AnsweredBy string

	aim      string // the hands that it names, as ",one,two,"
	aimState int    // the furthest state with one of those
	void     int
	state    int // with the hand whose Inbox gave it
}

const wordColumns = `w.actor, w.seq, w.channel, w.direct, w.aim_only, w.shown, w.handled, w.answered_by,
	w.aim, w.aim_state, w.void`

// Fields lists the columns' destinations, and last that of a hand's state.
func (w *Word) Fields() []any {
	return []any{
		&w.Actor, &w.Seq, &w.Channel, &w.Direct, &w.AimOnly, &w.Shown, &w.Handled, &w.AnsweredBy,
		&w.aim, &w.aimState, &w.void, &w.state,
	}
}

// Aim returns the names of the hands that the word is aimed at.
func (w *Word) Aim() []string {
	return strings.FieldsFunc(w.aim, func(r rune) bool { return r == ',' })
}

// AimedAt reports whether the word names this hand.
func (w *Word) AimedAt(hand string) bool { return slices.Contains(w.Aim(), hand) }

// Addresses reports whether it is a word to this hand of its actor.
func (w *Word) Addresses(hand string) bool { return !w.AimOnly || w.AimedAt(hand) }

// HandledByAim reports whether a hand that the word names has handled it.
func (w *Word) HandledByAim() bool { return w.aimState == handled }

// Receipt is the furthest that the word has got with any hand, or with those that it names if there are any.
func (w *Word) Receipt() string {
	aimed := w.aim != ""
	switch {
	case w.AnsweredBy != "":
		return "answered"
	case w.aimState == handled, w.Handled && !aimed:
		return "read"
	case w.aimState == shown, w.Shown && !aimed:
		return "shown"
	}
	return "stored"
}

// Waits reports whether the word is in the waiting count of the hand whose Inbox gave it.
func (w *Word) Waits() bool { return isPending(w.state) && w.void == 0 && w.AnsweredBy == "" }

// Unshown reports whether showing the word to that hand would change its state.
func (w *Word) Unshown() bool {
	return w.state == unshown || w.state == absent && w.AnsweredBy == "" || w.state == uncollected && !w.Shown
}

func isPending(state int) bool { return state == uncollected || state == unshown || state == shown }

// AddWord makes a message a word to an actor, aimed at these hands if any.
// A word to the message's own author is for the named hands only.
func (tx *Tx) AddWord(m *Message, actor string, hands []string) {
	aim := ""
	if len(hands) > 0 {
		aim = "," + strings.Join(hands, ",") + ","
	}
	w := &Word{Actor: actor, Seq: m.Seq, Channel: m.Channel, AimOnly: actor == m.Author, aim: aim}
	w.Direct = tx.Channel(m.Channel).Direct()
	tx.insertWord(w)
	tx.store.lastWords.set(tx, actor, m.Seq)
	tx.Publish(pubsub.InboxChanged, actor, "")
}

func (tx *Tx) insertWord(w *Word) {
	tx.DB.Exec(`INSERT INTO words (actor, seq, board, channel, direct, aim, aim_only, shown, handled, answered_by, void)
		VALUES ($1, $2, $3, $4, $5, $6, $7, FALSE, FALSE, '', $8)`,
		w.Actor, w.Seq, tx.BoardID, w.Channel, w.Direct, w.aim, w.AimOnly, w.void)
	tx.countWord(w, 1)
}

// lastWord returns the seq of an actor's newest word.
func (tx *Tx) lastWord(actor string) int64 {
	return tx.store.lastWords.get(tx, actor, func() int64 {
		return db.Value[int64](tx.DB, `SELECT seq FROM words WHERE actor = $1 ORDER BY seq DESC LIMIT 1`, actor)
	})
}

// ListWords returns the words that these messages made, to any actor. Their Channel may be "".
func (tx *Tx) ListWords(seqs ...int64) []*Word {
	if len(seqs) == 0 {
		return nil
	}
	match, arg := db.In("w.seq", "$2", seqs)
	words := db.All[Word](
		tx.DB,
		`SELECT `+wordColumns+`, 0 FROM words w WHERE w.board = $1 AND `+match,
		tx.BoardID,
		arg,
	)
	return append(words, tx.unreceivedWords(seqs, words)...)
}

// ListUnhandled returns an actor's oldest words after a seq that no hand has handled, from some authors or with
// nil from any. It leaves out tasks, and what the board wrote.
func (tx *Tx) ListUnhandled(actor string, authors []string, after int64, limit int) []*Word {
	return db.All[Word](tx.DB, `SELECT `+wordColumns+`, 0 FROM words w /* via words_unhandled */ CROSS JOIN messages m
		WHERE w.actor = $1 AND NOT handled AND w.seq > $2 AND NOT w.aim_only AND w.void = 0
			AND m.board = $3 AND m.seq = w.seq AND NOT m.task AND m.via <> $4 AND ($5 OR m.author = ANY($6))
		ORDER BY w.seq LIMIT $7`,
		actor, after, tx.BoardID, ViaSystem, authors == nil, append([]string{""}, authors...), limit)
}

// AddressedAmong returns those of these messages that addressed an actor.
func (tx *Tx) AddressedAmong(actor string, seqs []int64) []int64 {
	if len(seqs) == 0 {
		return nil
	}
	match, arg := db.In("seq", "$2", seqs)
	return db.Values[int64](tx.DB, `SELECT seq FROM words WHERE actor = $1 AND `+match, actor, arg)
}

// withdrawWords takes a deleted message out of every inbox.
func (tx *Tx) withdrawWords(seq int64) {
	const hands = `SELECT h.id FROM words w JOIN hands h ON h.actor = w.actor WHERE w.board = $1 AND w.seq = $2`
	tx.countWordsWhere(-1, `board = $1 AND seq = $2`, tx.BoardID, seq)
	tx.DB.Exec(`UPDATE words SET void = $3 WHERE board = $1 AND seq = $2`, tx.BoardID, seq, voidDeleted)
	tx.DB.Exec(`DELETE FROM hand_words WHERE seq = $2 AND hand IN (`+hands+`)`, tx.BoardID, seq)
	tx.recountWhere("", `id IN (`+hands+`)`, tx.BoardID, seq)
}

// SuspendWords stops a message's words from waiting, or has them wait again. It must not be a message to a group.
func (tx *Tx) SuspendWords(seq int64, channel string, suspended bool) {
	void := 0
	if suspended {
		void = voidSuspended
	} else if tx.Channel(channel).Archived() {
		void = voidArchived
	}
	const where = `board = $1 AND seq = $2`
	tx.countWordsWhere(-1, where, tx.BoardID, seq)
	actors := db.Returning[string](tx.DB, `UPDATE words SET void = $3 WHERE `+where+` AND void <> 1 AND void <> $3
		RETURNING actor`, tx.BoardID, seq, void)
	tx.countWordsWhere(1, where, tx.BoardID, seq)
	if len(actors) > 0 {
		tx.recountWhere(", untold = TRUE", `actor = ANY($1)`, actors)
	}
	for _, actor := range actors {
		tx.Publish(pubsub.InboxChanged, actor, "")
	}
}

// maxRevived bounds the words that one hand's end brings back.
const maxRevived = 200

// ReviveWords has the newest words that a hand handled, and nobody answered, wait again for its siblings and
// successors. That happens to a word only once, so one that ends every session that reads it does not go round.
func (tx *Tx) ReviveWords(h *Hand) {
	seqs := db.Values[int64](tx.DB, `SELECT w.seq`+fromShown+`AND hw.state = 2 AND w.handled AND w.answered_by = ''
		AND w.void <> 1 AND NOT w.aim_only AND NOT w.revived ORDER BY hw.seq DESC LIMIT $3`, h.ID, h.Actor, maxRevived)
	if len(seqs) == 0 {
		return
	}
	const where = `actor = $1 AND seq = ANY($2)`
	tx.DB.Exec(`UPDATE words SET handled = FALSE, revived = TRUE, aim_state = CASE aim_state WHEN 0 THEN 0 ELSE 1 END
		WHERE `+where, h.Actor, seqs)
	tx.countWordsWhere(1, where, h.Actor, seqs)
	tx.recountWhere(", untold = TRUE", `actor = $1`, h.Actor)
	// A hand in a backlog can have read ahead. It collects these anew, and a word that is uncollected has no row.
	tx.DB.Exec(`DELETE FROM hand_words WHERE (hand, seq) IN (SELECT h.id, w.seq FROM hands h CROSS JOIN words w
		WHERE h.actor = $1 AND w.actor = $1 AND w.seq = ANY($2) AND w.seq > h.word_seq)`, h.Actor, seqs)
	// A hand that began meanwhile has already collected past them.
	tx.DB.Exec(`INSERT INTO hand_words (hand, seq, channel, state)
		SELECT h.id, w.seq, w.channel, 0 FROM hands h CROSS JOIN words w
		WHERE h.actor = $1 AND h.id <> $3 AND w.actor = $1 AND w.seq = ANY($2) AND w.seq <= h.word_seq
		ON CONFLICT (hand, seq) DO UPDATE SET state = 0 WHERE hand_words.state = 3`, h.Actor, seqs, h.ID)
	tx.Publish(pubsub.InboxChanged, h.Actor, "")
}

// setWordsArchived stops the words of an archived channel from waiting, or has those of a restored one wait again.
func (tx *Tx) setWordsArchived(channel string, archived bool) {
	from, to := voidArchived, 0
	if archived {
		from, to = to, from
	}
	const unanswered = ` WHERE channel = $1 AND answered_by = ''`
	tx.countWordsWhere(-1, `channel = $1 AND answered_by = ''`, channel)
	tx.DB.Exec(`UPDATE words SET void = $3`+unanswered+` AND void = $2`, channel, from, to)
	tx.countWordsWhere(1, `channel = $1 AND answered_by = ''`, channel)
	tx.recountWhere(", untold = TRUE", `actor IN (SELECT actor FROM words`+unanswered+`)`, channel)
	tx.Publish(pubsub.InboxChanged, "", "")
}
