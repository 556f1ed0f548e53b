package store

import (
	"slices"
	"strings"

	"aboard/internal/db"
	"aboard/internal/pubsub"
)

// Words are stored by actor, so a row for each of thousands would write a page for each. A message to
// a large group gets one row in group_words instead, and an actor receives its word when it next calls.

// minGroup is the fewest actors for which AddGroupWords does that.
const minGroup = 50

// groupSeq is how far an actor has received its words from group_words.
type groupSeq int64

// AddGroupWords is AddWord, with no aim, for each of some actors other than the message's author.
func (tx *Tx) AddGroupWords(m *Message, actors []string) {
	if len(actors) < minGroup || m.Task { // A task's words are suspended and resumed.
		for _, actor := range actors {
			tx.AddWord(m, actor, nil)
		}
		return
	}
	tx.DB.Exec(`INSERT INTO group_words (board, seq, actors) VALUES ($1, $2, $3)`,
		tx.BoardID, m.Seq, strings.Join(actors, " "))
	tx.saveRow()
	tx.row.groupSeq = m.Seq
	tx.Publish(pubsub.InboxChanged, "", "")
}

func (tx *Tx) receivedUpTo(actor string) int64 {
	return int64(tx.store.groupSeqs.get(tx, actor, func() groupSeq {
		return groupSeq(db.Value[int64](tx.DB, `SELECT group_seq FROM inboxes WHERE actor = $1`, actor))
	}))
}

// hasGroupWords reports whether there are messages to groups that the actor has not been checked against.
func (tx *Tx) hasGroupWords(actor string) bool {
	return tx.row.groupSeq > 0 && tx.row.groupSeq > tx.receivedUpTo(actor)
}

// receiveGroupWords gives an actor its words from the next messages to groups, up to limit of them.
func (tx *Tx) receiveGroupWords(actor string, limit int) {
	if !tx.hasGroupWords(actor) {
		return
	}
	var words []*Word
	var seq int64
	var channel string
	var addressed bool
	tx.DB.Each([]any{&seq, &channel, &addressed}, func() {
		if addressed {
			words = append(words, &Word{Actor: actor, Seq: seq, Channel: channel})
		}
	}, `SELECT g.seq, m.channel, m.deleted_at = 0 AND `+tx.DB.Contains("g.actors", "$3")+`
		FROM group_words g CROSS JOIN messages m WHERE g.board = $1 AND g.seq > $2 AND m.board = $1 AND m.seq = g.seq
		ORDER BY g.seq LIMIT $4`, tx.BoardID, tx.receivedUpTo(actor), actor, limit)
	for _, w := range words {
		if tx.Channel(w.Channel).Archived() {
			w.void = voidArchived
		}
		tx.insertWord(w)
	}
	tx.DB.Exec(`UPDATE inboxes SET group_seq = $2 WHERE actor = $1`, actor, seq)
	tx.store.groupSeqs.set(tx, actor, groupSeq(seq))
	tx.store.lastWords.drop(tx, actor)
}

// unreceivedWords returns the words of these messages to groups that are not among the stored ones.
func (tx *Tx) unreceivedWords(seqs []int64, stored []*Word) (words []*Word) {
	if tx.row.groupSeq == 0 || tx.row.groupSeq < slices.Min(seqs) {
		return nil
	}
	type key struct {
		actor string
		seq   int64
	}
	received := map[key]bool{}
	for _, w := range stored {
		received[key{w.Actor, w.Seq}] = true
	}
	var seq int64
	var actors string
	match, arg := db.In("seq", "$2", seqs)
	tx.DB.Each([]any{&seq, &actors}, func() {
		for actor := range strings.FieldsSeq(actors) {
			if !received[key{actor, seq}] {
				words = append(words, &Word{Actor: actor, Seq: seq})
			}
		}
	}, `SELECT seq, actors FROM group_words WHERE board = $1 AND `+match, tx.BoardID, arg)
	return words
}
