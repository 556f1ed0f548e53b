package board

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"aboard/internal/pubsub"
	"aboard/internal/wire"
)

const (
	// feedBatch is how many events are read at once, and feedLength how many stay in memory.
	feedBatch  = 200
	feedLength = 1000
	pingEvery  = 15 * time.Second
	feedRetry  = 500 * time.Millisecond
	// presenceLull gathers comings and goings, which every wait makes, so that they do not hold messages up.
	// Each gathering is written to every stream, so the lull grows with their number.
	presenceLull  = 200 * time.Millisecond
	lullPerStream = 500 * time.Microsecond
)

// feeds has a feed for each board that has a stream open on this node.
type feeds struct {
	mu     sync.Mutex
	boards map[string]*feed
}

// feed reads a board's events once for all of a node's streams, and keeps the
// latest. A stream that is further behind reads the database by itself, so it slows nobody.
type feed struct {
	bell    *pubsub.Bell
	stop    func()
	streams int // guarded by feeds.mu

	mu       sync.Mutex
	signals  []signal
	arrivals map[signal]bool // presence signals in their lull
	state    feedState
}

// feedState is a snapshot: its lists are only ever appended to or replaced.
type feedState struct {
	base, head int64 // durable holds the events in (base, head]
	durable    []*dispatch
	passed     int // how many passing events there have been
	passing    []*dispatch
	pings      int           // how many pings have come due
	changed    chan struct{} // closed when there is a newer state
}

// joinFeed returns a board's feed, starting one at seq if there is none.
func (core *Core) joinFeed(board string, seq int64) (f *feed, leave func()) {
	all := &core.feeds
	all.mu.Lock()
	defer all.mu.Unlock()
	if f = all.boards[board]; f == nil {
		ctx, stop := context.WithCancel(context.Background())
		f = &feed{bell: core.changes(board), stop: stop, state: feedState{base: seq, head: seq, changed: make(chan struct{})}}
		if all.boards == nil {
			all.boards = map[string]*feed{}
		}
		all.boards[board] = f
		go core.pump(ctx, board, f)
		go f.ping(ctx)
	}
	f.streams++
	return f, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if f.streams--; f.streams == 0 {
			delete(all.boards, board)
			f.stop()
		}
	}
}

// pass queues a passing event for the streams of its board, if there are any.
func (all *feeds) pass(s signal) {
	all.mu.Lock()
	f := all.boards[s.board]
	if f == nil {
		all.mu.Unlock()
		return
	}
	lull := max(presenceLull, time.Duration(f.streams)*lullPerStream)
	all.mu.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if s.kind != presenceChanged {
		f.queue(s)
		f.bell.Ring()
		return
	}
	if f.arrivals == nil {
		f.arrivals = map[signal]bool{}
		time.AfterFunc(lull, func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.signals, f.arrivals = slices.AppendSeq(f.signals, maps.Keys(f.arrivals)), nil
			f.bell.Ring()
		})
	}
	f.arrivals[s] = true
}

func (f *feed) queue(s signal) {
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

func (core *Core) pump(ctx context.Context, board string, f *feed) {
	defer f.bell.Close()
	for {
		var again <-chan time.Time
		if err := core.fill(ctx, board, f); err != nil {
			again = time.After(feedRetry)
		} else if core.store.Shared() {
			again = time.After(slowPoll)
		}
		select {
		case <-f.bell.C:
		case <-again:
		case <-ctx.Done():
			return
		}
	}
}

func (core *Core) fill(ctx context.Context, board string, f *feed) error {
	f.mu.Lock()
	signals, next := f.signals, f.state
	f.signals = nil
	f.mu.Unlock()

	from := next.head
	var durable, passing []*dispatch
	err := core.watch(ctx, board, func(s *scene) error {
		if durable, next.head = s.dispatches(from, feedBatch); next.head < s.board.Seq {
			f.bell.Ring()
		}
		passing = nil
		for _, sig := range signals {
			if d := s.passing(sig); d != nil {
				passing = append(passing, d)
			}
		}
		return nil
	})
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		for _, sig := range signals {
			f.queue(sig)
		}
		return err
	}
	if next.head == from && passing == nil {
		return nil
	}
	if slices.ContainsFunc(durable, func(d *dispatch) bool {
		return d.kind == wire.EventMessageDeleted || d.kind == wire.EventRedacted || d.kind == wire.EventReset
	}) {
		next.base, next.durable, next.passing = from, nil, nil // They may hold text that is gone.
	}
	next.durable, next.passing = append(next.durable, durable...), append(next.passing, passing...)
	if extra := len(next.durable) - feedLength; extra > feedLength/20 {
		// A reslice would keep the dropped events alive.
		next.base, next.durable = next.durable[extra-1].seq, slices.Clone(next.durable[extra:])
	}
	next.passed, next.passing = next.passed+len(passing), next.passing[max(0, len(next.passing)-feedLength):]

	f.publish(func(state *feedState) {
		next.pings = state.pings
		*state = next
	})
	return nil
}
