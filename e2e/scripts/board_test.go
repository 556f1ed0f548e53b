package scripts

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"

	"aboard/e2e/binary"
	"aboard/internal/client"
	"aboard/internal/wire"
)

type boardKey struct{}

// board is a real server behind a proxy. The proxy keeps the address while the server is down, so that no other program
// can take it, and injects network faults.
type board struct {
	program, dir string
	url          string
	server       *binary.Server
	target       atomic.Pointer[url.URL]
	owner        *client.Client
	// dropResponses is how many answers to drop once the server has given them.
	dropResponses atomic.Int32
	hang          atomic.Bool
	polls         polls
	requests      requestLog
	// lastAsked is the seq of the latest request for approval that `asked` has given.
	lastAsked int64
}

// bootstrap starts the board for the first time, and sets $URL, $KEY, $DATA and the owner's $TOKEN_ada.
func (b *board) bootstrap(env *testscript.Env) error {
	proxy := httptest.NewServer(b)
	env.Defer(func() { proxy.CloseClientConnections(); proxy.Close() })
	b.url = proxy.URL
	if err := b.start(); err != nil {
		return err
	}
	b.owner = &client.Client{URL: b.url, RetryFor: timeout}
	signedIn, err := b.owner.Verify(context.Background(), b.server.Code)
	if err != nil {
		return err
	}
	b.owner.Credential = signedIn.Session
	env.Setenv("URL", b.url)
	env.Setenv("KEY", b.server.Key)
	env.Setenv("DATA", b.dataDir())
	env.Setenv("TOKEN_ada", signedIn.Session)
	return nil
}

func (b *board) dataDir() string { return filepath.Join(b.dir, "data") }

// start runs the server on a free port, and points the proxy at it.
func (b *board) start() (err error) {
	b.server, err = binary.Serve(context.Background(), binary.Config{
		Program: b.program,
		Flags:   []string{"--data", b.dataDir(), "--url", b.url, "--handle", "ada", "--rate-limit", "0"},
		Env:     []string{"HOME=" + b.dir},
	})
	if err != nil {
		return err
	}
	b.target.Store(&url.URL{Scheme: "http", Host: b.server.Addr})
	return nil
}

func (b *board) stop() {
	if b.target.Swap(nil) != nil {
		b.server.Stop(syscall.SIGTERM)
	}
}

func (b *board) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.requests.add(r)
	target := b.target.Load()
	switch {
	case b.hang.Load():
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
		return
	case target == nil:
		panic(http.ErrAbortHandler)
	}
	if r.URL.Path == client.Path("inbox") {
		body, _ := io.ReadAll(r.Body)
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		r = r.WithContext(ctx)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"wait"`)) {
			b.polls.add(r.Header.Get(wire.HeaderHand), cancel)
		}
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy.ModifyResponse = func(res *http.Response) error {
		if b.dropResponses.Load() == 0 {
			return nil
		}
		b.dropResponses.Add(-1)
		_, _ = io.Copy(io.Discard, res.Body)
		return errors.New("the answer is lost")
	}
	proxy.ServeHTTP(w, r)
}

// board stop|start|restart|hang|lose-answers injects a fault of the server or the network.
func boardCommand(ts *testscript.TestScript, _ bool, args []string) {
	b := ts.Value(boardKey{}).(*board)
	switch args[0] {
	case "stop":
		b.stop()
	case "start", "restart":
		b.stop()
		b.hang.Store(false)
		ts.Check(b.start())
	case "hang":
		b.hang.Store(true)
	case "lose-answers":
		b.dropResponses.Store(2)
	default:
		ts.Fatalf("the board cannot %s", args[0])
	}
}

// agent HANDLE boards an agent that has read its welcome, for `as` to speak as.
func agentCommand(ts *testscript.TestScript, _ bool, args []string) {
	b := ts.Value(boardKey{}).(*board)
	boarded, err := b.owner.BoardAgent(context.Background(), wire.NewAgent{Handle: args[0]})
	ts.Check(err)
	_, err = client.New(b.url, boarded.Token).Inbox(context.Background(), wire.InboxQuery{Ack: true})
	ts.Check(err)
	ts.Setenv("TOKEN_"+args[0], boarded.Token)
}

// words HANDLE COUNT has the owner send so many direct messages.
func wordsCommand(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	for i := range count {
		dm := wire.DM{To: args[0], Post: wire.Post{Body: "Word " + strconv.Itoa(i)}}
		_, err := ts.Value(boardKey{}).(*board).owner.DMOnce(context.Background(), dm, rand.Text())
		ts.Check(err)
	}
}

// as HANDLE ARGUMENT… runs aboard as the owner ada, or as an agent that `agent` boarded.
func asCommand(ts *testscript.TestScript, neg bool, args []string) {
	env := []string{"ABOARD_URL=" + ts.Getenv("URL"), "ABOARD_TOKEN=" + ts.Getenv("TOKEN_"+args[0]), "aboard"}
	if err := ts.Exec("env", append(env, args[1:]...)...); (err != nil) != neg {
		ts.Fatalf("unexpected outcome: %v", err)
	}
}
