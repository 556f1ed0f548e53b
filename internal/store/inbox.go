package store

import (
	"hash/fnv"
	"slices"

	"aboard/internal/db"
)

// Inbox reads one hand's words, as far as one token may see them. It writes nothing: see OpenInbox.
//
// A post writes one row in words for each actor that it addresses. Each hand later collects its
// actor's new words into hand_words, which has its own state for each. The hand's row counts
// those that wait, so a call with no news reads none. Inbox also finds the words not yet collected.
//
// A new hand gets the words that no hand has handled. If that is a long backlog it collects only the
// oldest, and more as it gets through them. Meanwhile the rest wait for it until any hand handles them.
type Inbox struct {
	tx                *Tx
	hand, actor, name string // hand and name are "" if it is not stored yet
	threads           bool   // the token has the dm scope
	call              Call
	collected         bool // OpenInbox has brought it up to date

	// The words after a seq, by channel, once countWordsIn has read them.
	wordSeqs   map[string][]int64
	wordsAfter int64
}

// Call is a hash of the name that a client gave to a request, or 0.
//
// A word counts as shown once its transaction commits, but the answer can still be lost.
// A client that repeats a request under the same name never saw the answer, and is shown the word again.
type Call int64

// CallNamed returns the call with this name.
func CallNamed(name string) Call {
	if name == "" {
		return 0
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // A hash takes everything.
	return Call(hash.Sum64()>>1 | 1)
}

// Inbox returns a hand's inbox.
func (tx *Tx) Inbox(h *Hand, threads bool, call Call) *Inbox {
	in := &Inbox{tx: tx, actor: h.Actor, threads: threads, call: call}
	if !h.New {
		in.hand, in.name = h.ID, h.Name
	}
	return in
}

// These take the hand as $1 and its actor as $2. CROSS JOIN fixes SQLite's order of the tables.
// A hand keeps every word that it has handled and not answered, so each state has an index.
const (
	joinWords   = ` CROSS JOIN words w WHERE hw.hand = $1 AND w.actor = $2 AND w.seq = hw.seq `
	fromUntold  = ` FROM hand_words hw /* via hand_words_untold */` + joinWords + `AND hw.state = 0 `
	fromPending = ` FROM hand_words hw /* via hand_words_pending */` + joinWords + `AND hw.state < 2 `
	fromShown   = ` FROM hand_words hw /* via hand_words_shown */` + joinWords + `AND hw.state > 0 `

	stateOfWord     = `(SELECT hw.state FROM hand_words hw WHERE hw.hand = $1 AND hw.seq = w.seq)`
	selectCollected = `SELECT ` + wordColumns + `, hw.state`
	selectWords     = `SELECT ` + wordColumns + `, coalesce(` + stateOfWord + `, -1) FROM words w `
	collectWords    = `INSERT INTO hand_words (hand, seq, channel, state)
		SELECT CAST($1 AS TEXT), w.seq, w.channel, 0 FROM words w `

	unanswered = ` AND w.void = 0 AND w.answered_by = '' `
)

// aimPattern matches the words that name this hand. A name has no wildcard in it.
func (in *Inbox) aimPattern() string { return "%," + in.name + ",%" }

func (in *Inbox) cursors() Cursors {
	if in.hand == "" {
		return Cursors{}
	}
	return in.tx.Cursors(in.hand)
}

// inBacklog reports whether the hand's uncollected words are just those that no hand has handled.
func (in *Inbox) inBacklog() bool { return in.hand == "" || in.cursors().backlog }

func (in *Inbox) hasUncollected() bool {
	return in.inBacklog() || !in.collected && in.tx.lastWord(in.actor) > in.cursors().wordSeq
}

const toldInCall = ` WHERE hand = $1 AND told_in <> 0 AND told_in = $2`

// IsRetry reports whether an earlier try of this call showed or handled words.
func (in *Inbox) IsRetry() bool {
	return in.call != 0 && in.hand != "" &&
		db.Value[int](in.tx.DB, `SELECT 1 FROM hand_words`+toldInCall+` LIMIT 1`, in.hand, int64(in.call)) != 0
}

// Stale reports whether ListUnshown would miss words until Open has been called.
func (in *Inbox) Stale() bool { return in.shouldCollect() || in.IsRetry() }

func (in *Inbox) shouldCollect() bool {
	if in.hand != "" && in.inBacklog() {
		return in.countUnshown(backlogLow) < backlogLow
	}
	return in.hasUncollected() || in.tx.hasGroupWords(in.actor)
}

// NeedsRecount reports whether Waiting has to count, until Open saves the count again.
func (in *Inbox) NeedsRecount() bool { return in.cursors().waiting == needsRecount }

// wordSource is a query for words that the hand has not handled. It takes three arguments.
type wordSource struct {
	state, from, order string
	args               []any
}

func (in *Inbox) collectedAfter(seq int64) wordSource {
	return wordSource{"hw.state", fromPending + `AND hw.seq > $3`, "hw.seq", []any{in.hand, in.actor, seq}}
}

// uncollectedAfter finds the words that OpenInbox, or CreateHand, would collect.
func (in *Inbox) uncollectedAfter(seq int64) wordSource {
	from := ` FROM words w WHERE `
	if in.inBacklog() {
		from = ` FROM words w /* via words_unhandled */ WHERE NOT handled AND `
	}
	return wordSource{
		"-2", from + `(NOT w.aim_only OR w.aim LIKE $1) AND w.actor = $2 AND w.seq > $3`, "w.seq",
		[]any{in.aimPattern(), in.actor, max(seq, in.cursors().wordSeq)},
	}
}

// sourcesAfter lists where the pending words are, the older ones first.
func (in *Inbox) sourcesAfter(seq int64) (sources []wordSource) {
	if in.hand != "" {
		sources = append(sources, in.collectedAfter(seq))
	}
	if in.hasUncollected() {
		sources = append(sources, in.uncollectedAfter(seq))
	}
	return sources
}

func (in *Inbox) count(s wordSource) (n wordCount) {
	in.tx.DB.Row([]any{&n.all, &n.direct},
		`SELECT count(*), count(*) FILTER (WHERE w.direct)`+s.from+unanswered, s.args...)
	return n
}

func (in *Inbox) visible(n wordCount) int {
	if in.threads {
		return n.all
	}
	return n.all - n.direct
}

// Waiting counts the words that this hand has not handled and no hand has answered.
func (in *Inbox) Waiting() int {
	c := in.cursors()
	collected := wordCount{c.waiting, c.waitingDM}
	if c.waiting == needsRecount {
		collected = in.count(in.collectedAfter(0))
	}
	return in.visible(collected) + in.countUncollected()
}

func (in *Inbox) countUncollected() int {
	switch {
	case in.inBacklog():
		return in.visible(in.tx.unhandledAfter(in.actor, in.cursors().wordSeq))
	case in.hasUncollected():
		return in.visible(in.count(in.uncollectedAfter(0)))
	}
	return 0
}

func (in *Inbox) knownEmpty() bool { return in.cursors().waiting == 0 && !in.hasUncollected() }

// maxByChannel bounds the work of WaitingByChannel.
const maxByChannel = 2000

// WaitingByChannel gives that count for each channel, of the newest maxByChannel words.
func (in *Inbox) WaitingByChannel() map[string]int {
	counts := map[string]int{}
	if in.knownEmpty() {
		return counts
	}
	left := maxByChannel
	for _, s := range slices.Backward(in.sourcesAfter(0)) {
		var channel string
		var count int
		in.tx.DB.Each([]any{&channel, &count}, func() {
			counts[channel] += count
			left -= count
		}, `SELECT channel, count(*) FROM (SELECT w.channel`+s.from+unanswered+`ORDER BY `+s.order+` DESC LIMIT $4)
			AS newest GROUP BY channel`, append(s.args, left)...)
	}
	return counts
}

// ListPending returns the oldest words after a seq that the hand has not handled.
func (in *Inbox) ListPending(after int64, limit int) []*Word {
	return in.listPending(after, ` AND w.void = 0 `, limit)
}

// ListWaiting is ListPending without the words that a sibling has answered.
func (in *Inbox) ListWaiting(after int64, limit int) []*Word {
	if in.knownEmpty() {
		return nil
	}
	return in.listPending(after, unanswered, limit)
}

func (in *Inbox) listPending(after int64, filter string, limit int) (words []*Word) {
	for _, s := range in.sourcesAfter(after) {
		if len(words) < limit {
			words = append(words, db.All[Word](in.tx.DB,
				`SELECT `+wordColumns+`, `+s.state+s.from+filter+`AND (NOT w.direct OR $4)
					ORDER BY `+s.order+` LIMIT $5`,
				append(s.args, in.threads, limit-len(words))...)...)
		}
	}
	return words
}

func (in *Inbox) words(query string, args ...any) []*Word {
	return db.All[Word](in.tx.DB, query, append([]any{in.hand, in.actor}, args...)...)
}

// maxCounted stops a long backlog from being counted afresh in each answer that drains it.
const maxCounted = 1000

// ListUnshown returns the oldest collected words that the hand has not been shown,
// and how many there are, up to maxCounted.
func (in *Inbox) ListUnshown(limit int) (words []*Word, total int) {
	if !in.cursors().untold {
		return nil, 0
	}
	words = in.words(selectCollected+fromVisibleUntold+`ORDER BY hw.seq LIMIT $4`, in.threads, limit)
	total = len(words)
	if total == limit {
		total = in.countUnshown(maxCounted)
	}
	if in.inBacklog() {
		total += in.countUncollected()
	}
	return words, min(total, maxCounted)
}

const fromVisibleUntold = fromUntold + `AND w.void = 0 AND (NOT w.direct OR $3) `

func (in *Inbox) countUnshown(limit int) int {
	return db.Value[int](in.tx.DB, `SELECT count(*) FROM (SELECT 1`+fromVisibleUntold+`LIMIT $4) AS untold`,
		in.hand, in.actor, in.threads, limit)
}

// ListHandled returns the newest words after a seq that no longer wait to be handled, newest first.
func (in *Inbox) ListHandled(after int64, limit int) []*Word {
	return in.words(selectWords+`WHERE w.actor = $2 AND w.handled AND w.seq > $4 AND w.void <> 1
		AND (NOT w.direct OR $3) AND (NOT w.aim_only OR w.aim LIKE $5) AND coalesce(`+stateOfWord+`, 2) >= 2
		ORDER BY w.seq DESC LIMIT $6`, in.threads, after, in.aimPattern(), limit)
}

// Among returns those of these messages that are words to this hand.
func (in *Inbox) Among(seqs []int64) []*Word {
	if len(seqs) == 0 {
		return nil
	}
	words := in.words(selectWords+`WHERE w.actor = $2 AND w.seq = ANY($3) AND w.void <> 1`, seqs)
	return in.markUncollected(slices.DeleteFunc(words, func(w *Word) bool { return !w.Addresses(in.name) }))
}

// ActorsWord returns a message's word to the hand's actor, although it may be only for other hands, or nil.
func (in *Inbox) ActorsWord(seq int64) *Word {
	return db.One[Word](in.tx.DB, selectWords+`WHERE w.actor = $2 AND w.seq = $3`, in.hand, in.actor, seq)
}

func (in *Inbox) markUncollected(words []*Word) []*Word {
	if len(words) > 0 && in.hasUncollected() {
		for _, w := range words {
			if w.state == absent && w.Seq > in.cursors().wordSeq && (!w.Handled || !in.inBacklog()) {
				w.state = uncollected
			}
		}
	}
	return words
}

// ListShown returns the words of a channel, up to a seq, that the hand was shown and has not handled.
func (in *Inbox) ListShown(channel string, upTo int64) []*Word {
	return in.words(selectCollected+fromPending+`AND hw.channel = $3 AND hw.state = 1 AND hw.seq <= $4`, channel, upTo)
}

// ListAnswerable returns the words of a channel that the hand was shown, handled or not.
func (in *Inbox) ListAnswerable(channel string) (words []*Word) {
	list := func() bool {
		words = in.words(selectCollected+fromShown+`AND hw.channel = $3`, channel)
		return words != nil
	}
	// Nearly every post finds none, and the cache saves it the query.
	if in.tx.store.hasShown.get(in.tx, in.hand+channel, list) && words == nil {
		list()
	}
	return words
}

// ListUnanswered returns every word of a channel that no hand of the actor has answered.
func (in *Inbox) ListUnanswered(channel string) []*Word {
	return in.markUncollected(in.words(selectWords+`/* via words_unanswered */
		 WHERE w.actor = $2 AND w.channel = $3 AND answered_by = ''
		AND w.void = 0 AND (NOT w.aim_only OR w.aim LIKE $4)`, channel, in.aimPattern()))
}
