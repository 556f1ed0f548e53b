package door

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"aboard/internal/fault"
	"aboard/internal/input"
)

func TestOneCallerGetsAtMostHalfOfABudget(t *testing.T) {
	b := newBudget(100)
	first, _ := b.take(t.Context(), "greedy", 100)
	soon, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := b.take(soon, "greedy", 1); !fault.Is(err, fault.RateLimited) {
		t.Errorf("a second share got %v", err)
	}
	other, err := b.take(t.Context(), "other", 50)
	if err != nil {
		t.Fatal(err)
	}
	first.shrink(10)
	first.release()
	other.release()
	if len(b.callers) != 0 || !b.free.TryAcquire(100) {
		t.Errorf("the budget is not whole again, and has %d callers", len(b.callers))
	}
}

// serveBothProtocols runs test against a handler behind a middleware with this deadline for a chunk.
func serveBothProtocols(
	t *testing.T, timeout time.Duration, handler http.HandlerFunc, test func(*testing.T, func(string) io.ReadCloser),
) {
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2.0"} {
		t.Run(protocol, func(t *testing.T) {
			middleware := testMiddleware(io.Discard)
			middleware.chunkTimeout = timeout
			server := httptest.NewUnstartedServer(middleware.Wrap(handler))
			server.EnableHTTP2 = protocol == "HTTP/2.0"
			server.StartTLS()
			t.Cleanup(server.Close)
			test(t, func(path string) io.ReadCloser {
				answer, err := server.Client().Get(server.URL + path)
				if err != nil || answer.Proto != protocol || answer.StatusCode != http.StatusOK {
					t.Fatalf("got %+v, %v", answer, err)
				}
				t.Cleanup(func() { answer.Body.Close() })
				return answer.Body
			})
		})
	}
}

// overBuffers is more than the kernel and HTTP/2 hold for a client that does not read.
var overBuffers = bytes.Repeat([]byte("x"), 32<<20)

func TestAWriteToAStalledClientFails(t *testing.T) {
	failed := make(chan error)
	serveBothProtocols(t, 300*time.Millisecond, func(w http.ResponseWriter, _ *http.Request) {
		_, err := w.Write(overBuffers)
		failed <- err
	}, func(t *testing.T, get func(string) io.ReadCloser) {
		get("/")
		if <-failed == nil {
			t.Error("all was written")
		}
	})
}

func TestAResponseCanOutlastTheDeadlineOfAChunk(t *testing.T) {
	const timeout = 500 * time.Millisecond
	serveBothProtocols(t, timeout, func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).Flush()
		time.Sleep(timeout * 5 / 4)
		_, _ = w.Write(overBuffers)
	}, func(t *testing.T, get func(string) io.ReadCloser) {
		body := get("/")
		for range 32 {
			if _, err := io.CopyN(io.Discard, body, 1<<20); err != nil {
				t.Fatal(err)
			}
			time.Sleep(timeout / 20)
		}
	})
}

func TestAStalledReaderGivesWayToOneThatWaits(t *testing.T) {
	serveBothProtocols(t, time.Hour, func(w http.ResponseWriter, r *http.Request) {
		if err := Reserve(r, r.URL.Path, input.MaxPage); err != nil {
			WriteProblem(w, r, err)
			return
		}
		_, _ = w.Write(overBuffers)
	}, func(t *testing.T, get func(string) io.ReadCloser) {
		get("/stalled")
		get("/also-stalled")
		if n, err := io.Copy(io.Discard, get("/reader")); err != nil || n != int64(len(overBuffers)) {
			t.Errorf("read %d bytes, %v", n, err)
		}
	})
}

func TestAStalledBodyGivesWayToOneThatWaits(t *testing.T) {
	const size = 16 << 20
	entered, results := make(chan struct{}, 3), make(chan error, 3)
	server := httptest.NewServer(testMiddleware(io.Discard).Wrap(
		http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			stateOf(r.Context()).actorID = r.URL.Path
			entered <- struct{}{}
			_, err := ReadBody(w, r, size)
			results <- err
		})))
	defer server.Close()
	for i := range 3 { // The budget has room for two.
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "POST /%d HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", i, size)
		<-entered
	}
	if err := <-results; !fault.Is(err, fault.BadRequest) {
		t.Errorf("the first to end got %v", err)
	}
}
