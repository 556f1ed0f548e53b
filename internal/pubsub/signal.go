package pubsub

import (
	"strings"

	"aboard/internal/db"
)

// Kind says what a signal is about. Nodes of different releases exchange these strings during an upgrade.
type Kind string

// The kinds of signal, with the fields that each sets.
const (
	// BoardChanged: Board gave out seqs, up to the one in Subject. Subscribe to it with no Subject.
	BoardChanged Kind = "board"
	// InboxChanged: the waits of Actor on Board, or with no Actor all of them, should check again.
	InboxChanged Kind = "words"
	// Revoked: the credential or the actor in Subject may have lost its access.
	Revoked Kind = "revoke"
	// Cancelled: the pending call whose hashed key is Subject should end.
	Cancelled Kind = "cancel"
	// WebhooksChanged: a webhook, on any board, was added, removed, enabled or disabled.
	WebhooksChanged Kind = "webhooks"
	// Missed: this node lost its connection for a time, and may have missed any signal.
	Missed Kind = db.Missed
)

// These become transient stream events of the same name.
const (
	// StatusChanged: a hand of Actor changed its status.
	StatusChanged Kind = "status"
	// PresenceChanged: a hand of Actor connected or disconnected.
	PresenceChanged Kind = "presence"
	// ReadMarkMoved: Actor's read mark, counts or following changed in the channel Subject.
	ReadMarkMoved Kind = "read"
	// FlagDismissed: the flag whose seq is Subject was dismissed.
	FlagDismissed Kind = "flag.dismissed"
	// Edited: something that people's pages show changed, and has no event of its own.
	Edited Kind = "changed"
)

// Signal tells every node that something has changed. It carries ids only.
type Signal struct {
	Kind                  Kind
	Board, Actor, Subject string
}

func (s Signal) encode() string {
	return string(s.Kind) + " " + s.Board + " " + s.Actor + " " + s.Subject
}

func decode(text string) Signal {
	parts := append(strings.Split(text, " "), "", "", "")
	return Signal{Kind(parts[0]), parts[1], parts[2], parts[3]}
}

// topic is what a subscriber names to be woken by s.
func (s Signal) topic() Signal {
	if s.Kind == BoardChanged {
		s.Subject = ""
	}
	return s
}
