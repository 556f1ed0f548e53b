package board

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"aboard/internal/board/channel"
	"aboard/internal/fault"
	"aboard/internal/presence"
	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

// StreamQuery says what a stream carries.
type StreamQuery struct {
	Channels []string // narrows its messages, and names where its hand is live
	After    *int64   // replays what followed this seq
	// Background keeps its actor out of every post's watching.
	Background bool
}

// Frame is one event on a stream.
type Frame struct {
	Seq   int64 // 0 for a passing event
	Event string
	Data  []byte // shared with other streams
}

// Stream is one reader's place among a board's events.
type Stream struct {
	core     *Core
	caller   Caller
	viewer   channel.Viewer
	hand     string
	channels []string

	cursor int64
	lost   bool  // it was asked for a position that the board has not reached
	opened int64 // what came before this is read afresh, since the feed may lag a deletion
	passed int
	pings  int

	feed   *feed
	access *pubsub.Bell
	close  func()
}

// Stream opens a stream, which makes its hand live until it is closed. It moves no cursor of the hand.
func (core *Core) Stream(ctx context.Context, c Caller, q StreamQuery) (*Stream, error) {
	if q.After != nil && *q.After < 0 || len(q.Channels) > maxPage {
		return nil, fault.New(fault.Invalid, "after must be an event's id, and channels a list of at most %d.", maxPage)
	}
	st := &Stream{core: core, caller: c, viewer: c.viewer(), access: core.hub.Listen(c.access()...)}
	var elsewhere int
	_, err := look(ctx, core, c, readers, func(o *op, _ *wire.Done) error {
		o.unanswered, st.hand, st.opened, st.channels = true, o.hand.Name, o.start, nil
		elsewhere = o.crowd().Elsewhere(c.ActorID)
		for _, ref := range q.Channels {
			if strings.TrimSpace(ref) == "" {
				continue
			}
			named, err := o.readChannel(ref)
			if err != nil {
				return err
			}
			st.channels = append(st.channels, named.ID)
		}
		return nil
	})
	if err != nil {
		st.access.Close()
		return nil, err
	}
	asked := *cmp.Or(q.After, &st.opened)
	st.cursor, st.lost = min(asked, st.opened), asked > st.opened

	var leaveFeed func()
	st.feed, leaveFeed = core.joinFeed(c.BoardID, st.opened)
	state := st.feed.snapshot()
	st.passed, st.pings = state.passed, state.pings
	leave, err := core.listen(ctx, c, &presence.Listener{Channels: st.channels, Background: q.Background}, elsewhere)
	if err != nil {
		leaveFeed()
		st.access.Close()
		return nil, err
	}
	st.close = sync.OnceFunc(func() {
		st.access.Close()
		leaveFeed()
		leave()
	})
	return st, nil
}

// Seq is how far the stream has come. A client that resumes from it misses nothing.
func (st *Stream) Seq() int64 { return st.cursor }

// Close ends the stream.
func (st *Stream) Close() { st.close() }

// Next waits for events. It returns none when it is time for a ping, and
// io.EOF when the caller has lost its access or the server is stopping.
func (st *Stream) Next(ctx context.Context) ([]Frame, error) {
	if st.lost {
		st.lost = false
		return []Frame{{Seq: st.cursor, Event: wire.EventReset, Data: []byte("{}")}}, nil
	}
	for {
		// A busy stream never reaches the select below.
		rung := received(st.access.C)
		if received(st.core.draining) {
			return nil, io.EOF
		}
		if rung {
			if err := st.checkAccess(ctx); err != nil {
				return nil, err
			}
		}
		if st.caller.expired(st.core.micros()) {
			return nil, io.EOF
		}
		state := st.feed.snapshot()
		behind := st.cursor < max(state.base, st.opened)
		frames, err := st.take(ctx, state, behind)
		if err != nil || len(frames) > 0 {
			return frames, err
		}
		if behind {
			continue
		}
		if st.pings != state.pings {
			st.pings = state.pings
			return nil, nil
		}
		// Every event takes every stream through here, so it waits on as little as it can.
		select {
		case <-state.changed:
		case <-st.access.C: // Draining rings it too.
			st.access.Ring()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// received takes no lock when there is nothing to receive, as a select of several would.
func received(from <-chan struct{}) bool {
	select {
	case <-from:
		return true
	default:
		return false
	}
}

func (st *Stream) checkAccess(ctx context.Context) error {
	return st.core.watch(ctx, st.caller.BoardID, func(s *scene) error {
		if !s.admits(st.caller) {
			return io.EOF
		}
		return nil
	})
}

// take moves the stream on: through the database if it is behind, and otherwise through the feed.
func (st *Stream) take(ctx context.Context, state feedState, behind bool) (frames []Frame, err error) {
	if behind {
		var replay []*dispatch
		err = st.core.watch(ctx, st.caller.BoardID, func(s *scene) error {
			replay, st.cursor = s.dispatches(st.cursor, feedBatch)
			return nil
		})
		return st.frames(nil, replay), err
	}
	if st.cursor < state.head {
		first, _ := slices.BinarySearchFunc(state.durable, st.cursor+1, func(d *dispatch, seq int64) int { return cmp.Compare(d.seq, seq) })
		frames, st.cursor = st.frames(frames, state.durable[first:]), state.head
	}
	frames, st.passed = st.frames(frames, state.passing[max(0, len(state.passing)-(state.passed-st.passed)):]), state.passed
	return frames, nil
}

func (st *Stream) frames(frames []Frame, all []*dispatch) []Frame {
	for _, d := range all {
		narrowed := d.data.Message != nil && st.channels != nil && !slices.Contains(st.channels, d.place.ID)
		if !narrowed && d.visible(st.viewer) {
			frames = append(frames, Frame{Seq: d.seq, Event: d.kind, Data: d.encode(st.viewer, st.hand)})
		}
	}
	return frames
}
