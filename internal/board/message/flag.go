package message

import (
	"cmp"
	"slices"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
)

// Flag is an open call for a person's help.
type Flag struct {
	Seq      int64
	Channel  string
	Author   string
	Hand     string
	HandName string
	Warned   bool // its hand has been warned that it is still open
}

// Fields lists the columns' destinations.
func (f *Flag) Fields() []any {
	return []any{&f.Seq, &f.Channel, &f.Author, &f.Hand, &f.HandName, &f.Warned}
}

// Flags returns the board's open flags, oldest first.
func Flags(b *ledger.Board) []*Flag {
	return ledger.Cached(b, "flags", "", func() []*Flag {
		return db.All[Flag](b.Tx, `SELECT f.seq, f.channel, f.author, f.hand,
				(SELECT m.hand_name FROM messages m WHERE m.board = f.board AND m.seq = f.seq), f.warned
			FROM flags f WHERE f.board = $1 ORDER BY f.seq`, b.ID)
	})
}

// FlagsWhere returns the open flags that match, oldest first.
func FlagsWhere(b *ledger.Board, match func(*Flag) bool) []*Flag {
	var found []*Flag
	for _, flag := range Flags(b) {
		if match(flag) {
			found = append(found, flag)
		}
	}
	return found
}

// Seqs lists the seqs of flags.
func Seqs(flags []*Flag) []int64 {
	seqs := make([]int64, len(flags))
	for i, flag := range flags {
		seqs[i] = flag.Seq
	}
	return seqs
}

// FlagOpen reports whether a message has a flag that is still open.
func FlagOpen(b *ledger.Board, m *Message) bool {
	if !m.Flagged {
		return false
	}
	_, open := slices.BinarySearchFunc(Flags(b), m.Seq, func(f *Flag, seq int64) int { return cmp.Compare(f.Seq, seq) })
	return open
}

// MarkWarned records that the hand of these flags knows that they are open.
func MarkWarned(b *ledger.Board, flags []*Flag) {
	b.Tx.Exec(`UPDATE flags SET warned = TRUE WHERE board = $1 AND seq = ANY($2)`, b.ID, Seqs(flags))
	b.Restamp()
}

// Raise opens a flag on a message.
func Raise(b *ledger.Board, m *Message) {
	b.Tx.Exec(`INSERT INTO flags (board, seq, channel, author, hand) VALUES ($1, $2, $3, $4, $5)`, b.ID, m.Seq, m.Channel, m.Author, m.Hand)
	b.Restamp()
}

// Lower closes the open flags that match, and reports whether there were any.
func Lower(b *ledger.Board, match func(*Flag) bool) bool {
	seqs := Seqs(FlagsWhere(b, match))
	if len(seqs) == 0 {
		return false
	}
	b.Tx.Exec(`DELETE FROM flags WHERE board = $1 AND seq = ANY($2)`, b.ID, seqs)
	b.Restamp()
	return true
}
