package store

import (
	"slices"
	"strings"

	"aboard/internal/db"
)

// FollowState is what an actor has said about a channel.
type FollowState int

// The states.
const (
	Neither FollowState = iota
	Following
	Muted
)

// Hears reports whether an actor in this state is told of a channel's messages unasked.
// People hear all that they have not muted.
func (s FollowState) Hears(human bool) bool { return s == Following || human && s == Neither }

// ReadState is how far one actor has read in one channel, and whether it follows.
type ReadState struct {
	Follow  FollowState
	ReadSeq int64
	LastSeq int64
	Unread  int64
}

// readStateColumns takes an expression for the actor. Unread is the channel's length, less the
// position of the read mark, less what was deleted or is the actor's own after it.
func readStateColumns(actor string) string {
	return `coalesce(f.state, 0), coalesce(f.read_seq, 0),
	coalesce((SELECT max(m.seq) FROM messages m WHERE m.channel = c.id), 0),
	coalesce((SELECT m.n FROM messages m WHERE m.channel = c.id ORDER BY m.seq DESC LIMIT 1), 0) - coalesce(f.read_n, 0)
		- (SELECT count(*) FROM messages m
			WHERE m.channel = c.id AND m.deleted_at > 0 AND m.seq > coalesce(f.read_seq, 0))
		- (SELECT count(*) FROM messages m WHERE m.quiet AND m.author = ` + actor + ` AND m.channel = c.id
			AND m.seq > coalesce(f.read_seq, 0) AND m.deleted_at = 0)`
}

// ReadStates returns an actor's state in each of these channels.
func (tx *Tx) ReadStates(actor string, channels []string) map[string]ReadState {
	return tx.readStates(`SELECT c.id, `+readStateColumns("$1")+` FROM channels c
		LEFT JOIN follows f ON f.actor = $1 AND f.channel = c.id WHERE c.id = ANY($2)`, actor, channels)
}

// ReadState returns an actor's state in one channel.
func (tx *Tx) ReadState(actor, channel string) ReadState {
	return tx.ReadStates(actor, []string{channel})[channel]
}

// ReadStatesIn returns the state of each actor that has one in a channel, and under "" that of all the others.
func (tx *Tx) ReadStatesIn(channel string) map[string]ReadState {
	all := tx.readStates(`SELECT f.actor, `+readStateColumns("f.actor")+`
		FROM channels c JOIN follows f ON f.channel = c.id WHERE c.id = $1`, channel)
	all[""] = tx.ReadState("", channel)
	return all
}

func (tx *Tx) readStates(query string, args ...any) map[string]ReadState {
	all := map[string]ReadState{}
	var id string
	var s ReadState
	tx.DB.Each([]any{&id, (*int)(&s.Follow), &s.ReadSeq, &s.LastSeq, &s.Unread}, func() { all[id] = s }, query, args...)
	return all
}

// FollowStates returns the state of each actor that follows or has muted a channel.
func (tx *Tx) FollowStates(channel string) map[string]FollowState {
	states := map[string]FollowState{}
	var actor string
	var state int
	tx.DB.Each([]any{&actor, &state}, func() { states[actor] = FollowState(state) },
		`SELECT actor, state FROM follows WHERE channel = $1 AND state <> 0`, channel)
	return states
}

// Follow is a channel or a thread that an actor follows.
type Follow struct {
	Channel string
	FromSeq int64 // when the following began
}

// ListFollows returns what an actor follows.
func (tx *Tx) ListFollows(actor string) []Follow { return slices.Clone(tx.follows(actor)) }

// follows also reads where each channel ends, which its callers go on to ask.
func (tx *Tx) follows(actor string) []Follow {
	return tx.store.follows.get(tx, actor, func() (all []Follow) {
		var f Follow
		var seq, n int64
		tx.DB.Each([]any{&f.Channel, &f.FromSeq, &seq, &n}, func() {
			all = append(all, f)
			tx.store.channelEnds.prime(tx, f.Channel, channelEnd{seq: seq, n: n, previous: seq})
		}, `SELECT f.channel, f.from_seq,
				coalesce((SELECT m.seq FROM messages m WHERE m.channel = f.channel ORDER BY m.seq DESC LIMIT 1), 0),
				coalesce((SELECT m.n FROM messages m WHERE m.channel = f.channel ORDER BY m.seq DESC LIMIT 1), 0)
			FROM follows f WHERE f.actor = $1 AND f.state = 1 ORDER BY f.channel`, actor)
		return all
	})
}

const insertFollow = `INSERT INTO follows (actor, channel, state, from_seq, read_seq, read_n) `

// SetFollowState follows or mutes a channel at the actor's own request, from now on.
func (tx *Tx) SetFollowState(actor, channel string, state FollowState) {
	tx.DB.Exec(insertFollow+`VALUES ($1, $2, $3, $4, 0, 0)
		ON CONFLICT (actor, channel) DO UPDATE SET state = $3, from_seq = $4 WHERE follows.state <> $3`,
		actor, channel, int(state), tx.Seq())
	tx.store.follows.drop(tx, actor)
}

const autoFollow = insertFollow + `VALUES ($1, $2, 1, $3, 0, 0)
	ON CONFLICT (actor, channel) DO UPDATE SET state = 1, from_seq = $3 WHERE follows.state = 0`

// AutoFollow has an actor follow a channel after a seq, unless it has muted it.
func (tx *Tx) AutoFollow(actor, channel string, after int64) {
	tx.DB.Exec(autoFollow, actor, channel, after)
	tx.store.follows.drop(tx, actor)
}

// RecordOwnPost moves the author's read mark to a message. It also auto-follows
// from just before it, so that the author's other hands are told of it.
func (tx *Tx) RecordOwnPost(m *Message) {
	follows := tx.follows(m.Author)
	at, following := slices.BinarySearchFunc(follows, m.Channel,
		func(f Follow, channel string) int { return strings.Compare(f.Channel, channel) })
	if !following &&
		len(db.Returning[string](tx.DB, autoFollow+` RETURNING channel`, m.Author, m.Channel, m.Seq-1)) > 0 {
		// Reading them all again would make each new channel cost more than the last.
		tx.store.follows.set(tx, m.Author, slices.Insert(slices.Clone(follows), at, Follow{m.Channel, m.Seq - 1}))
	}
	tx.DB.Exec(`UPDATE follows SET read_seq = $3, read_n = $4 WHERE actor = $1 AND channel = $2`,
		m.Author, m.Channel, m.Seq, m.N)
}

// HasRead reports whether an actor's read mark has reached a message.
func (tx *Tx) HasRead(actor string, m *Message) bool {
	const mark = `SELECT read_seq FROM follows WHERE actor = $1 AND channel = $2`
	return m.Seq <= db.Value[int64](tx.DB, mark, actor, m.Channel)
}

// MarkRead moves an actor's read mark forward to a message, and reports whether it moved.
func (tx *Tx) MarkRead(actor string, m *Message) bool {
	if tx.HasRead(actor, m) {
		return false
	}
	tx.DB.Exec(insertFollow+`VALUES ($1, $2, 0, 0, $3, $4)
		ON CONFLICT (actor, channel) DO UPDATE SET read_seq = $3, read_n = $4`, actor, m.Channel, m.Seq, m.N)
	return true
}
