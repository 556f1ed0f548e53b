// Package inbox keeps words, the messages that are addressed to someone, and
// how far each hand has got with them.
//
// A post writes one row for each actor that it addresses. A hand collects its
// actor's new words when it next calls, and from then on keeps its own state
// for each: not shown, shown, or handled. The count of those that wait is kept
// on the hand, so a call with no news reads none of them.
package inbox

import (
	"slices"
	"strings"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
)

// Why a word no longer waits, although nobody handled it.
const (
	voidDeleted  = 1
	voidArchived = 2
)

// Word is a message as it stands with one actor that it addressed.
type Word struct {
	Actor      string
	Seq        int64
	Channel    string
	Direct     bool
	AimOnly    bool // it is no word to the hands that it does not name
	Shown      bool
	Handled    bool
	AnsweredBy string

	aim      string
	aimState int // the furthest state with a hand that it names
	void     int
	state    int // with one hand
}

const columns = `w.actor, w.seq, w.channel, w.direct, w.aim_only, w.shown, w.handled, w.answered_by, w.aim, w.aim_state, w.void`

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

// State is the furthest that the word has got with any hand, or with those that it names if there are any.
func (w *Word) State() string {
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

// Waits reports whether the word is in the count of the hand whose box gave it.
func (w *Word) Waits() bool { return pending(w.state) && w.counts() }

func (w *Word) counts() bool { return w.void == 0 && w.AnsweredBy == "" }

// Send stores a word, aimed at these hands if any.
func Send(b *ledger.Board, w Word, hands []string) {
	if len(hands) > 0 {
		w.aim = "," + strings.Join(hands, ",") + ","
	}
	b.Tx.Exec(`INSERT INTO words (actor, seq, board, channel, direct, aim, aim_only, shown, handled, answered_by, void)
		VALUES ($1, $2, $3, $4, $5, $6, $7, FALSE, FALSE, '', 0)`, w.Actor, w.Seq, b.ID, w.Channel, w.Direct, w.aim, w.AimOnly)
	b.Keep(keptLast, w.Actor, w.Seq)
}

const keptLast = "last word"

// last returns the seq of an actor's newest word.
func last(b *ledger.Board, actor string) int64 {
	return ledger.Kept(b, keptLast, actor, func() int64 {
		return db.Value[int64](b.Tx, `SELECT seq FROM words WHERE actor = $1 ORDER BY seq DESC LIMIT 1`, actor)
	})
}

// Of returns the words that these messages made.
func Of(b *ledger.Board, seqs ...int64) []*Word {
	if len(seqs) == 0 {
		return nil
	}
	match, arg := db.In("w.seq", "$2", seqs)
	return db.All[Word](b.Tx, `SELECT `+columns+`, 0 FROM words w WHERE w.board = $1 AND `+match, b.ID, arg)
}

// Withdraw takes a deleted message out of every inbox.
func Withdraw(b *ledger.Board, seq int64) {
	const hands = `SELECT h.id FROM words w JOIN hands h ON h.actor = w.actor WHERE w.board = $1 AND w.seq = $2`
	b.Tx.Exec(`UPDATE words SET void = $3 WHERE board = $1 AND seq = $2`, b.ID, seq, voidDeleted)
	b.Tx.Exec(`DELETE FROM hand_words WHERE seq = $2 AND hand IN (`+hands+`)`, b.ID, seq)
	b.Tx.Exec(`UPDATE hands SET waiting = -1 WHERE id IN (`+hands+`)`, b.ID, seq)
	b.DropAll()
}

// Shelve stops the words of an archived channel from waiting, or lets those of a restored one wait again.
// It returns the actors whose words they are.
func Shelve(b *ledger.Board, channel string, archived bool) []string {
	from, to := voidArchived, 0
	if archived {
		from, to = to, from
	}
	b.Tx.Exec(`UPDATE words SET void = $3 WHERE channel = $1 AND answered_by = '' AND void = $2`, channel, from, to)
	b.Tx.Exec(`UPDATE hands SET waiting = -1, untold = TRUE WHERE board = $1`, b.ID)
	b.DropAll()
	return db.Values[string](b.Tx, `SELECT DISTINCT actor FROM words WHERE channel = $1 AND answered_by = ''`, channel)
}
