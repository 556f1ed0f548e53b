//go:build linux

package proofs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

// startLimited starts one node under a limit, which is given as the arguments of the shell's ulimit.
func startLimited(t *testing.T, limit string) *cluster {
	s := newStore(t)
	n := newNode(t, s)
	script := fmt.Sprintf("#!/bin/sh\nulimit %s && exec '%s' \"$@\"\n", limit, n.config.Program)
	n.config.Program = filepath.Join(t.TempDir(), "limited")
	check(t, os.WriteFile(n.config.Program, []byte(script), 0o700))
	n.config.Env = append(n.config.Env, "GOMAXPROCS=2")
	n.start()
	cl := &cluster{t: t, store: s, nodes: []*node{n}, key: n.server.Key, random: newRand(0)}
	t.Cleanup(cl.transport.CloseIdleConnections)
	cl.owner = cl.client(must(cl.client("").Verify(t.Context(), n.server.Code))(t).Session)
	return cl
}

var signInCode = regexp.MustCompile(`(?s).*#code=(\w+)`)

// invite brings a person on board by the link that the node prints, and returns their session.
func (cl *cluster) invite(email string) string {
	t, console := cl.t, &cl.nodes[0].server.Stdout
	last := console.Find(signInCode)
	must(client.Do[wire.OneActor](t.Context(), cl.owner,
		client.Request{Method: http.MethodPost, Path: "/v1/invites", Body: wire.Invite{Email: email}}))(t)
	eventually(t, "the link", func() bool { return console.Find(signInCode) != last })
	return must(cl.client("").Verify(t.Context(), console.Find(signInCode)))(t).Session
}

// residentMB reads a line of the process's status: VmRSS is its resident memory, and VmHWM the peak of that.
func (n *node) residentMB(line string) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", n.server.Pid())))(n.t)
	return must(strconv.Atoi(string(regexp.MustCompile(line + `:\s+(\d+)`).FindSubmatch(status)[1])))(n.t) >> 10
}

// send opens a connection and writes a text to it. Nothing reads the answer.
func (n *node) send(t *testing.T, text string) net.Conn {
	conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", n.server.Addr))(t)
	t.Cleanup(func() { _ = conn.Close() })
	must(io.WriteString(conn, text))(t)
	return conn
}

// fillLargestPages saves 200 each of the largest notes, versions and messages. It returns the versions' memory.
func fillLargestPages(t *testing.T, c *client.Client, boardID string) (pageID string) {
	post := wire.Post{Body: "@everyone fig " + strings.Repeat("🙂", 3980), Metadata: largePost.Metadata}
	note := map[string]string{"content": strings.Repeat("x", 64<<10)}
	for i := range 200 {
		page := wire.Remember{Title: "Plan", Text: fmt.Sprint(i, strings.Repeat("x", 8180))}
		pageID = must(c.Remember(t.Context(), page))(t).Memory.ID
		must(c.Post(t.Context(), "all-hands", post))(t)
	}
	for range 200 {
		must(client.Do[wire.Entry](t.Context(), c,
			client.Request{Method: http.MethodPost, Path: "/api/v1/boards/" + boardID + "/memory", Body: note}))(t)
	}
	return pageID
}

func TestClientsThatDoNotReadTheLargestPagesCostBoundedMemory(t *testing.T) {
	const clients, allowedMB = 60, 100
	cl := startLimited(t, "-d 700000")
	n, bystander := cl.nodes[0], cl.agent("bystander")
	var agents []string
	for i := range clients {
		agents = append(agents, cl.agent(fmt.Sprint("reader-", i)).Credential)
	}
	boardID := must(client.Do[wire.Whoami](t.Context(), bystander,
		client.Request{Method: http.MethodGet, Path: "/v1/whoami"}))(t).Board.ID
	pageID := fillLargestPages(t, cl.owner, boardID)

	file := must(cl.owner.Upload(t.Context(), wire.NewFile{Name: "a.log"}, largestFile()))(t).File.ID
	must(cl.owner.Post(t.Context(), "shop", wire.Post{Files: strs(file)}))(t)

	var people []string
	for i := range 6 {
		people = append(people, cl.invite(fmt.Sprintf("person%d@example.test", i)))
	}

	const read = `{"jsonrpc":"2.0","id":1,"method":"tools/call",` +
		`"params":{"name":"read","arguments":{"channel":"all-hands","limit":200}}}`
	one, owner := agents[:1], []string{cl.owner.Credential}
	for _, c := range []struct {
		name, route, body string
		credentials       []string
	}{
		{"entries", "GET /api/v1/boards/" + boardID + "/memory", "", agents},
		{"entries for one actor", "GET /api/v1/boards/" + boardID + "/memory", "", one},
		{"entry stream", "GET /api/v1/boards/" + boardID + "/memory/stream?since=2020-01-01T00:00:00Z", "", agents},
		{"memories", "GET /v1/memory?limit=200", "", agents},
		{"versions", "GET /v1/memory/" + pageID + "/versions", "", agents},
		{"channel", "GET /v1/channels/all-hands/messages?limit=200&after=0", "", agents},
		{"channel for one actor", "GET /v1/channels/all-hands/messages?limit=200&after=0", "", one},
		{"default page", "GET /v1/channels/all-hands/messages?after=0", "", agents},
		{"inbox", "POST /v1/inbox", `{"limit":200,"wait":60}`, agents},
		{"search", "GET /v1/search?q=fig&limit=200", "", agents},
		{"stream", "GET /v1/stream?after=0", "", agents},
		{"file", "GET /v1/files/" + file, "", agents},
		{"export", "GET /v1/export", "", owner},
		{"mcp", "POST /mcp", read, agents},
		{"window", "GET /c/all-hands?at=400", "", people},
		{"window rows", "GET /part/messages/all-hands?limit=200", "", people},
	} {
		t.Run(c.name, func(t *testing.T) {
			n.kill() // A new process has no spare memory from the case before.
			n.start()
			before := n.residentMB("VmRSS")
			var begun atomic.Int64
			for i := range clients {
				conn := n.send(t, fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
					"Cookie: aboard_session=%[2]s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
					c.route, c.credentials[i%len(c.credentials)], len(c.body), c.body))
				go func() {
					status := make([]byte, len("HTTP/1.1 200"))
					if _, err := io.ReadFull(conn, status); err == nil && strings.HasSuffix(string(status), "200") {
						begun.Add(1)
					}
				}()
			}
			eventually(t, "an answer to begin", func() bool { return begun.Load() > 0 })
			time.Sleep(time.Duration(scale(500, 6000)) * time.Millisecond)
			say(t, bystander, "general", "still here")
			must(client.Do[wire.Page](t.Context(), bystander,
				client.Request{Method: http.MethodGet, Path: "/v1/channels/general/messages"}))(t)
			grown := n.residentMB("VmHWM") - before
			t.Logf("%d answers began, and resident memory grew by %d MB", begun.Load(), grown)
			if grown > allowedMB {
				t.Errorf("that is over %d MB", allowedMB)
			}
		})
	}
	t.Run("clients that read", func(t *testing.T) { assertPagesArriveWhole(t, bystander, boardID) })
}

func largestFile() *io.SectionReader {
	text := strings.NewReader(strings.Repeat("a line.\n", wire.MaxFileBytes/8))
	return io.NewSectionReader(text, 0, text.Size())
}

func TestUploadsCostLessMemoryThanTheirSize(t *testing.T) {
	const uploads, allowedMB = 12, 60
	cl := startLimited(t, "-d 700000")
	agent, data, before := cl.agent("scout"), largestFile(), cl.nodes[0].residentMB("VmRSS")
	var group errgroup.Group
	for range uploads {
		group.Go(func() error {
			_, err := agent.Upload(t.Context(), wire.NewFile{Name: "a.log"}, data)
			return err
		})
	}
	check(t, group.Wait())
	grown := cl.nodes[0].residentMB("VmHWM") - before
	t.Logf("resident memory grew by %d MB", grown)
	if grown > allowedMB {
		t.Errorf("that is over %d MB", allowedMB)
	}
}

// assertPagesArriveWhole asks for more of the largest pages at once than there is memory for.
func assertPagesArriveWhole(t *testing.T, reader *client.Client, boardID string) {
	paths := []string{"/api/v1/boards/" + boardID + "/memory", "/v1/memory", "/v1/channels/all-hands/messages"}
	var group errgroup.Group
	for _, path := range slices.Repeat(paths, 4) {
		group.Go(func() error {
			page, err := client.Do[struct{ Items, Memories, Messages []json.RawMessage }](t.Context(), reader,
				client.Request{Method: http.MethodGet, Path: path, Query: map[string][]string{"limit": {"200"}}})
			if err == nil && cmp.Or(len(page.Items), len(page.Memories), len(page.Messages)) != 200 {
				err = fmt.Errorf("%s is not whole", path)
			}
			return err
		})
	}
	check(t, group.Wait())
}

func TestAnonymousConnectionsCannotUseUpTheOpenFiles(t *testing.T) {
	cl := startLimited(t, "-n 256")
	n, agent := cl.nodes[0], cl.agent("agent")
	stream := openStream(t, agent, nil)
	for range 300 {
		n.send(t, "")
	}
	var group errgroup.Group
	for range 20 { // Each needs a new connection, and together they need every one of the database's.
		group.Go(func() error {
			_, err := agent.Actors(t.Context())
			return err
		})
	}
	check(t, group.Wait())
	posted := must(agent.Post(t.Context(), "general", wire.Post{Body: "still here"}))(t)
	awaitMessage(t, stream, posted.Message.Seq)
	if strings.Contains(n.log(), "too many open files") {
		t.Error("the server ran out of files")
	}
}

func TestStreamsAndWaitsAreRefusedBeforeTheOpenFilesRunOut(t *testing.T) {
	cl := startLimited(t, "-n 256")
	agents := []*client.Client{cl.agent("one"), cl.agent("two"), cl.agent("three")}
	refused := func(err error) bool {
		problem, ok := errors.AsType[*fault.Problem](err)
		return ok && problem.Code == fault.Unavailable && strings.Contains(problem.Detail, "open-file limit")
	}
	var streams []io.Closer
	for i := range 180 {
		body, err := agents[i%3].Open(t.Context(), client.Request{Method: http.MethodGet, Path: "/v1/stream"})
		if !refused(err) {
			check(t, err)
			t.Cleanup(func() { _ = body.Close() })
			streams = append(streams, body)
		}
	}
	if len(streams) != 120 {
		t.Fatalf("%d streams were opened", len(streams))
	}
	if _, err := agents[0].Inbox(t.Context(), wire.InboxQuery{Wait: 1}); !refused(err) {
		t.Errorf("a wait got %v", err)
	}
	say(t, agents[0], "general", "other calls work")

	check(t, streams[0].Close())
	eventually(t, "room for a wait", func() bool {
		_, err := agents[0].Inbox(t.Context(), wire.InboxQuery{Wait: 0.01})
		return err == nil
	})
}
