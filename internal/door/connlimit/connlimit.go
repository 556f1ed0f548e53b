// Package connlimit keeps a server's connections within its open-file limit, so that the database always has
// descriptors and a client with a credential can always connect.
//
// When the server is full, a new connection takes the place of the oldest one that has shown no credential, or else
// of the one that has been idle for longest.
package connlimit

import (
	"container/list"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	// minReserve is the least that is left for the database, webhooks and mail, unless that is over half of all files.
	minReserve = 96
	// maxAnonymous bounds the memory of connections that have shown no credential, however many files are allowed.
	maxAnonymous = 4096
	// grace is how long a connection is safe for after it opens or falls idle.
	grace = 500 * time.Millisecond
	// sendBuffer bounds what the kernel holds for a client that does not read. With the megabytes that it would
	// otherwise take, a write to a slow reader also blocks for so long that the reader seems to have stalled.
	sendBuffer = 256 << 10
)

// Limiter counts the connections of any number of listeners.
type Limiter struct {
	maxOpen, maxKept int

	mu         sync.Mutex
	open, kept int
	// These hold the connections that may be closed to make room, oldest first.
	anonymous, idle list.List
}

// New returns a limiter for a process that can have so many files open. See [OpenFileLimit].
func New(files int) *Limiter {
	maxOpen := files - min(max(minReserve, files/16), files/2)
	return &Limiter{maxOpen: maxOpen, maxKept: maxOpen - min(maxOpen/4, 1024)}
}

// Listener wraps a TCP listener. Its server must also use [ConnContext] and [ConnState].
func (l *Limiter) Listener(inner net.Listener) net.Listener {
	return &listener{Listener: inner, limiter: l, closed: make(chan struct{})}
}

type listener struct {
	net.Listener
	limiter *Limiter
	closed  chan struct{}
	closing sync.Once
}

func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	tcp, ok := accepted.(*net.TCPConn)
	if !ok {
		return accepted, err
	}
	_ = tcp.SetWriteBuffer(sendBuffer) // The connection works without it.
	c := &conn{TCPConn: tcp, limiter: l.limiter}
	for {
		admitted, spare := l.limiter.admit(c)
		if admitted {
			return c, nil
		}
		if spare != nil {
			_ = spare.Close()
			continue
		}
		select {
		case <-time.After(grace / 50):
		case <-l.closed:
			_ = tcp.Close()
			return nil, net.ErrClosed
		}
	}
}

func (l *listener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

// admit counts a new connection if there is room. If not, it returns one to close, unless none can be spared yet.
func (l *Limiter) admit(c *conn) (admitted bool, spare *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open < l.maxOpen && l.anonymous.Len() < maxAnonymous {
		l.open++
		c.moveTo(&l.anonymous)
		return true, nil
	}
	// Idle connections stay while there are many anonymous ones, which will soon be old enough to close.
	if spare = oldest(&l.anonymous); spare == nil && l.anonymous.Len() < min(l.maxOpen/8, maxAnonymous) {
		spare = oldest(&l.idle)
	}
	return false, spare
}

// oldest returns the first connection of a queue if its grace is over, or else nil.
func oldest(queue *list.List) *conn {
	if front := queue.Front(); front != nil {
		if c, ok := front.Value.(*conn); ok && time.Since(c.since) >= grace {
			return c
		}
	}
	return nil
}

// conn is a counted connection. Its limiter's mutex guards its state.
type conn struct {
	*net.TCPConn
	limiter *Limiter

	trusted, kept, closed bool
	queue                 *list.List // nil while it may not be closed
	place                 *list.Element
	since                 time.Time
}

func (c *conn) Close() error {
	err := c.TCPConn.Close()
	c.update(func() {
		c.closed = true
		c.limiter.open--
		c.endKeeping()
		c.moveTo(nil)
	})
	return err
}

// update runs change under the lock. It does nothing for a connection that is closed, or nil.
func (c *conn) update(change func()) {
	if c == nil {
		return
	}
	c.limiter.mu.Lock()
	defer c.limiter.mu.Unlock()
	if !c.closed {
		change()
	}
}

func (c *conn) moveTo(queue *list.List) {
	if c.queue != nil {
		c.queue.Remove(c.place)
	}
	c.queue, c.place = queue, nil
	if queue != nil {
		c.place, c.since = queue.PushBack(c), time.Now()
	}
}

func (c *conn) endKeeping() {
	if c.kept {
		c.kept = false
		c.limiter.kept--
	}
}

func unwrap(outer net.Conn) *conn {
	if secure, ok := outer.(*tls.Conn); ok {
		outer = secure.NetConn()
	}
	c, _ := outer.(*conn)
	return c
}

type connKey struct{}

// ConnContext is for the http.Server field of that name.
func ConnContext(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, unwrap(c))
}

// ConnState is for the http.Server field of that name.
func ConnState(outer net.Conn, state http.ConnState) {
	c := unwrap(outer)
	c.update(func() {
		switch {
		case !c.trusted:
		case state == http.StateIdle:
			c.endKeeping()
			c.moveTo(&c.limiter.idle)
		default:
			c.moveTo(nil)
		}
	})
}

// Trust records that a request's connection has shown a credential.
func Trust(ctx context.Context) {
	c, _ := ctx.Value(connKey{}).(*conn)
	c.update(func() {
		c.trusted = true
		c.moveTo(nil)
	})
}

// Keep reports whether a request may keep its connection for long, as a stream or a wait does.
// Some connections are always left for other requests.
func Keep(ctx context.Context) bool {
	c, _ := ctx.Value(connKey{}).(*conn)
	allowed := true
	c.update(func() {
		if !c.kept && c.limiter.kept < c.limiter.maxKept {
			c.kept = true
			c.limiter.kept++
		}
		allowed = c.kept
	})
	return allowed
}
