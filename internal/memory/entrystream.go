package memory

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/stream"
	"aboard/internal/wire"
)

const (
	// entryBatch is the most entries that a stream takes at once.
	entryBatch = 50
	// eventAdded stands in the shared feed for a new board-wide memory. The feed does not hold its text.
	eventAdded = "memory.added"
)

func entryEvents(tx *board.Tx, after, upTo int64) (events []*store.Event) {
	for _, seq := range db.Values[int64](tx.DB, `SELECT first_seq FROM memories
		WHERE place = $1 AND forgotten_at = 0 AND first_seq > $2 AND first_seq <= $3`, tx.BoardID, after, upTo) {
		events = append(events, &store.Event{Seq: seq, Kind: eventAdded})
	}
	return events
}

// EntryQuery says what a stream of entries carries. With no position it starts at the present.
type EntryQuery struct {
	Chat  *bool
	Since *time.Time // only entries created after this
	After *int64     // resumes from a seq, in place of going back to Since
}

// EntryStream is one reader's position among a board's entries.
// It waits on the node's shared feed, and reads the database only for a memory or a backlog.
type EntryStream struct {
	core   *board.Core
	caller board.Caller
	events *stream.Stream
	chat   *bool
	since  int64

	cursor int64
	head   int64 // how far events has come
}

// StreamEntries opens a stream, which makes its hand live on general until it is closed.
func (s *Service) StreamEntries(ctx context.Context, c board.Caller, q EntryQuery) (*EntryStream, error) {
	events, err := s.streams.Open(ctx, c.Quiet(), stream.Query{Channels: []string{store.General}})
	if err != nil {
		return nil, err
	}
	st := &EntryStream{core: s.core, caller: c, events: events, chat: q.Chat, since: math.MinInt64, head: events.Seq()}
	st.cursor = min(*cmp.Or(q.After, &st.head), st.head)
	if q.After != nil || q.Since == nil {
		return st, nil
	}
	st.since = q.Since.UnixMicro()
	err = st.view(ctx, func(tx *board.Tx) { st.cursor = min(newEntryLog(tx, q.Chat).seqAt(st.since), st.head) })
	if err != nil {
		events.Close()
		return nil, err
	}
	return st, nil
}

// Seq is where the stream starts. A client that resumes from it misses nothing.
func (st *EntryStream) Seq() int64 { return st.cursor }

// Close ends the stream.
func (st *EntryStream) Close() { st.events.Close() }

// Next waits for entries, and returns none when it is time for a ping. Any error ends the stream.
func (st *EntryStream) Next(ctx context.Context) (entries []wire.Entry, err error) {
	for ping := false; len(entries) == 0 && !ping && err == nil; {
		if st.cursor < st.head {
			entries, err = st.fromLog(ctx)
		} else {
			entries, ping, err = st.fromFeed(ctx)
		}
		entries = slices.DeleteFunc(entries, func(e wire.Entry) bool { return e.CreatedAt.UnixMicro() <= st.since })
	}
	return entries, err
}

func (st *EntryStream) view(ctx context.Context, fn func(*board.Tx)) error {
	return st.core.View(ctx, st.caller, board.Readers, func(op *board.Op) error {
		fn(op.Tx)
		return nil
	})
}

func (st *EntryStream) fromLog(ctx context.Context) (entries []wire.Entry, err error) {
	next := st.head
	err = st.view(ctx, func(tx *board.Tx) {
		seqs := newEntryLog(tx, st.chat).after(st.cursor, entryBatch)
		seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return seq > st.head })
		first, later := split(tx, seqs, entrySizesSQL)
		entries = loadEntries(tx, first)
		if later != nil || len(seqs) == entryBatch {
			next = first[len(first)-1]
		}
	})
	st.cursor = next
	return entries, err
}

// fromFeed waits for events. If they are not one batch of messages it leaves them to fromLog,
// so that no text is kept here while it may be deleted or redacted.
func (st *EntryStream) fromFeed(ctx context.Context) (entries []wire.Entry, ping bool, err error) {
	wanted := 0
	err = st.events.Wait(ctx, func(e *stream.Event) bool {
		chat := e.Kind == wire.EventMessageCreated && e.Channel.Name == store.General
		if !chat && e.Kind != eventAdded || st.chat != nil && *st.chat != chat {
			return false
		}
		wanted++
		if chat && len(entries) < entryBatch {
			author := e.DataFor(st.caller.Viewer(), "").Message.From
			entries = append(entries, messageEntry(st.caller.BoardID, e.Message, author))
		}
		return true
	})
	st.head = st.events.Seq()
	if len(entries) < wanted {
		return nil, false, err
	}
	st.cursor = st.head
	return entries, wanted == 0, err
}
