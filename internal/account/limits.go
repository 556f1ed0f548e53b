package account

import (
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/store"
)

// These bound the lists that an answer gives whole.
const (
	maxActors = 10_000 // active people and agents on a board
	maxTokens = 100    // of an agent
	maxBoards = 100    // that a person is on
)

// These keep one member, or strangers, from filling the store.
const (
	maxMemberAgents = 200   // active agents of a person who is no admin
	maxPairings     = 1_000 // on the server, in the ten minutes that each lasts
)

func checkRoomForAgent(tx *board.Tx, owner *store.Actor) error {
	const count = `SELECT count(*) FROM actors WHERE board = $1 AND retired_at = 0 AND sponsor = $2 AND person = ''`
	if owner.Admin() || db.Value[int](tx.DB, count, tx.BoardID, owner.ID) < maxMemberAgents {
		return nil
	}
	return fault.New(fault.Conflict, "A member has at most %d agents. Retire one first.", maxMemberAgents)
}

func checkRoomForPairing(g *store.GlobalTx) error {
	if countPairings(g) < maxPairings {
		return nil
	}
	problem := fault.New(fault.RateLimited, "Too many pairings are open on this server. "+
		"Try again in a few minutes, or run aboard login first, after which setup needs none.")
	problem.RetryAfter = time.Minute
	return problem
}

func checkRoomForActor(tx *board.Tx) error {
	// ListActors would load the whole roster again after every join.
	if db.Value[int](tx.DB, `SELECT count(*) FROM actors WHERE board = $1 AND retired_at = 0`, tx.BoardID) < maxActors {
		return nil
	}
	return fault.New(fault.Conflict,
		"A board has at most %d people and agents. An admin can retire those that are no longer in use.", maxActors)
}

func checkRoomForToken(tx *board.Tx, a *store.Actor) error {
	if len(tx.ListTokens(a.ID)) < maxTokens {
		return nil
	}
	return fault.New(fault.Conflict, "An agent has at most %d tokens. Revoke one of @%s's first.", maxTokens, a.Handle)
}

func checkRoomForBoard(tx *board.Tx, email string) error {
	if len(tx.ListActorsOf(tx.PersonWithEmail(email))) < maxBoards {
		return nil
	}
	return fault.New(fault.Conflict, "A person can be on at most %d boards, and that person is.", maxBoards)
}
