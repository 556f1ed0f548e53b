package board

import (
	"context"
	"io"
	"math"
	"slices"
	"time"

	"aboard/internal/board/channel"
	"aboard/internal/memory"
	"aboard/internal/presence"
	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

// entryBatch is small because a note can be large.
const entryBatch = 50

// EntryQuery says what a stream of entries carries. With no position it starts at the present.
type EntryQuery struct {
	Chat  *bool
	Since *time.Time // only entries created after this
	After *int64     // resumes from a seq, in place of going back to Since
}

// EntryStream is one reader's place among a board's entries.
type EntryStream struct {
	core   *Core
	caller Caller
	chat   *bool
	since  int64
	cursor int64

	bell  *pubsub.Bell
	ping  *time.Ticker
	leave func()
}

// StreamEntries opens a stream, which makes its hand live on general until it is closed.
func (core *Core) StreamEntries(ctx context.Context, c Caller, q EntryQuery) (*EntryStream, error) {
	st := &EntryStream{core: core, caller: c, chat: q.Chat, since: math.MinInt64}
	var general string
	var elsewhere int
	_, err := look(ctx, core, c.Quiet(), readers, func(o *op, _ *wire.Done) error {
		o.unanswered, st.cursor = true, o.start
		general, elsewhere = channel.Named(o.board, channel.General).ID, o.crowd().Elsewhere(c.ActorID)
		switch {
		case q.After != nil:
			st.cursor = min(*q.After, o.start)
		case q.Since != nil:
			st.since = q.Since.UnixMicro()
			st.cursor = o.entryFeed(q.Chat).SeqAt(st.since)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if st.leave, err = core.listen(ctx, c, &presence.Listener{Channels: []string{general}}, elsewhere); err != nil {
		return nil, err
	}
	st.bell = core.hub.Listen(append(c.access(), signal{kind: boardChanged, board: c.BoardID}.String())...)
	st.ping = time.NewTicker(pingEvery)
	st.bell.Ring()
	return st, nil
}

// Seq is how far the stream has come. A client that resumes from it misses nothing.
func (st *EntryStream) Seq() int64 { return st.cursor }

// Close ends the stream.
func (st *EntryStream) Close() {
	st.ping.Stop()
	st.bell.Close()
	st.leave()
}

// Next waits for entries, and returns none when it is time for a ping. The
// stream is over when the caller has gone or lost its access, or the server is stopping.
func (st *EntryStream) Next(ctx context.Context) (entries []wire.Entry, open bool) {
	for pinging := false; len(entries) == 0 && !pinging; {
		var poll <-chan time.Time
		if st.core.store.Shared() {
			poll = time.After(slowPoll)
		}
		select {
		case <-st.bell.C:
		case <-poll:
		case <-st.ping.C:
			pinging = true
		case <-st.core.draining:
			return nil, false
		case <-ctx.Done():
			return nil, false
		}
		err := st.core.watch(ctx, st.caller.BoardID, func(s *scene) error {
			if !s.admits(st.caller) {
				return io.EOF
			}
			entries = st.read(s)
			return nil
		})
		if err != nil {
			if err != io.EOF { //nolint:errorlint // It is the very value returned above.
				st.core.report(ctx, "read entries for a stream", err)
			}
			return nil, false
		}
	}
	return entries, true
}

func (st *EntryStream) read(s *scene) []wire.Entry {
	if st.cursor == s.board.Seq {
		return nil
	}
	items := s.entryFeed(st.chat).After(st.cursor, entryBatch)
	if st.cursor = s.board.Seq; len(items) == entryBatch {
		st.cursor = items[entryBatch-1].Seq
		st.bell.Ring()
	}
	return s.shapeEntries(slices.DeleteFunc(items, func(item memory.Item) bool { return item.CreatedAt <= st.since }))
}
