//go:build unix

package proofs

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"

	"aboard/internal/client"
	"aboard/internal/db/dbtest"
	"aboard/internal/wire"
)

// cluster is the nodes of one board. As an http.RoundTripper it is a plain load
// balancer: each request goes to any node that is up.
type cluster struct {
	t     *testing.T
	store store
	nodes []*node
	key   string
	owner *client.Client

	transport http.Transport
	mu        sync.Mutex
	random    *rand.Rand
}

// maxNodes is how many nodes to run: SQLite supports only one.
func maxNodes() int {
	if dbtest.Shared() {
		return 3
	}
	return 1
}

func needPostgres(t *testing.T) {
	if !dbtest.Shared() {
		t.Skip("this needs PostgreSQL: set ABOARD_TEST_DATABASE")
	}
}

// startCluster starts nodes on a store, all at once. If they create its first board, it signs the owner in.
func startCluster(t *testing.T, s store, size int, flags ...string) *cluster {
	t.Helper()
	cl := &cluster{t: t, store: s, random: newRand(0), transport: http.Transport{MaxIdleConnsPerHost: 64}}
	t.Cleanup(cl.transport.CloseIdleConnections)
	for i := range size {
		cl.nodes = append(cl.nodes, newNode(t, s, flags...))
		cl.nodes[i].launch()
	}
	for _, n := range cl.nodes {
		n.await()
	}
	for _, n := range cl.nodes {
		if n.server.Key == "" {
			continue
		}
		if cl.key != "" {
			t.Fatal("two nodes each made a first board")
		}
		cl.key = n.server.Key
		cl.owner = cl.client(must(cl.client("").Verify(t.Context(), n.server.Code))(t).Session)
	}
	return cl
}

func (cl *cluster) RoundTrip(r *http.Request) (*http.Response, error) {
	up := slices.DeleteFunc(slices.Clone(cl.nodes), func(n *node) bool { return n.address.Load() == nil })
	if len(up) == 0 {
		up = cl.nodes
	}
	cl.mu.Lock()
	n := up[cl.random.IntN(len(up))]
	cl.mu.Unlock()
	return nodeTransport{cl, n}.RoundTrip(r)
}

// nodeTransport sends every request to one node.
type nodeTransport struct {
	cluster *cluster
	node    *node
}

func (p nodeTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	address := p.node.address.Load()
	if address == nil {
		return nil, &net.OpError{Op: "dial", Err: errors.New("the node is down")}
	}
	r = r.Clone(r.Context())
	r.URL.Host, r.Host = *address, *address
	return p.cluster.transport.RoundTrip(r)
}

// client returns a client that goes through the balancer and never retries.
func (cl *cluster) client(credential string) *client.Client {
	return &client.Client{URL: "http://balancer.test", Credential: credential, HTTP: &http.Client{Transport: cl}}
}

// via returns a copy of a client that talks only to node i.
func (cl *cluster) via(i int, c *client.Client) *client.Client {
	through := *c
	through.HTTP = &http.Client{Transport: nodeTransport{cl, cl.nodes[i%len(cl.nodes)]}}
	return &through
}

// agent joins as a new agent, and acknowledges the welcome message.
func (cl *cluster) agent(handle string) *client.Client {
	cl.t.Helper()
	c := cl.client(must(cl.client(cl.key).Join(cl.t.Context(), wire.Join{Handle: handle}))(cl.t).Token)
	must(c.Inbox(cl.t.Context(), wire.InboxQuery{Ack: true}))(cl.t)
	return c
}

func hand(c *client.Client, key string) *client.Client {
	sibling := *c
	sibling.Hand = key
	return &sibling
}

func (cl *cluster) live(i int, handle string) bool {
	cl.t.Helper()
	actors := must(cl.via(i, cl.owner).Actors(cl.t.Context()))(cl.t).Actors
	return slices.ContainsFunc(actors, func(a wire.Actor) bool { return a.Handle == handle && a.Live })
}

func (cl *cluster) awaitLive(handle string) {
	cl.t.Helper()
	eventually(cl.t, handle+" to be live", func() bool { return cl.live(0, handle) })
}

// transcript reads all of a channel.
func transcript(t *testing.T, c *client.Client, channel string) (all []wire.Message) {
	t.Helper()
	for after := "0"; ; {
		page := must(client.Do[wire.Page](t.Context(), c, client.Request{
			Method: http.MethodGet,
			Path:   client.Path("channels", channel, "messages"),
			Query:  map[string][]string{"after": {after}, "limit": {"200"}},
		}))(t)
		if all = append(all, page.Messages...); !page.More {
			return all
		}
		after = strconv.FormatInt(all[len(all)-1].Seq, 10)
	}
}
