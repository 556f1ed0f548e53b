//go:build unix

package proofs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// largePost is a post of nearly the largest size.
var largePost = wire.Post{
	Body: strings.Repeat("x", 4000), Metadata: json.RawMessage(`{"x":"` + strings.Repeat("x", 8000) + `"}`),
}

const largePostBytes = 12_000

func flood(t *testing.T, c *client.Client, posts int) {
	var group errgroup.Group
	group.SetLimit(16)
	for range posts {
		group.Go(func() error {
			_, err := c.Post(t.Context(), "general", largePost)
			return err
		})
	}
	check(t, group.Wait())
}

// messagesUpTo lists the messages that come on a stream, until the one with this body or the stream's end.
func messagesUpTo(stream io.Reader, last string) (got []int64) {
	for event := range client.Events(stream) {
		if event.Name == wire.EventMessageCreated {
			if got = append(got, event.Seq); strings.Contains(string(event.Data), last) {
				break
			}
		}
	}
	return got
}

func TestStalledReadersHoldUpNobodyAndCostNoMemory(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, newStore(t), 1, "--metrics-listen", "127.0.0.1:0")
	n, writer, sleeper := cl.nodes[0], cl.agent("writer"), cl.agent("sleeper")
	var stalled []io.Reader
	for range 8 {
		stalled = append(stalled, openStream(t, sleeper, nil))
	}
	stream := openStream(t, cl.agent("reader"), nil)
	read := async(func() ([]int64, error) { return messagesUpTo(stream, "the end"), nil })

	// The first flood fills the socket buffers and the node's buffer of recent events.
	flood(t, writer, 1100)
	before, more := n.metric("go_memstats_next_gc_bytes"), scale(1500, 15_000)
	flood(t, writer, more)
	// The garbage collector's goal is twice the live heap. A queue for the stalled readers would hold each post twice,
	// as text and as JSON.
	grown := (n.metric("go_memstats_next_gc_bytes") - before) / 2
	if grown > float64(more*largePostBytes) {
		t.Errorf("the heap grew by %.0f MB", grown/1e6)
	}
	t.Logf("%d MB more were posted past %d stalled readers; "+
		"the live heap grew by %.1f MB, and the process holds %.0f MB",
		more*largePostBytes/1e6, len(stalled), grown/1e6, n.metric("go_memstats_sys_bytes")/1e6)

	say(t, writer, "general", "the end")
	want := must(read())(t)
	if len(want) != 1100+more+1 {
		t.Fatalf("the reader that kept up got %d messages", len(want))
	}
	eventually(t, "the stalled readers to be dropped", func() bool { return n.metric("aboard_listeners") == 1 })
	got := messagesUpTo(stalled[0], "the end")
	rest := messagesUpTo(openStream(t, sleeper, url.Values{"after": {fmt.Sprint(got[len(got)-1])}}), "the end")
	assertSeqs(t, "what a dropped reader gets by resuming", append(got, rest...), want)
}

// hammer posts from several connections with no pause, until stop is called.
func hammer(t *testing.T, c *client.Client) (refusals *atomic.Int64, stop func() (accepted int64)) {
	var accepted atomic.Int64
	var quit atomic.Bool
	var group errgroup.Group
	refusals = new(atomic.Int64)
	for range 8 {
		group.Go(func() error {
			for !quit.Load() {
				_, err := c.Post(t.Context(), "noise", wire.Post{Body: "again"})
				if err == nil {
					accepted.Add(1)
				} else if problem, ok := errors.AsType[*fault.Problem](err); ok && problem.Code == fault.RateLimited &&
					problem.RetryAfter > 0 {
					refusals.Add(1)
				} else {
					return err
				}
			}
			return nil
		})
	}
	return refusals, func() int64 {
		quit.Store(true)
		check(t, group.Wait())
		return accepted.Load()
	}
}

func TestAFloodingAgentUsesUpOnlyItsOwnAllowance(t *testing.T) {
	t.Parallel()
	const rate, burst = 10, 50
	cl := startCluster(t, newStore(t), 1, "--rate-limit", fmt.Sprint(rate))
	flooder, calm := cl.agent("flooder"), cl.agent("calm")
	median := func() time.Duration {
		var times []time.Duration
		for range 20 {
			sent := time.Now()
			say(t, calm, "general", "all is well")
			times = append(times, time.Since(sent))
		}
		slices.Sort(times)
		return times[len(times)/2]
	}
	alone := median()

	start := time.Now()
	refusals, stop := hammer(t, flooder)
	eventually(t, "the flood to be refused", func() bool { return refusals.Load() > 100 })
	beside := median()
	accepted := stop()
	if allowed := burst + rate*time.Since(start).Seconds(); float64(accepted) > allowed {
		t.Errorf("%d of the flood's posts were taken, and the limit allows %.0f", accepted, allowed)
	}
	t.Logf("the flood had %d posts taken and %d refused; another agent's median post took %v alone and %v beside it",
		accepted, refusals.Load(), alone, beside)
}
