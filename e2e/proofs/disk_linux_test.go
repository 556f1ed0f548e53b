package proofs

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"aboard/internal/client"
	"aboard/internal/db/transfer"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// limitFileSize makes every write past this size fail, as on a disk that is full.
func (n *node) limitFileSize(size uint64) {
	check(n.t, unix.Prlimit(n.server.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
}

func TestAFullDiskRefusesWritesAndHarmsNothing(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, store{dir: t.TempDir()}, 1)
	agent, n := cl.agent("scribe"), cl.nodes[0]
	var want []int64
	write := func() error {
		key := fmt.Sprint(len(want))
		posted, err := agent.PostOnce(t.Context(), "log", wire.Post{Body: key + strings.Repeat(" entry", 600)}, key)
		if err == nil {
			want = append(want, posted.Message.Seq)
		}
		return err
	}
	holdsAll := func() {
		t.Helper()
		quiet := *agent
		quiet.SinceOff = true
		var got []int64
		for _, m := range transcript(t, &quiet, "log") {
			got = append(got, m.Seq)
		}
		assertSeqs(t, "stored", got, want)
	}
	check(t, write())

	for _, size := range []uint64{2 << 20, 3 << 20} {
		n.limitFileSize(size)
		err := write()
		for err == nil && len(want) < 2000 {
			err = write()
		}
		if !fault.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), "disk is full") {
			t.Fatalf("after %d posts: %v", len(want), err)
		}
		holdsAll()

		if size == 2<<20 {
			n.limitFileSize(unix.RLIM_INFINITY)
		} else {
			n.signal(syscall.SIGKILL)
			n.start()
		}
		check(t, write())
		holdsAll()
	}
	check(t, transfer.Verify(t.Context(), cl.store.dir))
}

func TestReadsGoOnWhileTheDiskIsFullAndAWordIsUncollected(t *testing.T) {
	t.Parallel()
	cl := startCluster(t, store{dir: t.TempDir()}, 1)
	agent := cl.agent("scribe")
	must(agent.Inbox(t.Context(), wire.InboxQuery{Ack: true}))(t)
	postGeneral(t, agent, "@"+must(cl.owner.Whoami(t.Context(), false))(t).Actor.Handle+" collected")
	must(cl.owner.Whoami(t.Context(), false))(t)
	other := cl.agent("other")
	postGeneral(t, other, "@everyone uncollected")
	cl.nodes[0].limitFileSize(1)

	for _, c := range []struct {
		caller  client.Client
		hand    string
		waiting int
	}{{*agent, agent.Hand, 1}, {*agent, "new", 1}, {*cl.owner, "", 2}} {
		c.caller.SinceOff, c.caller.Hand = true, c.hand
		inbox := must(c.caller.Inbox(t.Context(), wire.InboxQuery{}))(t)
		if inbox.Waiting != c.waiting || len(inbox.Items) != c.waiting {
			t.Errorf("hand %q has %+v", c.hand, inbox)
		}
		must(c.caller.Channels(t.Context(), false))(t)
		must(c.caller.Read(t.Context(), "general", client.Position{}))(t)
		if _, err := c.caller.Inbox(t.Context(), wire.InboxQuery{Ack: true}); !fault.Is(err, fault.Unavailable) {
			t.Errorf("an ack that cannot be saved gives %v", err)
		}
	}
	for _, path := range []string{"/c/general", "/needs"} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://balancer.test"+path, nil))(t)
		request.Header.Set("Cookie", "aboard_session="+cl.owner.Credential)
		page, err := cl.RoundTrip(request)
		check(t, err)
		text := must(io.ReadAll(page.Body))(t)
		if page.StatusCode != http.StatusOK || !strings.Contains(string(text), "uncollected") {
			t.Errorf("%s answers %d", path, page.StatusCode)
		}
		check(t, page.Body.Close())
	}
}
