package client

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &Client{URL: server.URL, Credential: "token", RetryFor: time.Minute}
}

func TestALostAnswerIsAskedForAgainOnlyWhereThatIsSafe(t *testing.T) {
	keys := make(chan string, 10)
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get(wire.HeaderIdempotency)
		if len(keys) < 3 {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, "{}")
	})
	if _, err := c.Post(t.Context(), "general", wire.Post{Body: "x"}); err != nil {
		t.Fatal(err)
	}
	first, second, third := <-keys, <-keys, <-keys
	if first == "" || first != second || first != third {
		t.Errorf("the tries had the keys %q, %q and %q", first, second, third)
	}
	if _, err := c.Join(t.Context(), wire.Join{Handle: "bot"}); err == nil || len(keys) != 1 {
		t.Errorf("a join was tried %d times: %v", len(keys), err)
	}
}

func TestA503IsTriedAgainOnlyWhereThatIsSafe(t *testing.T) {
	var calls atomic.Int32
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			fmt.Fprint(w, `{"code":"unavailable"}`)
			return
		}
		fmt.Fprint(w, "{}")
	})
	for _, try := range []struct {
		request Request
		want    int32
	}{
		{Request{Method: http.MethodPost, Path: Path("join")}, 1},
		{Request{Method: http.MethodDelete, Path: Path("messages", "7")}, 1},
		{Request{Method: http.MethodPost, Path: Path("dm"), Key: "once"}, 2},
		{Request{Method: http.MethodGet, Path: Path("whoami")}, 2},
	} {
		calls.Store(0)
		_, err := Do[wire.OK](t.Context(), c, try.request)
		if calls.Load() != try.want || fault.Is(err, fault.Unavailable) != (try.want == 1) {
			t.Errorf("%+v was tried %d times: %v", try.request, calls.Load(), err)
		}
	}
}

func TestASlowCallLastsAsLongAsTheBoardIsAlive(t *testing.T) {
	for _, freezes := range []bool{false, true} {
		var probes, calls atomic.Int32
		finished := make(chan struct{})
		c := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path != "/healthz":
				calls.Add(1)
				_ = http.NewResponseController(w).Flush()
			case probes.Add(1) < 4:
				return
			case !freezes:
				close(finished)
			}
			select {
			case <-finished:
				fmt.Fprint(w, "{}")
			case <-r.Context().Done():
			}
		})
		c.Timeout = 2 * time.Second
		_, err := c.Whoami(t.Context(), false)
		if (err != nil) != freezes || errors.Is(err, errUnresponsive) != freezes ||
			probes.Load() != 4 || calls.Load() != 1 {
			t.Errorf("freezes %v: %v, after %d calls and %d probes", freezes, err, calls.Load(), probes.Load())
		}
	}
}

func TestEveryTryOfACallHasItsName(t *testing.T) {
	for _, q := range []wire.InboxQuery{{Ack: true}, {Ack: true, Wait: 300}} {
		names := make(chan string, 10)
		c := serve(t, func(w http.ResponseWriter, r *http.Request) {
			names <- r.Header.Get(wire.HeaderCall)
			if len(names) == 1 {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprint(w, `{"items":[{"seq":5}]}`)
		})
		for range 2 {
			if _, err := c.Await(t.Context(), q); err != nil {
				t.Fatal(err)
			}
		}
		first, again, next := <-names, <-names, <-names
		if first == "" || again != first || next == first {
			t.Errorf("%+v: a call and its retry had the names %q and %q, and the next call %q", q, first, again, next)
		}
	}
}

func TestWhatIsNotABoardIsNeverTakenForSuccess(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"redirects to": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		},
		"not like a board":       http.NotFound,
		"does not answer like a": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"check the URL":          func(http.ResponseWriter, *http.Request) {},
	} {
		_, err := serve(t, handler).Post(t.Context(), "general", wire.Post{Body: "x"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANameStaysOneSegmentOfThePath(t *testing.T) {
	if got := Path("channels", "..", "a/b?c#d"); got != "/v1/channels/%2E%2E/a%2Fb%3Fc%23d" {
		t.Error(got)
	}
}

func TestAStreamResumesAfterTheLastWholeEvent(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("after") == "4" {
			fmt.Fprint(w, "id: 7\ndata: seven\n\n")
			return
		}
		fmt.Fprint(w, ": hello\n\nid: 4\r\ndata: four\r\n\r\nid: 7\ndata: sev")
	})
	var got []string
	for event, err := range c.Stream(t.Context(), StreamQuery{}) {
		got = append(got, string(event.Data))
		if err != nil || len(got) == 2 {
			break
		}
	}
	if !slices.Equal(got, []string{"four", "seven"}) {
		t.Errorf("got %q", got)
	}
}

func TestAWaitOutlastsARestart(t *testing.T) {
	var calls atomic.Int32
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			fmt.Fprint(w, `{"items":[],"since":{}}`)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		default:
			fmt.Fprint(w, `{"items":[{"seq":5}]}`)
		}
	})
	if inbox, err := c.Await(t.Context(), wire.InboxQuery{Wait: 300}); err != nil || len(inbox.Items) != 1 {
		t.Errorf("got %+v, %v", inbox, err)
	}
}
