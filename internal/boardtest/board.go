// Package boardtest runs a real server inside a test and talks to it over HTTP.
//
//	b := boardtest.Start(t)                  // its owner is b.Owner, @ada
//	scout := b.Agent("scout")                // joined, with its welcome handled
//	b.Owner.Post("general", "@scout hello")
//	scout.Hand("one").Since().Addressed      // the word
//	scout.Do("POST /v1/agents", boardtest.M{"handle": "x1"}).Refused(403, "person_required")
//
// The server's clock stands still until Advance moves it.
package boardtest

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/server"
	"aboard/internal/wire"
)

// T is the part of testing.TB that failures are reported to. A property test's T implements it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Board is one board, as reached through one node.
type Board struct {
	ID    string
	Key   string  // the boarding key that Join uses
	Owner *Caller // signed in, as @ada

	t    T
	node *node
}

// node is a server, and what stays the same when it restarts.
type node struct {
	config       server.Config
	server       *server.Server
	url          string
	client       *http.Client
	clock        *clock
	console, log *syncBuffer
}

var (
	keyPattern  = regexp.MustCompile(`abk_[A-Za-z0-9]+`)
	codePattern = regexp.MustCompile(`/signin(?:\?address)?#code=([\w-]+)`)
)

// Start runs a server with an empty store and no rate limit until the test
// ends. Options change its configuration first. A failed test shows its log.
func Start(t testing.TB, options ...func(*server.Config)) *Board {
	t.Helper()
	n := &node{clock: newClock(), console: &syncBuffer{}, log: &syncBuffer{}}
	n.config = server.Config{
		Data:     t.TempDir(),
		Database: dbtest.URL(t),
		Listen:   "127.0.0.1:0",
		Email:    "ada@example.test",
		Handle:   "ada",
		Now:      n.clock.now,
		Console:  n.console,
		Log:      slog.New(slog.NewTextHandler(n.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	for _, option := range options {
		option(&n.config)
	}
	t.Cleanup(func() {
		for line := range strings.Lines(n.log.String()) {
			if t.Failed() && !strings.Contains(line, "level=DEBUG") {
				t.Log(strings.TrimSpace(line))
			}
		}
	})
	b := &Board{t: t, node: n}
	b.run()
	b.Key = keyPattern.FindString(b.Console())
	b.Owner = b.Redeem(Code(b.Console()))
	b.ID = b.Owner.Whoami().Board.ID
	return b
}

func (b *Board) run() {
	b.t.Helper()
	b.node.client = &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 32},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	b.Resume()
	b.node.url = b.node.server.URL()
	b.node.config.Listen = strings.TrimPrefix(b.node.url, "http://")
	b.t.Cleanup(b.Stop)
}

// Stop shuts the server down, if it is running.
func (b *Board) Stop() {
	b.t.Helper()
	running := b.node.server
	if running == nil {
		return
	}
	b.node.server = nil
	b.node.client.CloseIdleConnections()
	if err := running.Close(); err != nil {
		b.t.Fatalf("stop the server: %v", err)
	}
	b.node.client.CloseIdleConnections()
}

// Resume starts a stopped server again, on the same address and store.
func (b *Board) Resume() {
	b.t.Helper()
	started, err := server.Start(context.Background(), b.node.config)
	if err != nil {
		b.t.Fatalf("start the server: %v", err)
	}
	b.node.server = started
}

// Restart stops the server and starts it again.
func (b *Board) Restart() {
	b.t.Helper()
	b.Stop()
	b.Resume()
}

// Node starts a second server on the same database and returns the board as
// reached through it. It skips the test on SQLite, which carries one node.
func (b *Board) Node(t testing.TB) *Board {
	t.Helper()
	if b.node.config.Database == "" {
		t.Skip("several nodes need PostgreSQL: set ABOARD_TEST_DATABASE")
	}
	n := *b.node
	n.config.Listen, n.config.Data = "127.0.0.1:0", t.TempDir()
	second := &Board{ID: b.ID, Key: b.Key, t: t, node: &n}
	second.run()
	second.Owner = b.Owner.Via(second)
	return second
}

// On returns the same board, reporting to a subtest or a property's run.
func (b *Board) On(t T) *Board {
	on := *b
	on.t = t
	on.Owner = b.Owner.Via(&on)
	return &on
}

// Another signs a stranger up on the same server and returns the board they own.
func (b *Board) Another(handle string) *Board {
	b.t.Helper()
	other := &Board{t: b.t, node: b.node}
	other.Owner = other.SignIn(handle+"@example.test", handle)
	other.ID = other.Owner.Whoami().Board.ID
	other.Key = As[wire.Minted](other.Owner.Do("POST /v1/boarding-key", M{})).Key
	return other
}

// Exec runs a statement on the board's database, as an operator might. Stop the server first.
func (b *Board) Exec(query string, args ...any) {
	b.t.Helper()
	ctx := context.Background()
	store, err := db.Open(ctx, db.Options{Dir: b.node.config.Data, URL: b.node.config.Database})
	if err != nil {
		b.t.Fatalf("open the database: %v", err)
	}
	err = store.Write(ctx, b.ID, func(tx *db.Tx) error {
		tx.Exec(query, args...)
		return nil
	})
	if err := errors.Join(err, store.Close()); err != nil {
		b.t.Fatalf("%v", err)
	}
}

// URL is the server's address.
func (b *Board) URL() string { return b.node.url }

// Config is what the server runs with.
func (b *Board) Config() server.Config { return b.node.config }

// Console is all that the server has printed for its operator.
func (b *Board) Console() string { return b.node.console.String() }

// Log is all that the server has logged, at every level.
func (b *Board) Log() string { return b.node.log.String() }

// Commits counts the transactions that this node has committed since it started.
func (b *Board) Commits() uint64 { return b.node.server.Stats().Commits }

// Now reads the server's clock.
func (b *Board) Now() time.Time { return b.node.clock.now() }

// Advance moves the clock of every node forward.
func (b *Board) Advance(d time.Duration) { b.node.clock.advance(d) }

// Code finds the code of the last sign-in link in a text, or "".
func Code(text string) string {
	links := codePattern.FindAllStringSubmatch(text, -1)
	if links == nil {
		return ""
	}
	return links[len(links)-1][1]
}
