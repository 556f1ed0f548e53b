package board

import (
	"strconv"
	"strings"

	"aboard/internal/db"
	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

// A signal tells every node that something has changed. It carries ids only:
// whoever hears it reads the rest from the database.
type signal struct {
	kind, board, actor, subject string
}

// Signals that wake those who listen for exactly them.
const (
	boardChanged = "board"  // it gave out seqs, up to the subject
	wordsChanged = "words"  // an actor's waits should look again
	revoked      = "revoke" // the subject, a credential or an actor, may have lost its access
)

// cancelled is the signal whose subject is a pending call.
const cancelled = "cancel"

// Signals that become passing events.
const (
	statusChanged   = wire.EventStatus
	presenceChanged = wire.EventPresence
	markMoved       = wire.EventRead          // the subject is a channel
	flagDismissed   = wire.EventFlagDismissed // the subject is a seq
	boardEdited     = wire.EventChanged
)

func (s signal) String() string { return s.kind + " " + s.board + " " + s.actor + " " + s.subject }

func (s *scene) signal(kind, actor, subject string) {
	s.tx.Signal(signal{kind, s.board.ID, actor, subject}.String())
}

// edited tells people's pages of a change that has no event of its own.
func (s *scene) edited() { s.signal(boardEdited, "", "") }

func revocation(subject string) string { return signal{kind: revoked, subject: subject}.String() }

// hear takes a signal from any node.
func (core *Core) hear(text string) {
	if text == db.Missed {
		core.tokens.clear()
		core.hub.WakeAll()
		return
	}
	parts := append(strings.Split(text, " "), "", "", "")
	switch s := (signal{parts[0], parts[1], parts[2], parts[3]}); s.kind {
	case statusChanged, presenceChanged, markMoved, flagDismissed, boardEdited:
		core.feeds.pass(s)
	case boardChanged:
		seq, _ := strconv.ParseInt(s.subject, 10, 64) // This package wrote it.
		core.reached.raise(s.board, seq)
		core.hub.Wake(signal{kind: boardChanged, board: s.board}.String())
	case cancelled:
		core.cancels.hear(s.subject, core.Now())
	case revoked:
		core.tokens.clear()
		core.hub.Wake(text)
	default:
		core.hub.Wake(text)
	}
}

// changes returns a bell that rings when a board gives out a seq.
func (core *Core) changes(board string) *pubsub.Bell {
	return core.hub.Listen(signal{kind: boardChanged, board: board}.String())
}

// access lists the topics on which a caller may lose its access.
func (c Caller) access() []string { return []string{revocation(c.CredentialID), revocation(c.ActorID)} }
