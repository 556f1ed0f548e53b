package inbox

import (
	"slices"

	"aboard/internal/board/hand"
	"aboard/internal/db"
)

// Show notes that an answer carried these words' text.
func (b *Box) Show(words []*Word) {
	for _, w := range words {
		switch {
		case w.state == unshown:
			b.setState(w, shown)
			b.recordAim(w, shown)
			b.record(w, w.Handled, w.AnsweredBy)
		case w.state == absent && w.AnsweredBy == "":
			// It does not wait for this hand, but this hand can now answer it.
			b.setState(w, handled)
			b.recordAim(w, shown)
		}
	}
}

// Handle notes that the hand has taken these words in.
func (b *Box) Handle(words []*Word) {
	b.Show(slices.DeleteFunc(slices.Clone(words), func(w *Word) bool { return w.state != absent }))
	for _, w := range words {
		b.recordAim(w, handled)
		if w.state != unshown && w.state != shown {
			continue
		}
		if w.AnsweredBy == "" {
			b.setState(w, handled)
		} else {
			b.setState(w, absent)
		}
		b.record(w, true, w.AnsweredBy)
	}
}

// Pass handles words that are for a sibling to answer.
func (b *Box) Pass(words []*Word) {
	for _, w := range words {
		b.setState(w, absent)
		b.record(w, true, w.AnsweredBy)
	}
}

// Answer notes that the hand has answered these words, which then count for no hand.
func (b *Box) Answer(words []*Word) {
	first := false
	for _, w := range words {
		b.setState(w, absent)
		if w.AnsweredBy == "" {
			first = true
			b.record(w, true, b.hand.Name)
		}
	}
	if !first {
		return
	}
	for _, sibling := range db.Values[string](b.tx, `UPDATE hands SET waiting = -1 WHERE actor = $1 AND id <> $2 AND waiting > 0 RETURNING id`,
		b.hand.Actor, b.hand.ID) {
		hand.Outdate(b.board, sibling)
	}
}

// Recount follows a change that was made to words from outside the box.
func Recount(h *hand.Hand) { h.Waiting, h.Untold = hand.Recount, true }

// setState moves a word on for this hand, and keeps the hand's counts.
func (b *Box) setState(w *Word, state int) {
	h := b.hand
	switch {
	case state == w.state:
		return
	case state == absent:
		b.tx.Exec(`DELETE FROM hand_words WHERE hand = $1 AND seq = $2`, h.ID, w.Seq)
	case w.state == absent:
		b.tx.Exec(`INSERT INTO hand_words (hand, seq, channel, state) VALUES ($1, $2, $3, $4)`, h.ID, w.Seq, w.Channel, state)
	default:
		b.tx.Exec(`UPDATE hand_words SET state = $3, told_in = $4 WHERE hand = $1 AND seq = $2`, h.ID, w.Seq, state, b.call)
	}
	if pending(w.state) && !pending(state) && w.counts() && h.Waiting != hand.Recount {
		h.Waiting--
		if w.Direct {
			h.WaitingDM--
		}
	}
	if b.bare()[w.Channel] {
		b.board.Drop(keptShown, h.ID)
	}
	w.state = state
	h.Moved()
}

func pending(state int) bool { return state == unshown || state == shown }

// record keeps how far a word has got with any hand of its actor.
func (b *Box) record(w *Word, isHandled bool, answeredBy string) {
	switch {
	case w.Handled != isHandled || w.AnsweredBy != answeredBy:
		b.tx.Exec(`UPDATE words SET shown = TRUE, handled = $3, answered_by = $4 WHERE actor = $1 AND seq = $2`, w.Actor, w.Seq, isHandled, answeredBy)
	case !w.Shown: // This one touches no index.
		b.tx.Exec(`UPDATE words SET shown = TRUE WHERE actor = $1 AND seq = $2`, w.Actor, w.Seq)
	}
	w.Shown, w.Handled, w.AnsweredBy = true, isHandled, answeredBy
}

// recordAim keeps how far a word has got with the hands that it names.
func (b *Box) recordAim(w *Word, state int) {
	if state > w.aimState && w.AimedAt(b.hand.Name) {
		w.aimState = state
		b.tx.Exec(`UPDATE words SET aim_state = $3 WHERE actor = $1 AND seq = $2`, w.Actor, w.Seq, state)
	}
}
