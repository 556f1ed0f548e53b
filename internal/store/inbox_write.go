package store

// OpenInbox is an Inbox in the writer, which has collected its words and can change their state.
type OpenInbox struct{ *Inbox }

// Open collects a stored hand's new words, up to the start of the operation.
// If the call is a retry, the words that its earlier try showed or handled become unshown again.
func (in *Inbox) Open() OpenInbox {
	if in.collected {
		return OpenInbox{in}
	}
	tx, c := in.tx, in.cursors()
	if in.hasUncollected() {
		tx.DB.Exec(collectWords+`WHERE w.actor = $2 AND w.void <> 1 AND w.seq > $3 AND w.seq <= $4
			AND (NOT w.aim_only OR w.aim LIKE $5)`, in.hand, in.actor, c.wordSeq, tx.StartSeq, in.aimPattern())
		if c.waiting != needsRecount {
			all, direct := in.count(in.collectedAfter(c.wordSeq))
			c.waiting += all
			c.waitingDM += direct
		}
		c.wordSeq, c.untold = tx.StartSeq, true
	}
	if in.IsRetry() {
		tx.DB.Exec(`UPDATE hand_words /* via hand_words_by_call */ SET state = 0, told_in = 0`+toldInCall,
			in.hand, int64(in.call))
		c.waiting, c.untold = needsRecount, true
	}
	if c.waiting == needsRecount {
		c.waiting, c.waitingDM = in.count(in.collectedAfter(0))
	}
	tx.UpdateCursors(in.hand, func(stored *Cursors) { *stored = c })
	in.collected = true
	return OpenInbox{in}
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
		case w.state == absent:
			in.setState(w, handled) // It does not wait for this hand, but this hand can now answer it.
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

// setState changes a word's state with this hand, and keeps the hand's counts.
func (in OpenInbox) setState(w *Word, state int) {
	tx := in.tx
	switch {
	case state == w.state:
		return
	case state == absent:
		tx.DB.Exec(`DELETE FROM hand_words WHERE hand = $1 AND seq = $2`, in.hand, w.Seq)
	case w.state == absent:
		tx.DB.Exec(`INSERT INTO hand_words (hand, seq, channel, state) VALUES ($1, $2, $3, $4)`,
			in.hand, w.Seq, w.Channel, state)
	default:
		tx.DB.Exec(`UPDATE hand_words SET state = $3, told_in = $4 WHERE hand = $1 AND seq = $2`,
			in.hand, w.Seq, state, int64(in.call))
	}
	tx.store.hasShown.drop(tx, in.hand+w.Channel)
	if w.Waits() && !isPending(state) && in.cursors().waiting != needsRecount {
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
