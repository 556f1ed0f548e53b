//go:build unix

package proofs

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"aboard/internal/db/transfer"
	"aboard/internal/wire"
)

func TestKillsLoseNothingAndDoubleNothing(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, newStore(t), 1)
	l, n, random := startWorkload(t, cl), cl.nodes[0], newRand(1)
	for range scale(5, 100) {
		l.advance(1 + random.IntN(*gap))
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		n.kill()
		if random.IntN(4) == 0 { // Once more, while it recovers from that.
			n.launch()
			time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
			n.kill()
		}
		n.start()
	}
	l.finish()
	if l.retries.Load() == 0 {
		t.Error("no kill interrupted a post")
	}
	if cl.store.url == "" {
		check(t, transfer.Verify(t.Context(), cl.store.dir))
	}
}

func TestKillsDuringTheFirstStartLeaveAStoreThatOpens(t *testing.T) {
	t.Parallel()
	random := newRand(2)
	for range scale(2, 25) {
		s := newStore(t)
		n := newNode(t, s)
		for range 3 {
			n.launch()
			time.Sleep(time.Duration(random.IntN(120_000)) * time.Microsecond)
			n.kill()
		}
		// The node may have been killed before it printed the key, but the owner can always get a sign-in link.
		cl := startCluster(t, s, 1)
		_, code, _ := strings.Cut(strings.TrimSpace(s.mustAdmin(t, "link")), "#code=")
		owner := cl.client(must(cl.client("").Verify(t.Context(), code))(t).Session)
		if channels := must(owner.Channels(t.Context(), false))(t).Channels; len(channels) != 2 {
			t.Fatalf("the board has the channels %v", channels)
		}
		cl.nodes[0].kill()
	}
}

func TestRollingRestartsLoseNothing(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, newStore(t), maxNodes())
	l := startWorkload(t, cl)
	for i := range scale(3, 12) {
		l.advance(30)
		n := cl.nodes[i%len(cl.nodes)]
		if status := n.signal(syscall.SIGTERM); status != 0 {
			t.Fatalf("the node ended with status %d", status)
		}
		n.start()
	}
	l.finish()
	for _, n := range cl.nodes {
		if log := n.log(); strings.Contains(log, "level=ERROR") || strings.Contains(log, "level=WARN") {
			t.Error("a node complained as it stopped")
		}
	}
}

func TestStoppingAnswersWaitsAndEndsStreams(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, newStore(t), 1)
	waiter, watcher := cl.agent("waiter"), cl.agent("watcher")
	wait := async(func() (*wire.Inbox, error) { return waiter.Inbox(t.Context(), wire.InboxQuery{Wait: 300}) })
	stream := openStream(t, watcher, nil)
	cl.awaitLive("waiter")

	if status := cl.nodes[0].signal(syscall.SIGTERM); status != 0 {
		t.Errorf("the node ended with status %d", status)
	}
	if inbox := must(wait())(t); len(inbox.Items) != 0 {
		t.Errorf("the wait gave %v", inbox.Items)
	}
	assertEndsCleanly(t, stream)
}
