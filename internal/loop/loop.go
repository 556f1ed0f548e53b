// Package loop notices two agents that keep answering each other while no person speaks.
// It warns both and tells their humans. It stops neither.
package loop

import (
	"fmt"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/wire"
)

const (
	// maxTurns is how many turns two agents can take within window before they are warned.
	maxTurns = 20
	window   = 10 * time.Minute
	// maxPairs bounds the pairs that one post is a turn for.
	maxPairs = 8
)

// Feature is the package's part in the kernel's work.
func Feature() board.Feature {
	return board.Feature{
		Name: "loop",
		Tables: []store.Table{{
			Name: "loops", NotExported: store.Bookkeeping, NotRedacted: store.NoText,
			NotSwept: "it has one short row for each pair in a channel, which a person's post deletes",
		}},
		OnPost: onPost,
	}
}

func onPost(op *board.Op, p *board.Post) {
	if op.Caller.Human() {
		op.DB.Exec(`DELETE FROM loops WHERE channel = $1`, p.Channel.ID)
		return
	}
	var agents []*store.Actor
	for _, to := range p.To {
		if to.ID != op.Caller.ActorID && !to.Human() {
			agents = append(agents, to.Actor)
		}
	}
	if len(agents) > maxPairs {
		// Of many, only those who have just spoken can be taking turns.
		spoke := map[string]bool{}
		for _, m := range op.ListLatestMessages(p.Channel.ID, maxPairs) {
			spoke[m.Author] = true
		}
		agents = slices.DeleteFunc(agents, func(a *store.Actor) bool { return !spoke[a.ID] })
	}
	for _, other := range agents {
		looping, first := takeTurn(op, p.Channel.ID, other.ID)
		if looping {
			op.Warn(wire.WarnLoop, "You and @%s have taken over %d turns here in 10 minutes with no person speaking. "+
				"If this is going nowhere, stop replying or ask your human.", other.Handle, maxTurns)
		}
		if first {
			report(op.Tx, p.Channel, op.Me(), other)
		}
	}
}

// takeTurn records that the caller addressed another agent in a channel. It is a turn unless the caller also
// took the pair's last one. takeTurn reports whether that is one too many, and whether it is the first such.
func takeTurn(op *board.Op, channel, listener string) (looping, first bool) {
	speaker := op.Caller.ActorID
	pair := min(speaker, listener) + " " + max(speaker, listener)
	var last string
	var turns db.List[int64]
	var reported bool
	op.DB.Row([]any{&last, &turns, &reported},
		`SELECT speaker, turns, reported FROM loops WHERE channel = $1 AND pair = $2`, channel, pair)
	turns = slices.DeleteFunc(turns, func(at int64) bool { return max(op.Now-at, at-op.Now) >= window.Microseconds() })
	if len(turns) == 0 {
		last, reported = "", false
	}
	if speaker == last {
		return false, false
	}
	looping = len(turns) >= maxTurns
	turns = append(turns[max(0, len(turns)-maxTurns):], op.Now)
	op.DB.Exec(`INSERT INTO loops (channel, pair, speaker, turns, reported) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (channel, pair) DO UPDATE SET speaker = $3, turns = $4, reported = $5`,
		channel, pair, speaker, turns.String(), reported || looping)
	return looping, looping && !reported
}

// report leaves each agent's human a word, which waits until they have seen it.
func report(tx *board.Tx, c *store.Channel, one, two *store.Actor) {
	tx.AddEvent(store.Event{Kind: wire.EventLoopDetected, Actor: one.ID, Channel: c.ID})
	where := "#" + c.Name
	if c.Direct() {
		where = "their direct thread"
	}
	body := fmt.Sprintf("%s and %s have taken over %d turns in %s within 10 minutes, with no person speaking. "+
		"Both have been warned, and neither is stopped.", one.Handle, two.Handle, maxTurns, where)
	tellHuman(tx, one, body)
	if two.Sponsor != one.Sponsor {
		tellHuman(tx, two, body)
	}
}

// tellHuman writes to an agent's human in their thread, in the agent's name.
func tellHuman(tx *board.Tx, a *store.Actor, body string) {
	thread := store.NewThread(a.Sponsor, a.ID, false, tx.Now)
	if tx.Channel(thread.ID) == nil {
		tx.CreateChannel(thread, a.ID)
	}
	m := &store.Message{Channel: thread.ID, Author: a.ID, Via: store.ViaSystem, Body: body}
	tx.Send(m, &board.Addressee{Actor: tx.Actor(a.Sponsor)})
}
