package store

import (
	"cmp"
	"math"

	"aboard/internal/db"
)

// OpenInbox is an Inbox in the writer, which has collected its words and can change their state.
type OpenInbox struct{ *Inbox }

const (
	// A backlog of up to backlogBatch words is collected whole. Of a longer one a new hand collects firstBatch, and
	// then backlogBatch whenever it has fewer than backlogLow that it has not been shown, which is more than its
	// news can tell.
	backlogBatch = 256
	firstBatch   = 32
	backlogLow   = 16
	// catchUpBatch is how many new words CatchUp collects, and groupBatch how many messages to groups it reads.
	catchUpBatch = 256
	groupBatch   = 32
)

// FarBehind reports whether the hand should CatchUp before its operation: it has many words to
// collect, or its actor has not received a message to a group, which Inbox does not find.
func (in *Inbox) FarBehind() bool { return in.tx.hasGroupWords(in.actor) || in.catchUpEnd() != 0 }

// catchUpEnd returns the seq up to which there is a whole batch to collect, or 0.
func (in *Inbox) catchUpEnd() int64 {
	after := in.cursors().wordSeq
	if in.inBacklog() || in.tx.lastWord(in.actor)-after <= catchUpBatch {
		return 0
	}
	return db.Value[int64](in.tx.DB, `SELECT seq FROM words WHERE actor = $1 AND seq > $2
		ORDER BY seq LIMIT 1 OFFSET $3`, in.actor, after, catchUpBatch)
}

// CatchUp does a slice of that work, so that no transaction is long.
func (in *Inbox) CatchUp() {
	if in.tx.hasGroupWords(in.actor) {
		in.tx.receiveGroupWords(in.actor, groupBatch)
	} else if end := in.catchUpEnd(); end != 0 {
		in.collect(end)
	}
}

// Open collects a stored hand's new words, up to the start of the operation.
// If the call is a retry, the words that its earlier try showed or handled become unshown again.
func (in *Inbox) Open() OpenInbox {
	if in.collected {
		return OpenInbox{in}
	}
	tx := in.tx
	tx.receiveGroupWords(in.actor, math.MaxInt32)
	switch {
	case !in.shouldCollect():
	case in.inBacklog():
		in.collectBacklog(backlogBatch)
	default:
		in.collect(tx.StartSeq)
	}
	if in.IsRetry() {
		tx.DB.Exec(`UPDATE hand_words /* via hand_words_by_call */ SET state = 0, told_in = 0`+toldInCall,
			in.hand, int64(in.call))
		tx.UpdateCursors(in.hand, func(c *Cursors) { c.waiting, c.untold = needsRecount, true })
	}
	in.recount()
	in.collected = true
	return OpenInbox{in}
}

func (in *Inbox) recount() {
	if in.NeedsRecount() {
		n := in.count(in.collectedAfter(0))
		in.tx.UpdateCursors(in.hand, func(c *Cursors) { c.waiting, c.waitingDM = n.all, n.direct })
	}
}

// CollectPage collects more of a backlog if a page of this size would go past the collected words.
func (in OpenInbox) CollectPage(size int) {
	if want := size + backlogLow; in.inBacklog() && in.countUnshown(want) < want {
		in.collectBacklog(backlogBatch)
		in.recount()
	}
}

// collect collects every word up to a seq.
func (in *Inbox) collect(upTo int64) {
	old := in.cursors()
	in.tx.DB.Exec(collectWords+`WHERE w.actor = $2 AND w.void <> 1 AND w.seq > $3 AND w.seq <= $4
		AND (NOT w.aim_only OR w.aim LIKE $5)`, in.hand, in.actor, old.wordSeq, upTo, in.aimPattern())
	added := in.count(in.collectedAfter(old.wordSeq))
	in.tx.UpdateCursors(in.hand, func(c *Cursors) {
		c.wordSeq, c.untold = upTo, true
		if c.waiting != needsRecount {
			c.waiting += added.all
			c.waitingDM += added.direct
		}
	})
}

// collectBacklog collects the words that no hand has handled: all if that is a short backlog, and otherwise a batch.
func (in *Inbox) collectBacklog(batch int) {
	tx, after := in.tx, in.cursors().wordSeq
	seqAt := func(offset int) int64 {
		return db.Value[int64](tx.DB, `SELECT seq FROM words /* via words_unhandled */
			WHERE actor = $1 AND NOT handled AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT 1 OFFSET $4`,
			in.actor, after, tx.StartSeq, offset)
	}
	end := seqAt(backlogBatch)
	if end != 0 && batch < backlogBatch {
		end = seqAt(batch)
	}
	upTo := cmp.Or(end, tx.StartSeq)
	tx.DB.Exec(collectWords+`/* via words_unhandled */ WHERE w.actor = $2 AND NOT handled AND w.void <> 1
		AND w.seq > $3 AND w.seq <= $4 AND (NOT w.aim_only OR w.aim LIKE $5) ON CONFLICT DO NOTHING`,
		in.hand, in.actor, after, upTo, in.aimPattern())
	tx.UpdateCursors(in.hand, func(c *Cursors) {
		c.wordSeq, c.backlog, c.untold, c.waiting = upTo, end != 0, true, needsRecount
	})
}

// MarkAllShown records that ListUnshown has nothing more to give.
func (in OpenInbox) MarkAllShown() {
	if in.threads {
		in.tx.UpdateCursors(in.hand, func(c *Cursors) { c.untold = false })
	}
}

// Show records that an answer carried these words' text.
func (in OpenInbox) Show(words []*Word) {
	for _, w := range words {
		switch {
		case !w.Unshown():
			continue
		case w.state == uncollected:
			in.saveProgress(w, w.Handled, w.AnsweredBy)
		case w.state == absent:
			in.setState(w, reread) // It does not wait for this hand, but this hand can now answer it.
		default:
			in.setState(w, shown)
			in.saveProgress(w, w.Handled, w.AnsweredBy)
		}
		in.saveAimState(w, shown)
	}
}

// Handle records that the hand has dealt with these words.
func (in OpenInbox) Handle(words []*Word) {
	for _, w := range words {
		wasPending := isPending(w.state)
		if w.AnsweredBy == "" {
			in.setState(w, handled)
		} else if wasPending {
			in.setState(w, absent)
		}
		in.saveAimState(w, handled)
		if wasPending {
			in.saveProgress(w, true, w.AnsweredBy)
		}
	}
}

// LeaveToSibling handles words without answering them.
func (in OpenInbox) LeaveToSibling(words []*Word) {
	for _, w := range words {
		in.setState(w, absent)
		in.saveProgress(w, true, w.AnsweredBy)
	}
}

// Answer records that the hand has answered these words, which then wait for no hand.
func (in OpenInbox) Answer(words []*Word) {
	first := false
	for _, w := range words {
		in.setState(w, absent)
		if w.AnsweredBy == "" {
			first = true
			in.saveProgress(w, true, in.name)
		}
	}
	if first {
		in.tx.recountWhere("", `actor = $1 AND id <> $2 AND waiting > 0`, in.actor, in.hand)
	}
}

const insertHandWord = `INSERT INTO hand_words (hand, seq, channel, state, told_in) VALUES ($1, $2, $3, $4, $5)`

// setState changes a word's state with this hand, and keeps the hand's counts.
func (in OpenInbox) setState(w *Word, state int) {
	tx := in.tx
	switch {
	case state == w.state:
		return
	case state == absent: // This finds no row for an uncollected word.
		tx.DB.Exec(`DELETE FROM hand_words WHERE hand = $1 AND seq = $2`, in.hand, w.Seq)
	case w.state == absent:
		tx.DB.Exec(insertHandWord, in.hand, w.Seq, w.Channel, state, int64(0))
	case w.state == uncollected:
		tx.DB.Exec(insertHandWord, in.hand, w.Seq, w.Channel, state, int64(in.call))
	default:
		tx.DB.Exec(`UPDATE hand_words SET state = $3, told_in = $4 WHERE hand = $1 AND seq = $2`,
			in.hand, w.Seq, state, int64(in.call))
	}
	tx.store.hasShown.drop(tx, in.hand+w.Channel)
	if w.Waits() && w.state != uncollected && !isPending(state) && in.cursors().waiting != needsRecount {
		tx.UpdateCursors(in.hand, func(c *Cursors) {
			c.waiting--
			if w.Direct {
				c.waitingDM--
			}
		})
	}
	w.state = state
}

// saveProgress records how far a word has got with any hand of its actor.
func (in OpenInbox) saveProgress(w *Word, isHandled bool, answeredBy string) {
	const where = ` WHERE actor = $1 AND seq = $2`
	if isHandled {
		in.tx.countWord(w, -1)
	}
	switch {
	case w.Handled != isHandled || w.AnsweredBy != answeredBy:
		in.tx.DB.Exec(`UPDATE words SET shown = TRUE, handled = $3, answered_by = $4`+where,
			w.Actor, w.Seq, isHandled, answeredBy)
	case !w.Shown: // This one touches no index.
		in.tx.DB.Exec(`UPDATE words SET shown = TRUE`+where, w.Actor, w.Seq)
	}
	w.Shown, w.Handled, w.AnsweredBy = true, isHandled, answeredBy
}

// saveAimState records how far a word has got with the hands that it names.
func (in OpenInbox) saveAimState(w *Word, state int) {
	if state > w.aimState && w.AimedAt(in.name) {
		w.aimState = state
		in.tx.DB.Exec(`UPDATE words SET aim_state = $3 WHERE actor = $1 AND seq = $2`, w.Actor, w.Seq, state)
	}
}
