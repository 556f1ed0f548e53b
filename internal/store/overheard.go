package store

import "aboard/internal/db"

// Span is the part of a channel in (After, UpTo].
type Span struct {
	Channel     string
	After, UpTo int64
}

// whereOverheard keeps the messages of a span that are neither the hand's own nor words to it.
const whereOverheard = `WHERE m.channel = $1 AND m.seq > $2 AND m.seq <= $3 AND m.deleted_at = 0 AND m.hand <> $4
	AND NOT coalesce(
		(SELECT NOT w.aim_only OR w.aim LIKE $6 FROM words w WHERE w.actor = $5 AND w.seq = m.seq), FALSE) `

func (in *Inbox) spanArgs(s Span, more ...any) []any {
	return append([]any{s.Channel, s.After, s.UpTo, in.hand, in.actor, in.aimPattern()}, more...)
}

// ListOverheard returns the newest messages of a span that the hand gets only previews of,
// newest first, and how many there are in all. It leaves out those with the seqs in except.
func (in *Inbox) ListOverheard(s Span, except []int64, limit int) (newest []*Message, total int64) {
	tx := in.tx
	query, args := selectMessages+whereOverheard, in.spanArgs(s, limit)
	if len(except) > 0 {
		query += `AND NOT (m.seq = ANY($8)) `
		args = append(args, except)
	}
	newest = db.All[Message](tx.DB, query+`ORDER BY m.seq DESC LIMIT $7`, args...)
	if len(newest) < limit {
		return newest, int64(len(newest))
	}
	// However long the span, its length is a subtraction, and each exception has an index of its own.
	total = tx.channelLength(s.Channel, s.UpTo) - tx.channelLength(s.Channel, s.After) - in.countWordsIn(s)
	const inSpan = `SELECT count(*) FROM messages WHERE channel = $1 AND seq > $2 AND seq <= $3 AND `
	total -= db.Value[int64](tx.DB,
		`SELECT (`+inSpan+`deleted_at > 0) + (`+inSpan+`quiet AND hand = $4 AND deleted_at = 0)`,
		s.Channel, s.After, s.UpTo, in.hand)
	if len(except) > 0 {
		total -= db.Value[int64](tx.DB,
			`SELECT count(*) FROM messages m `+whereOverheard+`AND m.seq = ANY($7)`, in.spanArgs(s, except)...)
	}
	return newest, total
}

// countWordsIn counts the words to this hand in a span. One query serves all the spans of an answer.
func (in *Inbox) countWordsIn(s Span) (count int64) {
	if in.wordSeqs == nil || s.After < in.wordsAfter {
		in.wordSeqs, in.wordsAfter = map[string][]int64{}, s.After
		var channel string
		var seq int64
		in.tx.DB.Each([]any{&channel, &seq}, func() { in.wordSeqs[channel] = append(in.wordSeqs[channel], seq) },
			`SELECT channel, seq FROM words
				WHERE actor = $1 AND seq > $2 AND void <> 1 AND (NOT aim_only OR aim LIKE $3)`,
			in.actor, s.After, in.aimPattern())
	}
	for _, seq := range in.wordSeqs[s.Channel] {
		if seq > s.After && seq <= s.UpTo {
			count++
		}
	}
	return count
}
