package message

import (
	"slices"
	"time"

	"aboard/internal/db"
)

// LoopTurns is how many turns two agents can take within LoopWindow before they are warned.
const (
	LoopTurns  = 20
	LoopWindow = 10 * time.Minute
)

// TakeTurn notes that one agent addressed another in a channel. It is a turn unless
// the speaker also took the pair's last one. TakeTurn reports whether that is
// one too many, and whether it is the first such since the pair began.
func TakeTurn(tx *db.Tx, channel, speaker, listener string, now int64) (looping, first bool) {
	pair := min(speaker, listener) + " " + max(speaker, listener)
	var last string
	var turns db.List[int64]
	var reported bool
	tx.Row([]any{&last, &turns, &reported},
		`SELECT speaker, turns, reported FROM loops WHERE channel = $1 AND pair = $2`, channel, pair)
	turns = slices.DeleteFunc(turns, func(at int64) bool { return max(now-at, at-now) >= LoopWindow.Microseconds() })
	if len(turns) == 0 {
		last, reported = "", false
	}
	if speaker == last {
		return false, false
	}
	looping = len(turns) >= LoopTurns
	turns = append(turns[max(0, len(turns)-LoopTurns):], now)
	tx.Exec(`INSERT INTO loops (channel, pair, speaker, turns, reported) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (channel, pair) DO UPDATE SET speaker = $3, turns = $4, reported = $5`,
		channel, pair, speaker, turns.String(), reported || looping)
	return looping, looping && !reported
}

// EndRun notes that a person spoke in a channel.
func EndRun(tx *db.Tx, channel string) { tx.Exec(`DELETE FROM loops WHERE channel = $1`, channel) }
