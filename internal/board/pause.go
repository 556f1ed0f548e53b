package board

import (
	"strings"

	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// The messages that are commands in general and all-hands.
const (
	pause  = "/pause"
	resume = "/resume"
)

// pauseCommand returns the command that a message is, or "".
func pauseCommand(c *store.Channel, body string) string {
	for _, command := range []string{pause, resume} {
		if c.Common() && strings.EqualFold(strings.TrimSpace(body), command) {
			return command
		}
	}
	return ""
}

// IsPauseCommand reports whether a message paused or resumed the board.
func (tx *Tx) IsPauseCommand(m *store.Message) bool {
	return pauseCommand(tx.Channel(m.Channel), m.Body) != ""
}

// pausedByPerson reports whether the caller is an agent under a person's pause, which it cannot change.
func (op *Op) pausedByPerson() bool {
	paused := op.Paused()
	return !op.Caller.Human() && paused != nil && paused.ByPerson
}

func (op *Op) applyPause(command string) {
	switch {
	case command == pause && !op.pausedByPerson():
		op.Pause(op.Caller.ActorID)
		op.AddEvent(store.Event{Kind: wire.EventBoardPaused, Actor: op.Caller.ActorID})
	case command == resume && op.Paused() != nil:
		op.Resume()
		op.AddEvent(store.Event{Kind: wire.EventBoardResumed, Actor: op.Caller.ActorID})
	}
}

// Paused says who paused the board, or gives nil.
func (tx *Tx) Paused() *wire.Paused {
	id, at := tx.PausedBy()
	if id == "" {
		return nil
	}
	by := tx.Actor(id)
	return &wire.Paused{By: by.Handle, At: db.Time(at), ByPerson: by.Human()}
}
