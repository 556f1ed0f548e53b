package boardtest

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// WaitTimeout bounds every wait for something that should happen. It is long so that a loaded machine does not fail a
// test. A passing test never waits that long.
const WaitTimeout = 30 * time.Second

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(WaitTimeout)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

type clock struct{ nanos atomic.Int64 }

// newClock starts at the real time, so that cookies and signatures look fresh to their readers.
func newClock() *clock {
	c := &clock{}
	c.nanos.Store(time.Now().Truncate(time.Second).UnixNano())
	return c
}

func (c *clock) now() time.Time { return time.Unix(0, c.nanos.Load()) }

func (c *clock) advance(d time.Duration) { c.nanos.Add(int64(d)) }

// syncBuffer collects output that the server writes while the test reads it.
type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *syncBuffer) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *syncBuffer) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
