package door

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"aboard/internal/fault"
)

const (
	// maxQueued is how many requests of one caller can hold or await a share of one budget.
	maxQueued = 128
	// queueTimeout is how long a request waits for its share.
	queueTimeout = 20 * time.Second
	// stallTimeout is how long a client can keep a share without moving a chunk, while others wait for one.
	stallTimeout = time.Second
)

// budget is a number of bytes that requests share, in order of arrival. One caller gets at most half.
type budget struct {
	size    int64
	free    *semaphore.Weighted
	waiting atomic.Int64 // requests that wait for other callers' bytes

	mu      sync.Mutex
	callers map[string]*allowance
}

// allowance is one caller's half of a budget.
type allowance struct {
	free     *semaphore.Weighted
	requests int // guarded by budget.mu
}

func newBudget(size int64) *budget {
	return &budget{size: size, free: semaphore.NewWeighted(size), callers: map[string]*allowance{}}
}

// take waits for a share of the budget.
func (b *budget) take(ctx context.Context, caller string, bytes int64) (*share, error) {
	bytes = min(bytes, b.size/2)
	own := b.enter(caller)
	if own == nil {
		return nil, errOwnBacklog()
	}
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	if own.free.Acquire(ctx, bytes) != nil {
		b.leave(caller)
		return nil, errOwnBacklog()
	}
	if !b.free.TryAcquire(bytes) {
		b.waiting.Add(1)
		defer b.waiting.Add(-1)
		if b.free.Acquire(ctx, bytes) != nil {
			own.free.Release(bytes)
			b.leave(caller)
			return nil, fault.New(fault.Unavailable,
				"The server is busy with other large requests, so nothing was done. Try again, or ask for less.")
		}
	}
	return &share{budget: b, caller: caller, own: own, bytes: bytes}, nil
}

func errOwnBacklog() error {
	return fault.New(fault.RateLimited,
		"Too many of your large requests are unfinished, so nothing was done. Finish or close them first.")
}

// enter counts a caller's request. It returns nil if the caller has too many.
func (b *budget) enter(caller string) *allowance {
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.callers[caller]
	if own == nil {
		own = &allowance{free: semaphore.NewWeighted(b.size / 2)}
		b.callers[caller] = own
	}
	if own.requests == maxQueued {
		return nil
	}
	own.requests++
	return own
}

func (b *budget) leave(caller string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	own := b.callers[caller]
	own.requests--
	if own.requests == 0 {
		delete(b.callers, caller)
	}
}

// share is what one request has of a budget. A nil share has nothing, and its methods do nothing.
type share struct {
	budget *budget
	caller string
	own    *allowance

	mu    sync.Mutex
	bytes int64
}

func (s *share) release() { s.shrink(0) }

// shrink gives back all but so many bytes.
func (s *share) shrink(to int64) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if to >= s.bytes {
		return
	}
	s.budget.free.Release(s.bytes - to)
	s.own.free.Release(s.bytes - to)
	s.bytes = to
	if to == 0 {
		s.budget.leave(s.caller)
	}
}

// transfer runs move, which sends or receives one chunk. If the client stalls while others wait for the budget,
// it interrupts move by setting a deadline in the past.
func (s *share) transfer(setDeadline func(time.Time) error, move func()) {
	if s == nil {
		move()
		return
	}
	var watchdog *time.Timer // guarded by s.mu, and nil once move has returned
	s.mu.Lock()
	watchdog = time.AfterFunc(stallTimeout, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch {
		case watchdog == nil:
		case s.budget.waiting.Load() > 0:
			_ = setDeadline(time.Unix(1, 0)) // It fails only if the connection is closed.
		default:
			watchdog.Reset(stallTimeout / 4)
		}
	})
	s.mu.Unlock()
	move()
	s.mu.Lock()
	defer s.mu.Unlock()
	watchdog.Stop()
	watchdog = nil
}
