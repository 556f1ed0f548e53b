package channel

import (
	"slices"

	"aboard/internal/board/ledger"
	"aboard/internal/board/message"
	"aboard/internal/db"
)

// What an actor has said about a channel.
const (
	Neither   = 0
	Following = 1
	Muted     = 2
)

// Standing is where one actor stands with one channel.
type Standing struct {
	ID      string // the channel's, or in a list for one channel, the actor's
	State   int
	ReadSeq int64
	LastSeq int64
	Unread  int64
}

// Fields lists the columns' destinations.
func (s *Standing) Fields() []any { return []any{&s.ID, &s.State, &s.ReadSeq, &s.LastSeq, &s.Unread} }

// Hears reports whether an actor in this state is told of a channel unasked.
// People hear all that they have not muted.
func Hears(state int, human bool) bool { return state == Following || human && state == Neither }

// standing is the columns of a Standing, for the actor that an expression gives. Unread is the
// channel's length, less the place of the read mark, less what was deleted or is the actor's own after it.
func standing(actor string) string {
	return `coalesce(f.state, 0), coalesce(f.read_seq, 0),
	coalesce((SELECT max(m.seq) FROM messages m WHERE m.channel = c.id), 0),
	coalesce((SELECT m.n FROM messages m WHERE m.channel = c.id ORDER BY m.seq DESC LIMIT 1), 0) - coalesce(f.read_n, 0)
		- (SELECT count(*) FROM messages m WHERE m.channel = c.id AND m.deleted_at > 0 AND m.seq > coalesce(f.read_seq, 0))
		- (SELECT count(*) FROM messages m WHERE m.quiet AND m.author = ` + actor + ` AND m.channel = c.id
			AND m.seq > coalesce(f.read_seq, 0) AND m.deleted_at = 0)`
}

// Standings returns an actor's standing in each of these channels.
func Standings(tx *db.Tx, actor string, channels []string) map[string]Standing {
	return standings(tx, `SELECT c.id, `+standing("$1")+` FROM channels c
		LEFT JOIN follows f ON f.actor = $1 AND f.channel = c.id WHERE c.id = ANY($2)`, actor, channels)
}

// StandingsIn returns the standing of each actor that has one in a channel, and under "" that of all the others.
func StandingsIn(tx *db.Tx, channel string) map[string]Standing {
	all := standings(tx, `SELECT f.actor, `+standing("f.actor")+` FROM channels c JOIN follows f ON f.channel = c.id WHERE c.id = $1`, channel)
	all[""] = Standings(tx, "", []string{channel})[channel]
	return all
}

func standings(tx *db.Tx, query string, args ...any) map[string]Standing {
	all := map[string]Standing{}
	var s Standing
	tx.Each(s.Fields(), func() { all[s.ID] = s }, query, args...)
	return all
}

// States returns the state of each actor that follows or has muted a channel.
func States(tx *db.Tx, channel string) map[string]int {
	states := map[string]int{}
	var actor string
	var state int
	tx.Each([]any{&actor, &state}, func() { states[actor] = state },
		`SELECT actor, state FROM follows WHERE channel = $1 AND state <> 0`, channel)
	return states
}

// Follow is a channel or a thread that an actor follows.
type Follow struct {
	Channel string
	FromSeq int64 // when the following began
}

const keptFollows = "follows"

// Follows returns what an actor follows. Its callers go on to ask where each
// channel ends, so one query reads that too.
func Follows(b *ledger.Board, actor string) []Follow {
	return ledger.Kept(b, keptFollows, actor, func() (all []Follow) {
		var f Follow
		var seq, n int64
		b.Tx.Each([]any{&f.Channel, &f.FromSeq, &seq, &n}, func() {
			all = append(all, f)
			message.LearnEnd(b, f.Channel, seq, n)
		}, `SELECT f.channel, f.from_seq,
				coalesce((SELECT m.seq FROM messages m WHERE m.channel = f.channel ORDER BY m.seq DESC LIMIT 1), 0) AS seq,
				coalesce((SELECT m.n FROM messages m WHERE m.channel = f.channel ORDER BY m.seq DESC LIMIT 1), 0) AS n
			FROM follows f WHERE f.actor = $1 AND f.state = 1`, actor)
		return all
	})
}

// Follower reports whether an actor follows a channel.
func Follower(b *ledger.Board, actor, channel string) bool {
	return slices.ContainsFunc(Follows(b, actor), func(f Follow) bool { return f.Channel == channel })
}

const insertFollow = `INSERT INTO follows (actor, channel, state, from_seq, read_seq, read_n) `

// SetState follows or mutes at the actor's own word. Following begins after seq.
func SetState(b *ledger.Board, actor, channel string, state int, seq int64) {
	b.Tx.Exec(insertFollow+`VALUES ($1, $2, $3, $4, 0, 0)
		ON CONFLICT (actor, channel) DO UPDATE SET state = $3, from_seq = $4 WHERE follows.state <> $3`, actor, channel, state, seq)
	b.Drop(keptFollows, actor)
}

// Enlist follows on the actor's behalf, which never un-mutes.
func Enlist(b *ledger.Board, actor, channel string, seq int64) {
	b.Tx.Exec(insertFollow+`VALUES ($1, $2, 1, $3, 0, 0)
		ON CONFLICT (actor, channel) DO UPDATE SET state = 1, from_seq = $3 WHERE follows.state = 0`, actor, channel, seq)
	b.Drop(keptFollows, actor)
}

// Spoke enlists an actor that has just posted, so that its other hands hear that
// message too, and moves its read mark there.
func Spoke(b *ledger.Board, actor, channel string, seq, n int64) {
	if Follower(b, actor, channel) {
		b.Tx.Exec(`UPDATE follows SET read_seq = $3, read_n = $4 WHERE actor = $1 AND channel = $2`, actor, channel, seq, n)
		return
	}
	b.Tx.Exec(insertFollow+`VALUES ($1, $2, 1, $5, $3, $4)
		ON CONFLICT (actor, channel) DO UPDATE SET read_seq = $3, read_n = $4,
			from_seq = CASE WHEN follows.state = 0 THEN $5 ELSE follows.from_seq END,
			state = CASE WHEN follows.state = 0 THEN 1 ELSE follows.state END`, actor, channel, seq, n, seq-1)
	b.Drop(keptFollows, actor)
}

// MarkRead moves an actor's read mark forward to a message, and reports whether it moved.
func MarkRead(tx *db.Tx, actor, channel string, seq, n int64) bool {
	if seq <= db.Value[int64](tx, `SELECT read_seq FROM follows WHERE actor = $1 AND channel = $2`, actor, channel) {
		return false
	}
	tx.Exec(insertFollow+`VALUES ($1, $2, 0, 0, $3, $4)
		ON CONFLICT (actor, channel) DO UPDATE SET read_seq = $3, read_n = $4`, actor, channel, seq, n)
	return true
}
