//go:build unix

package proofs

import (
	"net"
	"net/http"
	"sync"
	"syscall"
	"testing"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func probe(t *testing.T, c *client.Client, path string) error {
	_, err := client.Do[wire.OK](t.Context(), c, client.Request{Method: http.MethodGet, Path: path})
	return err
}

func (cl *cluster) awaitReady() {
	cl.t.Helper()
	for i := range cl.nodes {
		eventually(cl.t, "a node to be ready", func() bool {
			return probe(cl.t, cl.via(i, cl.owner), "/readyz") == nil
		})
	}
}

func (cl *cluster) assertUnavailable(i int) {
	cl.t.Helper()
	for _, path := range []string{"/readyz", "/v1/whoami", "/v1/stream"} {
		if err := probe(cl.t, cl.via(i, cl.owner), path); !fault.Is(err, fault.Unavailable) {
			cl.t.Errorf("without its database a node answers %s with %v", path, err)
		}
	}
	check(cl.t, probe(cl.t, cl.via(i, cl.owner), "/healthz"))
}

func TestStreamsMissNothingWhenANodeDiesAndPostgresRestarts(t *testing.T) {
	t.Parallel()
	pg := startPostgres(t)
	cl := startCluster(t, pg.store(), 3)
	l, random := startWorkload(t, cl), newRand(3)
	for round := range scale(2, 20) {
		victim := random.IntN(3)
		l.advance(20 + random.IntN(scale(40, 300)))
		cl.nodes[victim].kill()
		l.advance(20 + random.IntN(scale(40, 300)))

		pg.stop([]syscall.Signal{syscall.SIGQUIT, syscall.SIGINT}[round%2])
		cl.assertUnavailable(victim + 1)
		cl.assertUnavailable(victim + 2)
		pg.start()
		l.advance(20)
		cl.nodes[victim].start()
	}
	cl.awaitReady()
	l.finish()
	if l.unavailable.Load() == 0 {
		t.Error("no request met the outage")
	}
}

func TestAStreamStaysOpenThroughAnOutageAndStillHearsOtherNodes(t *testing.T) {
	t.Parallel()
	pg := startPostgres(t)
	cl := startCluster(t, pg.store(), 2)
	stream := openStream(t, cl.via(0, cl.agent("watcher")), nil)

	pg.stop(syscall.SIGQUIT)
	cl.assertUnavailable(0)
	pg.start()
	cl.awaitReady()
	awaitMessage(t, stream,
		must(cl.via(1, cl.owner).Post(t.Context(), "general", wire.Post{Body: "back"}))(t).Message.Seq)
}

// pausableProxy forwards connections to PostgreSQL. While it is locked it forwards nothing and closes nothing, like a
// network partition.
type pausableProxy struct{ sync.RWMutex }

func (c *pausableProxy) listen(t *testing.T, pg *postgresServer) store {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	forward := func(to, from net.Conn) {
		defer to.Close()
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			c.RLock()
			_, _ = to.Write(buffer[:n]) // The other direction's read fails too.
			c.RUnlock()
			if err != nil {
				return
			}
		}
	}
	go func() {
		for {
			downstream, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := new(net.Dialer).DialContext(t.Context(), "unix", pg.dir+"/.s.PGSQL.5432")
			if err != nil {
				_ = downstream.Close()
				continue
			}
			go forward(downstream, upstream)
			go forward(upstream, downstream)
		}
	}()
	return store{url: "postgres://postgres@" + listener.Addr().String() + "/postgres?sslmode=disable"}
}

func TestADatabaseThatFallsSilentGives503AndNoEndlessWait(t *testing.T) {
	t.Parallel()
	var proxy pausableProxy
	cl := startCluster(t, proxy.listen(t, startPostgres(t)), 1)
	l := startWorkload(t, cl)
	l.advance(20)

	proxy.Lock()
	resume := sync.OnceFunc(proxy.Unlock)
	defer resume()
	eventually(t, "the posts in flight to be refused", func() bool { return l.unavailable.Load() >= writers })
	cl.assertUnavailable(0)
	resume()

	l.advance(20)
	l.finish()
}
