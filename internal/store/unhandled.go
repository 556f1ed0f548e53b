package store

// Each actor's row in inboxes counts the words that would wait for a new hand, so that making one need not.

// wordCount is a number of words, and how many of them are in threads.
type wordCount struct{ all, direct int }

const countsAsUnhandled = ` AND NOT handled AND NOT aim_only AND void = 0`

// countWord adds a word to its actor's count, or with -1 takes it out, if it is one that counts.
func (tx *Tx) countWord(w *Word, sign int) {
	if w.Handled || w.AimOnly || w.void != 0 {
		return
	}
	n := wordCount{all: sign}
	if w.Direct {
		n.direct = sign
	}
	tx.addUnhandled(w.Actor, n)
}

// countWordsWhere is countWord for the stored words that match.
func (tx *Tx) countWordsWhere(sign int, where string, args ...any) {
	var actor string
	var n wordCount
	add := func() { tx.addUnhandled(actor, wordCount{sign * n.all, sign * n.direct}) }
	tx.DB.Each([]any{&actor, &n.all, &n.direct}, add, `SELECT actor, count(*), count(*) FILTER (WHERE direct)
		FROM words WHERE `+where+countsAsUnhandled+` GROUP BY actor`, args...)
}

func (tx *Tx) addUnhandled(actor string, n wordCount) {
	if tx.row.unhandled == nil {
		tx.row.unhandled = map[string]wordCount{}
	}
	sum := tx.row.unhandled[actor]
	tx.row.unhandled[actor] = wordCount{sum.all + n.all, sum.direct + n.direct}
	tx.saveRow()
}

func (tx *Tx) flushUnhandled() {
	for actor, n := range tx.row.unhandled {
		if n != (wordCount{}) {
			tx.DB.Exec(`UPDATE inboxes SET unhandled = unhandled + $2, unhandled_dm = unhandled_dm + $3
				WHERE actor = $1`, actor, n.all, n.direct)
		}
	}
}

// unhandledAfter counts an actor's unhandled words after a seq. It reads only those before it.
func (tx *Tx) unhandledAfter(actor string, seq int64) wordCount {
	var total, before wordCount
	tx.DB.Row([]any{&total.all, &total.direct}, `SELECT unhandled, unhandled_dm FROM inboxes WHERE actor = $1`, actor)
	if seq > 0 {
		tx.DB.Row([]any{&before.all, &before.direct}, `SELECT count(*), count(*) FILTER (WHERE direct)
			FROM words /* via words_unhandled */ WHERE actor = $1 AND seq <= $2`+countsAsUnhandled, actor, seq)
	}
	unsaved := tx.row.unhandled[actor]
	return wordCount{total.all + unsaved.all - before.all, total.direct + unsaved.direct - before.direct}
}
