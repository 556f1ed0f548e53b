package store

import (
	"cmp"
	"slices"
)

// Flag is an open request for a person's help. Closing it deletes its row.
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

func (tx *Tx) flags() []Flag {
	return tx.store.flags.get(tx, "", func() []Flag {
		return listOf[Flag](tx, `SELECT f.seq, f.channel, f.author, f.hand,
				(SELECT m.hand_name FROM messages m WHERE m.board = f.board AND m.seq = f.seq), f.warned
			FROM flags f WHERE f.board = $1 ORDER BY f.seq`, tx.BoardID)
	})
}

// ListFlags returns the open flags that match, oldest first.
func (tx *Tx) ListFlags(match func(Flag) bool) []*Flag { return copiesOf(tx.flags(), match) }

// FlagSeqs lists the seqs of flags.
func FlagSeqs(flags []*Flag) []int64 {
	seqs := make([]int64, len(flags))
	for i, flag := range flags {
		seqs[i] = flag.Seq
	}
	return seqs
}

// FlagOpen reports whether a message has a flag that is still open.
func (tx *Tx) FlagOpen(m *Message) bool {
	if !m.Flagged {
		return false
	}
	_, open := slices.BinarySearchFunc(tx.flags(), m.Seq,
		func(f Flag, seq int64) int { return cmp.Compare(f.Seq, seq) })
	return open
}

// RaiseFlag opens a flag on a message.
func (tx *Tx) RaiseFlag(m *Message) {
	tx.DB.Exec(`INSERT INTO flags (board, seq, channel, author, hand) VALUES ($1, $2, $3, $4, $5)`,
		tx.BoardID, m.Seq, m.Channel, m.Author, m.Hand)
	tx.store.flags.drop(tx, "")
}

// MarkFlagsWarned records that the hand of these flags knows that they are open.
func (tx *Tx) MarkFlagsWarned(flags []*Flag) {
	tx.DB.Exec(`UPDATE flags SET warned = TRUE WHERE board = $1 AND seq = ANY($2)`, tx.BoardID, FlagSeqs(flags))
	tx.store.flags.drop(tx, "")
}

// EventFlagsClosed is the kind of the event that lists the messages whose flags have closed. No client is sent it.
const EventFlagsClosed = "flags.closed"

// CloseFlags closes the open flags that match, and reports whether there were any.
func (tx *Tx) CloseFlags(match func(Flag) bool) bool {
	seqs := FlagSeqs(tx.ListFlags(match))
	if len(seqs) == 0 {
		return false
	}
	tx.DB.Exec(`DELETE FROM flags WHERE board = $1 AND seq = ANY($2)`, tx.BoardID, seqs)
	tx.store.flags.drop(tx, "")
	tx.AddEvent(Event{Kind: EventFlagsClosed, Messages: seqs})
	return true
}
