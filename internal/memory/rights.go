package memory

import (
	"cmp"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// personOf returns the person who last rewrote a memory, or else who first wrote it. It returns nil for an agent's.
func personOf(op *board.Op, m *Memory) *store.Actor {
	for _, id := range []string{m.Editor, m.Author} {
		if a := op.Actor(id); a.Human() {
			return a
		}
	}
	return nil
}

// mayErase reports whether the caller's forgetting takes a memory's versions too.
func mayErase(op *board.Op, m *Memory) bool {
	return m.Author == op.Caller.ActorID || op.Caller.Admin()
}

// checkPerson keeps agents from changing what is a person's.
func checkPerson(op *board.Op, m *Memory) error {
	if person := personOf(op, m); person != nil && !op.Viewer.Human {
		return fault.New(fault.Forbidden,
			"That %s is a person's, and only a person can change it. Ask @%s.", m.Kind, person.Handle)
	}
	return nil
}

// checkOwner lets anyone correct an agent's fact, and leaves any other memory to its own writer and to admins.
func checkOwner(op *board.Op, m *Memory) error {
	person := personOf(op, m)
	if mayErase(op, m) || person == nil && m.Kind == wire.KindFact || person != nil && m.Editor == op.Caller.ActorID {
		return nil
	}
	return fault.New(fault.Forbidden, "Only @%s or an admin can do that to this %s. Ask them.",
		cmp.Or(person, op.Actor(m.Author)).Handle, m.Kind)
}

func mayRevise(op *board.Op, m *Memory, title string) error {
	switch {
	case m.forgotten():
		return fault.New(fault.Conflict, "That memory has been forgotten. Save it as a new one.")
	case m.Kind == wire.KindNote:
		return fault.New(fault.Invalid, "A note is a log entry, and cannot be rewritten. Forget it, and add another.")
	case m.Kind == wire.KindFact && title != "":
		return fault.New(fault.Invalid, "A fact has no title. Save a new page instead.")
	case m.Kind == wire.KindFact:
		return cmp.Or(mayForget(op, m), checkOpen(op, m.Place))
	}
	return cmp.Or(checkPerson(op, m), checkOpen(op, m.Place))
}

func mayForget(op *board.Op, m *Memory) error {
	return cmp.Or(checkPerson(op, m), checkOwner(op, m))
}
