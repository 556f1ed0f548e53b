package store

import (
	"cmp"
	"slices"

	"aboard/internal/db"
	"aboard/internal/wire"
)

// Event is something that happened, at its position in the board's order. It holds
// references and never a message's text, so deletion and redaction need not touch it.
type Event struct {
	Seq       int64
	Kind      string
	Actor     string // who did it; for actor.joined and actor.retired, to whom
	Channel   string
	Messages  db.List[int64]
	CreatedAt int64

	// Message is set by ListEvents for message.created, message.deleted and task.updated, as it stands now.
	Message *Message
}

// Fields lists the columns' destinations.
func (e *Event) Fields() []any {
	return []any{&e.Seq, &e.Kind, &e.Actor, &e.Channel, &e.Messages, &e.CreatedAt}
}

// AddEvent stores an event under the next seq. A new message needs none: its row is its event.
func (tx *Tx) AddEvent(e Event) {
	tx.DB.Exec(`INSERT INTO events (board, seq, kind, actor, channel, messages, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		tx.BoardID, tx.NextSeq(), e.Kind, e.Actor, e.Channel, e.Messages.String(), tx.Now)
}

// ListEvents returns the events that follow a seq, in order, and the seq that the
// list is complete up to. A message that was deleted gives only its deletion.
func (tx *Tx) ListEvents(after int64, limit int) (events []*Event, upTo int64) {
	if after >= tx.Seq() {
		return nil, after
	}
	for _, m := range tx.ListBoardMessagesAfter(after, limit) {
		events = append(events, &Event{
			Seq: m.Seq, Kind: wire.EventMessageCreated, Actor: m.Author, Channel: m.Channel,
			CreatedAt: m.CreatedAt, Message: m,
		})
	}
	if int64(len(events)) < tx.Seq()-after { // Otherwise every seq is a message's.
		events = append(events, db.All[Event](tx.DB, `SELECT seq, kind, actor, channel, messages, created_at FROM events
			WHERE board = $1 AND seq > $2 ORDER BY seq LIMIT $3`, tx.BoardID, after, limit)...)
		slices.SortFunc(events, func(x, y *Event) int { return cmp.Compare(x.Seq, y.Seq) })
	}
	upTo = tx.Seq()
	if len(events) >= limit {
		events = events[:limit]
		upTo = events[limit-1].Seq
	}
	for _, e := range events {
		if e.Kind == wire.EventMessageDeleted || e.Kind == wire.EventTaskUpdated {
			e.Message = tx.Message(e.Messages[0])
		}
	}
	return slices.DeleteFunc(events, func(e *Event) bool {
		return e.Message != nil && e.Message.Deleted() && e.Kind != wire.EventMessageDeleted
	}), upTo
}

// AuditEntry is a line of the audit log.
type AuditEntry struct {
	Seq       int64
	Actor     string
	Action    string
	Target    string
	CreatedAt int64
}

// Fields lists the columns' destinations.
func (e *AuditEntry) Fields() []any {
	return []any{&e.Seq, &e.Actor, &e.Action, &e.Target, &e.CreatedAt}
}

// AddAuditEntry adds a line. The target is a name or an id, never free text.
func (tx *Tx) AddAuditEntry(actor, action, target string) {
	tx.DB.Exec(`INSERT INTO audit (board, seq, actor, action, target, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		tx.BoardID, tx.NextSeq(), actor, action, target, tx.Now)
}

// ListAuditEntries returns the lines before a seq, newest first.
func (tx *Tx) ListAuditEntries(before int64, limit int) []*AuditEntry {
	return db.All[AuditEntry](tx.DB, `SELECT seq, actor, action, target, created_at FROM audit
		WHERE board = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3`, tx.BoardID, before, limit)
}
