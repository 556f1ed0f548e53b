package inbox

import (
	"maps"
	"slices"

	"aboard/internal/board/hand"
	"aboard/internal/board/ledger"
	"aboard/internal/db"
)

// A hand's state with a word.
const (
	absent  = -1 // done with, or handled by a sibling before this hand began
	unshown = 0
	shown   = 1
	handled = 2
)

// Box is one hand's words, as far as one token may see them. It changes the
// hand's counts, and the caller saves the hand.
type Box struct {
	board   *ledger.Board
	tx      *db.Tx
	hand    *hand.Hand
	threads bool
	call    int64
	peeking bool // see Peek

	// The words after a seq, by channel, once wordsIn has read them.
	wordSeqs   map[string][]int64
	wordsAfter int64
}

// These take the hand as $1 and its actor as $2. CROSS JOIN fixes SQLite's order of the tables.
// A hand keeps every word that it has handled and not answered, so each state has an index.
const (
	itsWords    = ` CROSS JOIN words w WHERE hw.hand = $1 AND w.actor = $2 AND w.seq = hw.seq `
	fromUntold  = ` FROM hand_words hw /* via hand_words_untold */` + itsWords + `AND hw.state = 0 `
	fromPending = ` FROM hand_words hw /* via hand_words_pending */` + itsWords + `AND hw.state < 2 `
	fromShown   = ` FROM hand_words hw /* via hand_words_shown */` + itsWords + `AND hw.state > 0 `

	collected = `SELECT ` + columns + `, hw.state`
	addressed = `SELECT ` + columns + `, coalesce((SELECT hw.state FROM hand_words hw WHERE hw.hand = $1 AND hw.seq = w.seq), -1) FROM words w `
)

// Open collects the words that are new for a hand, up to the board's seq.
func Open(board *ledger.Board, h *hand.Hand, seq int64, threads bool) *Box {
	tx := board.Tx
	b := &Box{board: board, tx: tx, hand: h, threads: threads}
	const collect = `INSERT INTO hand_words (hand, seq, channel, state) SELECT CAST($1 AS TEXT), w.seq, w.channel, 0 FROM words w `
	switch {
	case h.Fresh():
		tx.Exec(collect+`/* via words_unhandled */ WHERE w.actor = $2 AND w.void <> 1 AND NOT handled AND NOT aim_only`, h.ID, h.Actor)
		h.Waiting = hand.Recount
		board.Drop(keptShown, h.ID)
	case last(board, h.Actor) > h.WordSeq:
		const news = `WHERE w.actor = $2 AND w.void <> 1 AND w.seq > $3 AND w.seq <= $4 AND (NOT w.aim_only OR w.aim LIKE $5)`
		tx.Exec(collect+news, h.ID, h.Actor, h.WordSeq, seq, b.aim())
		if h.Waiting != hand.Recount {
			all, direct := b.count(fromPending+`AND hw.seq > $3`, h.WordSeq)
			h.Waiting, h.WaitingDM = h.Waiting+all, h.WaitingDM+direct
		}
	default:
		return b
	}
	h.WordSeq, h.Untold = seq, true
	h.Moved()
	return b
}

// aim matches the words that name this hand. A name has no wildcard in it.
func (b *Box) aim() string { return "%," + b.hand.Name + ",%" }

func (b *Box) words(query string, args ...any) []*Word {
	return db.All[Word](b.tx, query, append([]any{b.hand.ID, b.hand.Actor}, args...)...)
}

func (b *Box) count(from string, args ...any) (all, direct int) {
	b.tx.Row([]any{&all, &direct}, `SELECT count(*), count(*) FILTER (WHERE w.direct)`+from+` AND w.void = 0 AND w.answered_by = ''`,
		append([]any{b.hand.ID, b.hand.Actor}, args...)...)
	return all, direct
}

// Waiting counts the words that this hand has not handled and no hand has answered.
func (b *Box) Waiting() int {
	h := b.hand
	if h.Waiting == hand.Recount {
		h.Waiting, h.WaitingDM = b.count(b.pending())
	}
	if b.threads {
		return h.Waiting
	}
	return h.Waiting - h.WaitingDM
}

// WaitingIn gives that count for each channel.
func (b *Box) WaitingIn() map[string]int {
	counts := map[string]int{}
	if b.Waiting() == 0 {
		return counts
	}
	var channel string
	var count int
	b.tx.Each([]any{&channel, &count}, func() { counts[channel] = count },
		`SELECT w.channel, count(*)`+b.pending()+`AND w.void = 0 AND w.answered_by = '' GROUP BY w.channel`,
		b.hand.ID, b.hand.Actor)
	return counts
}

// inSight keeps the words that a token may see, given as $3 whether it sees threads.
const inSight = ` AND w.void = 0 AND (NOT w.direct OR $3) `

// maxCounted stops a long backlog from being counted afresh in each answer that drains it.
const maxCounted = 1000

// Untold returns the oldest words that the hand has not been shown, and how many there are, up to maxCounted.
func (b *Box) Untold(limit int) (words []*Word, total int) {
	if !b.hand.Untold {
		return nil, 0
	}
	words = b.words(collected+fromUntold+inSight+`ORDER BY hw.seq LIMIT $4`, b.threads, limit)
	if len(words) < limit {
		return words, len(words)
	}
	return words, db.Value[int](b.tx, `SELECT count(*) FROM (SELECT 1`+fromUntold+inSight+`LIMIT $4) AS untold`,
		b.hand.ID, b.hand.Actor, b.threads, maxCounted)
}

// AllTold notes that Untold has nothing more to give.
func (b *Box) AllTold() {
	if b.threads {
		b.hand.Untold = false
	}
}

// Pending returns the oldest words after a seq that the hand has not handled.
func (b *Box) Pending(after int64, limit int) []*Word {
	return b.words(collected+b.pending()+`AND hw.seq > $4`+inSight+`ORDER BY hw.seq LIMIT $5`, b.threads, after, limit)
}

// Counting is Pending without the words that a sibling has answered.
func (b *Box) Counting(after int64, limit int) []*Word {
	if b.Waiting() == 0 {
		return nil
	}
	return b.words(collected+b.pending()+`AND hw.seq > $4 AND w.answered_by = ''`+inSight+`ORDER BY hw.seq LIMIT $5`, b.threads, after, limit)
}

// Handled returns the newest words after a seq that no longer wait to be handled, newest first.
func (b *Box) Handled(after int64, limit int) []*Word {
	return b.words(addressed+`WHERE w.actor = $2 AND w.handled AND w.seq > $4 AND w.void <> 1 AND (NOT w.direct OR $3) AND (NOT w.aim_only OR w.aim LIKE $5)
		AND coalesce((SELECT hw.state FROM hand_words hw WHERE hw.hand = $1 AND hw.seq = w.seq), 2) = 2
		ORDER BY w.seq DESC LIMIT $6`, b.threads, after, b.aim(), limit)
}

// Among returns those of these messages that are words to this hand.
func (b *Box) Among(seqs []int64) []*Word {
	if len(seqs) == 0 {
		return nil
	}
	return slices.DeleteFunc(b.words(addressed+`WHERE w.actor = $2 AND w.seq = ANY($3) AND w.void <> 1`, seqs),
		func(w *Word) bool { return !w.Addresses(b.hand.Name) })
}

// ShownIn returns the words of a channel that the hand was shown and has not handled.
func (b *Box) ShownIn(channel string) []*Word {
	return b.words(collected+fromPending+`AND hw.channel = $3 AND hw.state = 1`, channel)
}

// Answerable returns the words of a channel that the hand was shown, handled or not.
func (b *Box) Answerable(channel string) []*Word {
	if b.bare()[channel] {
		return nil
	}
	words := b.words(collected+fromShown+`AND hw.channel = $3`, channel)
	if words == nil && len(b.bare()) < maxBare {
		bare := map[string]bool{channel: true}
		maps.Copy(bare, b.bare())
		b.board.Learn(keptShown, b.hand.ID, bare)
	}
	return words
}

const (
	keptShown = "nothing shown"
	maxBare   = 32
)

// bare returns channels in which the hand is known to have nothing to answer.
func (b *Box) bare() map[string]bool {
	return ledger.Kept(b.board, keptShown, b.hand.ID, func() map[string]bool { return nil })
}

// Unanswered returns every word of a channel that no hand of the actor has answered.
func (b *Box) Unanswered(channel string) []*Word {
	return b.words(addressed+`/* via words_unanswered */ WHERE w.actor = $2 AND w.channel = $3 AND answered_by = ''
		AND w.void = 0 AND (NOT w.aim_only OR w.aim LIKE $4)`, channel, b.aim())
}
