// Package pubsub tells goroutines, on this node and on the others, that something has changed.
//
// A transaction calls Publish, and the signal is delivered once it commits. A goroutine calls
// Bus.Subscribe, reads the database, and then calls Subscription.Wait before it reads again.
//
// A signal carries no data, so signals can be merged and a slow subscriber blocks nobody.
// Between nodes they travel by PostgreSQL's NOTIFY, which can be lost. Wait makes up for that by polling.
package pubsub

import (
	"context"
	"sync"
	"time"

	"aboard/internal/db"
)

// fallbackPoll is the longest that a lost signal from another node can delay a subscriber.
const fallbackPoll = 10 * time.Second

// Bus delivers one node's signals. It is safe for concurrent use.
type Bus struct {
	db *db.DB

	mu          sync.Mutex
	subscribers map[Signal]map[*Subscription]struct{}
	handlers    map[Kind][]func(Signal)
}

// New returns the bus of a database, which can have only one.
func New(database *db.DB) *Bus {
	b := &Bus{db: database, subscribers: map[Signal]map[*Subscription]struct{}{}, handlers: map[Kind][]func(Signal){}}
	database.OnSignal(func(text string) { b.deliver(decode(text)) })
	return b
}

// Run receives other nodes' signals until ctx ends.
func (b *Bus) Run(ctx context.Context) { b.db.Listen(ctx) }

// Publish sends a signal to every node if the transaction commits.
func Publish(tx *db.Tx, s Signal) { tx.Signal(s.encode()) }

// Send sends a signal to every node now. If that fails, this node still gets it.
func (b *Bus) Send(ctx context.Context, s Signal) error {
	if !b.db.Shared() {
		b.deliver(s)
		return nil
	}
	err := b.db.Write(ctx, db.NoBoard, func(tx *db.Tx) error {
		Publish(tx, s)
		return nil
	})
	if err != nil {
		b.deliver(s)
	}
	return err
}

// Handle has fn called for every signal of these kinds, before subscribers wake. fn must not block.
func (b *Bus) Handle(fn func(Signal), kinds ...Kind) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, kind := range kinds {
		b.handlers[kind] = append(b.handlers[kind], fn)
	}
}

func (b *Bus) deliver(s Signal) {
	b.mu.Lock()
	handlers := b.handlers[s.Kind]
	b.mu.Unlock()
	for _, handle := range handlers {
		handle(s)
	}
	if s.Kind == Missed {
		b.WakeAll()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for sub := range b.subscribers[s.topic()] {
		sub.Wake()
	}
}

// WakeAll wakes every subscription on this node.
func (b *Bus) WakeAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, subs := range b.subscribers {
		for sub := range subs {
			sub.Wake()
		}
	}
}

// Subscription is woken by signals that equal one of its topics. It remembers one wake-up.
type Subscription struct {
	// C is for a select that has other cases and needs no fallback poll. Otherwise use Wait.
	C      chan struct{}
	bus    *Bus
	topics []Signal
}

// Subscribe returns a subscription. Subscribe first and read afterwards, so that no change falls between the two.
func (b *Bus) Subscribe(topics ...Signal) *Subscription {
	sub := &Subscription{C: make(chan struct{}, 1), bus: b, topics: topics}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		if b.subscribers[topic] == nil {
			b.subscribers[topic] = map[*Subscription]struct{}{}
		}
		b.subscribers[topic][sub] = struct{}{}
	}
	return sub
}

// NoTimeout has Wait wait for a signal however long that takes.
const NoTimeout time.Duration = 1<<63 - 1

// Wait blocks until there may be something new, or the timeout passes. It returns false if ctx has ended.
func (s *Subscription) Wait(ctx context.Context, timeout time.Duration) bool {
	if s.bus.db.Shared() {
		timeout = min(timeout, fallbackPoll)
	}
	var expired <-chan time.Time
	if timeout != NoTimeout {
		expired = time.After(timeout)
	}
	select {
	case <-s.C:
	case <-expired:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Wake wakes this subscription alone.
func (s *Subscription) Wake() {
	select {
	case s.C <- struct{}{}:
	default:
	}
}

// Close unsubscribes.
func (s *Subscription) Close() {
	s.bus.mu.Lock()
	defer s.bus.mu.Unlock()
	for _, topic := range s.topics {
		delete(s.bus.subscribers[topic], s)
		if len(s.bus.subscribers[topic]) == 0 {
			delete(s.bus.subscribers, topic)
		}
	}
}
