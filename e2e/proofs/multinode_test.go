//go:build unix

package proofs

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func post[T any](t *testing.T, c *client.Client, path string, body any) *T {
	t.Helper()
	return must(client.Do[T](t.Context(), c, client.Request{Method: http.MethodPost, Path: path, Body: body}))(t)
}

func say(t *testing.T, c *client.Client, channel, body string) *wire.Posted {
	t.Helper()
	return must(c.Post(t.Context(), channel, wire.Post{Body: body}))(t)
}

func assertProblem(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Errorf("got %v, want the refusal %s", err, code)
	}
}

func TestThreeNodesAreOneBoard(t *testing.T) {
	t.Parallel()
	needPostgres(t)
	// They start together on an empty database, and startCluster fails unless exactly one creates the board.
	cl := startCluster(t, newStore(t), 3, "--webhook-allow", "127.0.0.1")
	for _, tc := range []struct {
		name string
		run  func(*testing.T, *cluster)
	}{
		{"a stream and a wait hear another node, which knows who is watching", testListeners},
		{"a hand has one name and one cursor", testHands},
		{"a ticket works once, on any node", testTickets},
		{"a hold binds every node", testHolds},
		{"a revoked token ends everywhere", testRevocation},
		{"an MCP session moves between nodes", testMCP},
		{"a webhook is sent by one node", testWebhooks},
	} {
		t.Run(tc.name, func(t *testing.T) { tc.run(t, cl) })
	}
}

func testListeners(t *testing.T, cl *cluster) {
	waiter, watcher := cl.agent("waiter"), cl.agent("watcher")
	wait := async(func() (*wire.Inbox, error) {
		return cl.via(1, waiter).Inbox(t.Context(), wire.InboxQuery{Wait: 300})
	})
	cl.awaitLive("waiter")
	stream := openStream(t, cl.via(2, watcher), url.Values{"channels": {"general"}})

	posted := say(t, cl.via(0, cl.owner), "general", "@waiter your turn")
	if !slices.Equal(posted.Watching, []string{"watcher"}) || !posted.Addressed[0].Live {
		t.Errorf("watching is %v, and addressed %v", posted.Watching, posted.Addressed)
	}
	assertSeqs(t, "the wait", seqs(must(wait())(t).Items), []int64{posted.Message.Seq})
	awaitMessage(t, stream, posted.Message.Seq)
	eventually(t, "the ended wait to stop counting", func() bool { return !cl.live(2, "waiter") })
}

func testHands(t *testing.T, cl *cluster) {
	c := hand(cl.agent("roamer"), "one")
	first := must(cl.via(0, c).Whoami(t.Context(), false))(t)
	word := say(t, cl.via(1, cl.owner), "general", "@roamer:"+first.Hand.Name+" hello").Message.Seq

	var answers []func() (*wire.Whoami, error)
	for i := range 9 {
		answers = append(answers, async(func() (*wire.Whoami, error) {
			return cl.via(i, c).Whoami(t.Context(), false)
		}))
	}
	var told []int64
	for _, answer := range answers {
		me := must(answer())(t)
		if told = append(told, seqs(me.Since.Addressed)...); me.Hand != first.Hand || me.Map != nil || me.Waiting != 1 {
			t.Errorf("a node took the hand for %v, with the map %v and %d waiting", me.Hand, me.Map, me.Waiting)
		}
	}
	assertSeqs(t, "told", told, []int64{word})
}

func testTickets(t *testing.T, cl *cluster) {
	ticket := post[wire.Ticket](t, cl.via(0, cl.agent("ticketed")), "/v1/stream/tickets", nil).Ticket
	var tries []func() (io.ReadCloser, error)
	for i := range 6 {
		tries = append(tries, async(func() (io.ReadCloser, error) {
			return cl.via(1+i%2, cl.client("")).Open(t.Context(), client.Request{
				Method: http.MethodGet, Path: "/v1/stream", Query: url.Values{"ticket": {ticket}},
			})
		}))
	}
	opened := 0
	for _, try := range tries {
		if body, err := try(); err != nil {
			assertProblem(t, err, fault.Unauthorized)
		} else {
			opened++
			check(t, body.Close())
		}
	}
	if opened != 1 {
		t.Errorf("one ticket opened %d streams", opened)
	}
}

func testHolds(t *testing.T, cl *cluster) {
	first, second := cl.agent("first"), cl.agent("second")
	must(cl.via(0, first).SetStatus(t.Context(), wire.SetStatus{Holds: strs("path:src/")}))(t)
	_, err := cl.via(1, second).SetStatus(t.Context(), wire.SetStatus{Holds: strs("path:src/main.go")})
	assertProblem(t, err, fault.Held)
	must(cl.via(2, first).CloseHand(t.Context()))(t)
	steps := must(cl.via(0, second).Whoami(t.Context(), false))(t).Since.Steps
	if !slices.ContainsFunc(steps, func(s wire.Step) bool { return s.Kind == wire.StepFreed }) {
		t.Errorf("the hand that was refused is told %v", steps)
	}
}

func testRevocation(t *testing.T, cl *cluster) {
	cl.agent("leaver")
	issued := must(cl.owner.IssueToken(t.Context(), "leaver", wire.NewToken{}))(t)
	c := cl.client(issued.Token)
	for i := range cl.nodes {
		must(cl.via(i, c).Whoami(t.Context(), false))(t)
	}
	wait := async(func() (*wire.Inbox, error) { return cl.via(1, c).Inbox(t.Context(), wire.InboxQuery{Wait: 300}) })
	cl.awaitLive("leaver")
	stream := openStream(t, cl.via(2, c), nil)

	must(cl.via(0, cl.owner).RevokeToken(t.Context(), issued.ID))(t)
	for i := range cl.nodes {
		_, err := cl.via(i+1, c).Whoami(t.Context(), false)
		assertProblem(t, err, fault.Unauthorized)
	}
	_, err := wait()
	assertProblem(t, err, fault.Unauthorized)
	assertEndsCleanly(t, stream)
}

// roundRobin sends each request of one caller to the next node.
type roundRobin struct {
	cluster *cluster
	caller  *client.Client
	mu      sync.Mutex
	next    int
}

func (b *roundRobin) RoundTrip(r *http.Request) (*http.Response, error) {
	b.mu.Lock()
	b.next++
	to := b.cluster.via(b.next, b.caller)
	b.mu.Unlock()
	r = r.Clone(r.Context())
	to.SetHeaders(r.Header)
	return to.HTTP.Transport.RoundTrip(r)
}

func testMCP(t *testing.T, cl *cluster) {
	agent := cl.agent("speaker")
	transport := &sdk.StreamableClientTransport{
		Endpoint: agent.URL + "/mcp", HTTPClient: &http.Client{Transport: &roundRobin{cluster: cl, caller: agent}},
	}
	session := must(sdk.NewClient(&sdk.Implementation{Name: "proof"}, nil).Connect(t.Context(), transport, nil))(t)
	call := func(tool string, args object) string {
		result := must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args}))(t)
		text := result.Content[0].(*sdk.TextContent).Text
		if result.IsError {
			t.Fatalf("%s: %s", tool, text)
		}
		return text
	}
	// A node that took the session for another hand would refuse the key.
	for range cl.nodes {
		call("set_status", object{"holds": strs("the-wheel")})
	}
	say(t, cl.owner, "general", "@speaker starboard")
	if told := call("whoami", nil) + call("whoami", nil) + call("whoami", nil); strings.Count(told, "starboard") != 1 {
		t.Errorf("the word was not told just once: %s", told)
	}

	// A wait on one node is cancelled through another, while its own connection stays open.
	send := func(node int, message string) (*json.RawMessage, error) {
		return client.Do[json.RawMessage](t.Context(), cl.via(node, hand(agent, "waits")), client.Request{
			Method: http.MethodPost, Path: "/mcp", Body: json.RawMessage(message),
		})
	}
	must(hand(agent, "waits").Inbox(t.Context(), wire.InboxQuery{Ack: true}))(t)
	wait := async(func() (*json.RawMessage, error) {
		return send(0,
			`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"inbox","arguments":{"wait":50}}}`)
	})
	cl.awaitLive("speaker")
	// Its answer has no body.
	_, _ = send(1, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
	if answer := string(*must(wait())(t)); !strings.Contains(answer, `"isError":true`) {
		t.Errorf("the wait ran its course: %s", answer)
	}

	check(t, session.Close())
	must(cl.owner.SetStatus(t.Context(), wire.SetStatus{Holds: strs("the-wheel")}))(t)
}

// receiver counts how often each message is delivered to it.
type receiver struct {
	*httptest.Server
	mu  sync.Mutex
	got []int64
}

func subscribe(t *testing.T, cl *cluster) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		var payload wire.WebhookPayload
		if json.NewDecoder(req.Body).Decode(&payload) == nil {
			time.Sleep(10 * time.Millisecond) // Time for another node to try the same one.
			r.mu.Lock()
			defer r.mu.Unlock()
			r.got = append(r.got, payload.Data.Message.Seq)
		}
	}))
	t.Cleanup(r.Close)
	post[wire.Subscribed](t, cl.owner, "/v1/webhooks",
		wire.NewWebhook{URL: r.URL, Events: strs(wire.EventMessageCreated)})
	return r
}

func (r *receiver) seqs() []int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(slices.Values(r.got))
}

func testWebhooks(t *testing.T, cl *cluster) {
	r := subscribe(t, cl)
	var want []int64
	for i := range 30 {
		want = append(want, say(t, cl.via(i, cl.owner), "general", fmt.Sprint("event ", i)).Message.Seq)
	}
	eventually(t, "the deliveries", func() bool { return slices.Contains(r.seqs(), want[len(want)-1]) })
	assertSeqs(t, "delivered", r.seqs(), want)
}

func TestADeadNodesPresenceClearsWhileALiveOnesStays(t *testing.T) {
	t.Parallel()
	needPostgres(t)
	cl := startCluster(t, newStore(t), 3)
	openStream(t, cl.via(1, cl.agent("stays")), nil)
	openStream(t, cl.via(2, cl.agent("goes")), nil)
	watcher := openStream(t, cl.via(0, cl.owner), nil)
	if !cl.live(0, "goes") {
		t.Fatal("an open stream is not live to another node")
	}

	cl.nodes[2].kill()
	died := time.Now()
	for {
		// The age is taken before asking, so a slow machine cannot fail this.
		age := time.Since(died)
		if !cl.live(0, "goes") {
			t.Logf("it cleared after %.0f s", age.Seconds())
			break
		}
		if age > 30*time.Second {
			t.Fatal("a dead node's listener is still live after 30 seconds")
		}
		time.Sleep(500 * time.Millisecond)
	}
	eventually(t, "the other listener to be live still", func() bool { return cl.live(0, "stays") })
	for event := range client.Events(watcher) {
		data, _ := event.Decode()
		if event.Name == wire.EventPresence && data.Actor.Handle == "goes" && !data.Actor.Live {
			return
		}
	}
	t.Error("no presence event said that it had gone")
}
