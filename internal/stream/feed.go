package stream

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"aboard/internal/board"
	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

const (
	// feedBatch is how many events are read at once, and feedLength how many stay in memory.
	feedBatch  = 200
	feedLength = 1000
	pingEvery  = 15 * time.Second
	feedRetry  = 500 * time.Millisecond
	// Debounce for presence events. Every long poll causes two, and each is
	// written to every stream, so the delay grows with the number of streams.
	presenceDebounce  = 200 * time.Millisecond
	debouncePerStream = 500 * time.Microsecond
)

// feed reads a board's events once for all of a node's streams, and keeps the latest.
// A stream that is further behind reads the database by itself, so it slows nobody.
type feed struct {
	changes *pubsub.Subscription
	stop    func()
	streams int // guarded by Service.mu

	mu        sync.Mutex
	signals   []pubsub.Signal        // that are yet to become transient events
	debounced map[pubsub.Signal]bool // presence signals that are being held back
	state     feedState
}

// feedState is a snapshot: its lists are only ever appended to or replaced.
type feedState struct {
	base, head     int64 // stored holds the events in (base, head]
	stored         []*Event
	transient      []*Event
	transientTotal int           // how many there have ever been
	pings          int           // how many have come due
	changed        chan struct{} // closed when there is a newer state
}

// joinFeed returns a board's feed, starting one at seq if there is none.
func (s *Service) joinFeed(boardID string, seq int64) (f *feed, leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f = s.feeds[boardID]
	if f == nil {
		ctx, stop := context.WithCancel(context.Background())
		f = &feed{
			changes: s.core.Store.Bus.Subscribe(pubsub.Signal{Kind: pubsub.BoardChanged, Board: boardID}),
			stop:    stop,
			state:   feedState{base: seq, head: seq, changed: make(chan struct{})},
		}
		s.feeds[boardID] = f
		go f.run(ctx, s.core, boardID)
		go f.ping(ctx)
	}
	f.streams++
	return f, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		f.streams--
		if f.streams == 0 {
			delete(s.feeds, boardID)
			f.stop()
		}
	}
}

// queueTransient hands a signal to the feed of its board, if there is one.
func (s *Service) queueTransient(signal pubsub.Signal) {
	s.mu.Lock()
	f := s.feeds[signal.Board]
	if f == nil {
		s.mu.Unlock()
		return
	}
	delay := max(presenceDebounce, time.Duration(f.streams)*debouncePerStream)
	s.mu.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if signal.Kind != pubsub.PresenceChanged {
		f.queue(signal)
		f.changes.Wake()
		return
	}
	if f.debounced == nil {
		f.debounced = map[pubsub.Signal]bool{}
		time.AfterFunc(delay, func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.signals = slices.AppendSeq(f.signals, maps.Keys(f.debounced))
			f.debounced = nil
			f.changes.Wake()
		})
	}
	f.debounced[signal] = true
}

func (f *feed) queue(s pubsub.Signal) {
	if len(f.signals) < feedLength && !slices.Contains(f.signals, s) {
		f.signals = append(f.signals, s)
	}
}

func (f *feed) snapshot() feedState {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

// publish changes the state, and wakes every stream.
func (f *feed) publish(change func(*feedState)) {
	f.mu.Lock()
	changed := f.state.changed
	change(&f.state)
	f.state.changed = make(chan struct{})
	f.mu.Unlock()
	close(changed)
}

// ping keeps time for all of the feed's streams, also while the database is away.
func (f *feed) ping(ctx context.Context) {
	for tick := time.Tick(pingEvery); ; {
		select {
		case <-tick:
			f.publish(func(state *feedState) { state.pings++ })
		case <-ctx.Done():
			return
		}
	}
}

func (f *feed) run(ctx context.Context, core *board.Core, boardID string) {
	defer f.changes.Close()
	for {
		timeout := pubsub.NoTimeout
		if err := f.fill(ctx, core, boardID); err != nil {
			timeout = feedRetry
		}
		if !f.changes.Wait(ctx, timeout) {
			return
		}
	}
}

func (f *feed) fill(ctx context.Context, core *board.Core, boardID string) error {
	f.mu.Lock()
	signals, next := f.signals, f.state
	f.signals = nil
	f.mu.Unlock()

	from := next.head
	var stored, transient []*Event
	err := core.ReadBoard(ctx, boardID, func(tx *board.Tx) error {
		stored, next.head = loadWithFeatures(tx, from, feedBatch)
		if next.head < tx.Seq() {
			f.changes.Wake()
		}
		for _, signal := range signals {
			if e := loadTransient(tx, signal); e != nil {
				transient = append(transient, e)
			}
		}
		return nil
	})
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		for _, signal := range signals {
			f.queue(signal)
		}
		return err
	}
	if next.head == from && transient == nil {
		return nil
	}
	if slices.ContainsFunc(stored, func(e *Event) bool {
		return e.Kind == wire.EventMessageDeleted || e.Kind == wire.EventRedacted || e.Kind == wire.EventReset
	}) {
		next.base, next.stored, next.transient = from, nil, nil // They may hold text that is gone.
	}
	next.stored = append(next.stored, stored...)
	if extra := len(next.stored) - feedLength; extra > feedLength/20 {
		next.base = next.stored[extra-1].Seq
		next.stored = slices.Clone(next.stored[extra:]) // A reslice would keep the dropped events alive.
	}
	next.transient = append(next.transient, transient...)
	next.transient = next.transient[max(0, len(next.transient)-feedLength):]
	next.transientTotal += len(transient)

	f.publish(func(state *feedState) {
		next.pings = state.pings
		*state = next
	})
	return nil
}
