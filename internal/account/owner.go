package account

import (
	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/store"
)

// checkOwner admits only an agent's own human. It guards all that opens the agent's private threads.
func checkOwner(tx *board.Tx, a *store.Actor, personID, verb string) error {
	if a.Sponsor == personID {
		return nil
	}
	return fault.New(fault.Forbidden, "Only its own human, @%s, %s @%s. An admin can revoke its tokens, or retire it.",
		tx.Actor(a.Sponsor).Handle, verb, a.Handle)
}

// checkOwnerOrAdmin admits those who may stop an actor: an admin, or an agent's own human.
func checkOwnerOrAdmin(op *board.Op, a *store.Actor) error {
	switch {
	case a.Human():
		return board.Admins(op.Caller)
	case op.Caller.Admin() || a.Sponsor == op.Caller.ActorID:
		return nil
	}
	return fault.New(fault.Forbidden,
		"@%s belongs to @%s. Only they or an admin can do that.", a.Handle, op.Actor(a.Sponsor).Handle)
}

// findManagedAgent returns the active agent that a caller named, if the caller is its human or an admin.
func findManagedAgent(op *board.Op, ref string) (*store.Actor, error) {
	a, err := findAgent(op, ref)
	if err != nil {
		return nil, err
	}
	return a, checkOwnerOrAdmin(op, a)
}
