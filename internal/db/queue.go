package db

import (
	"context"
	"sync"
)

type callerKey struct{}

type caller struct{ board, actor string }

// OnBehalfOf marks the transactions under ctx as an actor's, so that it gets no more than its share of the
// writer and of the readers.
func OnBehalfOf(ctx context.Context, board, actor string) context.Context {
	return context.WithValue(ctx, callerKey{}, caller{board, actor})
}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// fairQueue gives out jobs round-robin by their first key, within that by their second, and then in order.
type fairQueue struct {
	size     int
	jobs     []*job   // if there are no more keys
	order    []string // the keys that have jobs, the next first
	children map[string]*fairQueue
}

func (q *fairQueue) push(j *job, keys ...string) {
	q.size++
	if len(keys) == 0 {
		q.jobs = append(q.jobs, j)
		return
	}
	if q.children == nil {
		q.children = map[string]*fairQueue{}
	}
	if q.children[keys[0]] == nil {
		q.children[keys[0]] = &fairQueue{}
		q.order = append(q.order, keys[0])
	}
	q.children[keys[0]].push(j, keys[1:]...)
}

// pop must not be called on an empty queue.
func (q *fairQueue) pop() *job {
	q.size--
	if len(q.order) == 0 {
		j := q.jobs[0]
		q.jobs = q.jobs[1:]
		return j
	}
	key := q.order[0]
	child := q.children[key]
	q.order = q.order[1:]
	if child.size > 1 {
		q.order = append(q.order, key)
	} else {
		delete(q.children, key)
	}
	return child.pop()
}

// count returns how many jobs have these keys.
func (q *fairQueue) count(keys ...string) int {
	for _, key := range keys {
		q = q.children[key]
		if q == nil {
			return 0
		}
	}
	return q.size
}

// keyedSemaphore lets a limited number of holders in for each key. The others wait in order.
type keyedSemaphore struct {
	limit int

	mu   sync.Mutex
	keys map[string]*semaphore
}

type semaphore struct {
	slots chan struct{}
	users int // holders and waiters
}

func (k *keyedSemaphore) acquire(ctx context.Context, key string) (release func(), err error) {
	k.mu.Lock()
	s := k.keys[key]
	if s == nil {
		s = &semaphore{slots: make(chan struct{}, k.limit)}
		k.keys[key] = s
	}
	s.users++
	k.mu.Unlock()
	leave := func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		s.users--
		if s.users == 0 {
			delete(k.keys, key)
		}
	}
	select {
	case s.slots <- struct{}{}:
		return func() {
			<-s.slots
			leave()
		}, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}
