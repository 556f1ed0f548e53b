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

// fleet is the nodes of one board. As an http.RoundTripper it is a plain load
// balancer: each request goes to any node that is up.
type fleet struct {
	t     *testing.T
	store store
	nodes []*node
	key   string
	owner *client.Client

	transport http.Transport
	mu        sync.Mutex
	dice      *rand.Rand
}

// everyNode is how many nodes the store under test can carry.
func everyNode() int {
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

// serve starts nodes on a store, all at once. If they make its first board, it signs the owner in.
func serve(t *testing.T, s store, size int, flags ...string) *fleet {
	t.Helper()
	f := &fleet{t: t, store: s, dice: dice(0), transport: http.Transport{MaxIdleConnsPerHost: 64}}
	t.Cleanup(f.transport.CloseIdleConnections)
	for i := range size {
		f.nodes = append(f.nodes, newNode(t, s, flags...))
		f.nodes[i].launch()
	}
	for _, n := range f.nodes {
		n.await()
	}
	for _, n := range f.nodes {
		if n.server.Key == "" {
			continue
		}
		if f.key != "" {
			t.Fatal("two nodes each made a first board")
		}
		f.key = n.server.Key
		f.owner = f.client(must(f.client("").Verify(t.Context(), n.server.Code))(t).Session)
	}
	return f
}

func (f *fleet) RoundTrip(r *http.Request) (*http.Response, error) {
	up := slices.DeleteFunc(slices.Clone(f.nodes), func(n *node) bool { return n.address.Load() == nil })
	if len(up) == 0 {
		up = f.nodes
	}
	f.mu.Lock()
	n := up[f.dice.IntN(len(up))]
	f.mu.Unlock()
	return pinned{f, n}.RoundTrip(r)
}

// pinned sends every request to one node.
type pinned struct {
	fleet *fleet
	node  *node
}

func (p pinned) RoundTrip(r *http.Request) (*http.Response, error) {
	address := p.node.address.Load()
	if address == nil {
		return nil, &net.OpError{Op: "dial", Err: errors.New("the node is down")}
	}
	r = r.Clone(r.Context())
	r.URL.Host, r.Host = *address, *address
	return p.fleet.transport.RoundTrip(r)
}

// client makes each request once, through the balancer.
func (f *fleet) client(credential string) *client.Client {
	return &client.Client{URL: "http://balancer.test", Credential: credential, HTTP: &http.Client{Transport: f}}
}

// via returns a caller as it reaches just one node.
func (f *fleet) via(i int, c *client.Client) *client.Client {
	through := *c
	through.HTTP = &http.Client{Transport: pinned{f, f.nodes[i%len(f.nodes)]}}
	return &through
}

// agent joins, and handles its welcome.
func (f *fleet) agent(handle string) *client.Client {
	f.t.Helper()
	c := f.client(must(f.client(f.key).Join(f.t.Context(), wire.Join{Handle: handle}))(f.t).Token)
	must(c.Inbox(f.t.Context(), wire.InboxQuery{Ack: true}))(f.t)
	return c
}

func hand(c *client.Client, key string) *client.Client {
	sibling := *c
	sibling.Hand = key
	return &sibling
}

func (f *fleet) live(i int, handle string) bool {
	f.t.Helper()
	actors := must(f.via(i, f.owner).Actors(f.t.Context()))(f.t).Actors
	return slices.ContainsFunc(actors, func(a wire.Actor) bool { return a.Handle == handle && a.Live })
}

func (f *fleet) awaitLive(handle string) {
	f.t.Helper()
	eventually(f.t, handle+" to be live", func() bool { return f.live(0, handle) })
}

// transcript reads all of a channel.
func transcript(t *testing.T, c *client.Client, channel string) (all []wire.Message) {
	t.Helper()
	for after := "0"; ; {
		page := must(client.Do[wire.Page](t.Context(), c, client.Request{Method: http.MethodGet,
			Path: client.Path("channels", channel, "messages"), Query: map[string][]string{"after": {after}, "limit": {"200"}}}))(t)
		if all = append(all, page.Messages...); !page.More {
			return all
		}
		after = strconv.FormatInt(all[len(all)-1].Seq, 10)
	}
}
