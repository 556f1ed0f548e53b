// Package stream gives a board's events to clients as they happen, and keeps track of what else holds a
// connection open: window tabs and calls that can be cancelled.
//
// Service.Open returns a Stream, whose Next gives every stored event once and in order, from any seq on.
// Transient events, such as a change of status, come only while it is open. A node reads each event
// once, however many streams it has, and a slow stream delays no other.
package stream

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/pubsub"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// Service has the package's operations.
type Service struct {
	core    *board.Core
	cancels cancels

	mu    sync.Mutex
	feeds map[string]*feed // for each board that has a stream open on this node
}

// New returns the service.
func New(core *board.Core) *Service {
	s := &Service{core: core, feeds: map[string]*feed{}}
	core.Store.Bus.Handle(s.queueTransient,
		pubsub.StatusChanged, pubsub.PresenceChanged, pubsub.ReadMarkMoved, pubsub.FlagDismissed, pubsub.Edited)
	core.Store.Bus.Handle(func(signal pubsub.Signal) { s.cancels.cancel(signal.Subject, core.Now()) }, pubsub.Cancelled)
	return s
}

// Query says what a stream carries.
type Query struct {
	Channels []string // narrows its messages, and names where its hand is live
	After    *int64   // replays what followed this seq
	// Background keeps its actor out of every post's watching.
	Background bool
	// OnCall shows its agent as on call, and is in the background too.
	OnCall bool
}

// Frame is one event as it is sent.
type Frame struct {
	Seq   int64 // 0 for a transient event
	Event string
	Data  []byte // shared with other streams
}

// Stream is one reader's position among a board's events.
type Stream struct {
	core     *board.Core
	caller   board.Caller
	viewer   store.Viewer
	hand     string
	channels []string

	cursor         int64
	pastEnd        bool  // it was asked for a position that the board has not reached
	opened         int64 // what came before this is read from the database, since the feed may lag a deletion
	transientTotal int
	pings          int

	feed    *feed
	revoked *pubsub.Subscription
	close   func()
}

// Open opens a stream, which makes its hand live until it is closed. It moves no cursor of the hand.
func (s *Service) Open(ctx context.Context, c board.Caller, q Query) (*Stream, error) {
	if q.After != nil && *q.After < 0 || len(q.Channels) > input.MaxPage {
		return nil, fault.New(fault.Invalid,
			"after must be an event's id, and channels a list of at most %d.", input.MaxPage)
	}
	revoked := s.core.Store.Bus.Subscribe(c.Revocations()...)
	var elsewhere int
	st, err := board.Read(ctx, s.core, c, board.Readers, func(op *board.Op, st *Stream) error {
		*st = Stream{core: s.core, caller: c, viewer: op.Viewer, hand: op.HandName, opened: op.Seq(), revoked: revoked}
		op.Deliver(false, func(op *board.Op) error {
			st.hand = op.HandName // A new hand's name is certain only once it is stored.
			return nil
		})
		elsewhere = op.Online().OnOtherNodes(c.ActorID)
		for _, ref := range q.Channels {
			if strings.TrimSpace(ref) == "" {
				continue
			}
			named, err := op.FindReadable(ref)
			if err != nil {
				return err
			}
			st.channels = append(st.channels, named.ID)
		}
		return nil
	})
	if err != nil {
		revoked.Close()
		return nil, err
	}
	asked := *cmp.Or(q.After, &st.opened)
	st.cursor, st.pastEnd = min(asked, st.opened), asked > st.opened

	var leaveFeed func()
	st.feed, leaveFeed = s.joinFeed(c.BoardID, st.opened)
	state := st.feed.snapshot()
	st.transientTotal, st.pings = state.transientTotal, state.pings
	onCall := q.OnCall && !c.Human()
	listener := store.Listener{Channels: st.channels, Background: q.Background || onCall, OnCall: onCall}
	leave, err := s.core.Listen(ctx, c, listener, elsewhere)
	if err != nil {
		leaveFeed()
		revoked.Close()
		return nil, err
	}
	st.close = sync.OnceFunc(func() {
		revoked.Close()
		leaveFeed()
		leave()
	})
	return st, nil
}

// Seq is how far the stream has come. A client that resumes from it misses nothing.
func (st *Stream) Seq() int64 { return st.cursor }

// Close ends the stream.
func (st *Stream) Close() { st.close() }

// Next waits for events that the caller may see. It returns none when it is time
// for a ping, and io.EOF when the caller has lost its access or the server is stopping.
func (st *Stream) Next(ctx context.Context) ([]Frame, error) {
	if st.pastEnd {
		st.pastEnd = false
		return []Frame{{Seq: st.cursor, Event: wire.EventReset, Data: []byte("{}")}}, nil
	}
	var frames []Frame
	err := st.Wait(ctx, func(e *Event) bool {
		narrowed := e.data.Message != nil && st.channels != nil && !slices.Contains(st.channels, e.Channel.ID)
		if narrowed || !e.VisibleTo(st.viewer) {
			return false
		}
		frames = append(frames, Frame{Seq: e.Seq, Event: e.Kind, Data: e.encode(st.viewer, st.hand)})
		return true
	})
	return frames, err
}

// Wait is Next for a feature that sends events in a form of its own. It offers take every event, visible
// or not, and returns once take has accepted some, or it is time for a ping.
func (st *Stream) Wait(ctx context.Context, take func(*Event) bool) error {
	for {
		if err := st.checkAccess(ctx); err != nil {
			return err
		}
		state := st.feed.snapshot()
		behind := st.cursor < max(state.base, st.opened)
		events, err := st.advance(ctx, state, behind)
		taken := false
		for _, e := range events {
			taken = take(e) || taken
		}
		if err != nil || taken {
			return err
		}
		if behind {
			continue
		}
		if st.pings != state.pings {
			st.pings = state.pings
			return nil
		}
		// Every event takes every stream through here, so it waits on as little as it can.
		select {
		case <-state.changed:
		case <-st.revoked.C: // Draining wakes it too.
			st.revoked.Wake()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// checkAccess returns io.EOF if the stream must end. It reads the database only after a revocation.
func (st *Stream) checkAccess(ctx context.Context) error {
	woken := false
	select {
	case <-st.revoked.C:
		woken = true
	default:
	}
	if st.core.Draining() || st.caller.Expired(st.core.Now().UnixMicro()) {
		return io.EOF
	}
	if !woken {
		return nil
	}
	return st.core.ReadBoard(ctx, st.caller.BoardID, func(tx *board.Tx) error {
		if !tx.Admits(st.caller) {
			return io.EOF
		}
		return nil
	})
}

// advance moves the stream on: through the database if it is behind, and otherwise through the feed.
func (st *Stream) advance(ctx context.Context, state feedState, behind bool) (events []*Event, err error) {
	if behind {
		err = st.core.ReadBoard(ctx, st.caller.BoardID, func(tx *board.Tx) error {
			events, st.cursor = loadWithFeatures(tx, st.cursor, MessageLimit(tx, st.cursor, feedBatch))
			return nil
		})
		return events, err
	}
	if st.cursor < state.head {
		first, _ := slices.BinarySearchFunc(state.stored, st.cursor+1,
			func(e *Event, seq int64) int { return cmp.Compare(e.Seq, seq) })
		events, st.cursor = slices.Clip(state.stored[first:]), state.head
	}
	unseen := min(len(state.transient), state.transientTotal-st.transientTotal)
	st.transientTotal = state.transientTotal
	return append(events, state.transient[len(state.transient)-unseen:]...), nil
}
