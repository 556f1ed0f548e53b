package door

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// overBothProtocols opens a stream that pump writes, gives it to read, and waits for pump to end.
func overBothProtocols(t *testing.T, pump func(context.Context, *SSE), read func(*testing.T, io.ReadCloser)) {
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2.0"} {
		t.Run(protocol, func(t *testing.T) {
			ended := make(chan struct{})
			handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				ServeSSE(w, r, func(ctx context.Context, events *SSE) {
					defer close(ended)
					pump(ctx, events)
				})
			})
			server := httptest.NewUnstartedServer(testMiddleware(io.Discard).Wrap(handler))
			server.EnableHTTP2 = protocol == "HTTP/2.0"
			server.StartTLS()
			defer server.Close()
			answer, err := server.Client().Get(server.URL)
			if err != nil || answer.Proto != protocol {
				t.Fatalf("got %+v, %v", answer, err)
			}
			defer answer.Body.Close()
			read(t, answer.Body)
			select {
			case <-ended:
			case <-time.After(30 * time.Second):
				t.Fatal("the stream did not end")
			}
		})
	}
}

func TestDataCannotForgeAnEvent(t *testing.T) {
	overBothProtocols(t, func(_ context.Context, events *SSE) {
		events.Send("7", "note", []byte("a\n\nevent: forged\rb"))
		events.SendID(9)
		_ = events.Flush()
	}, func(t *testing.T, body io.ReadCloser) {
		const want = ": open\n\nid: 7\nevent: note\ndata: a\ndata: \ndata: event: forged\ndata: b\n\nid: 9\n\n"
		if text, err := io.ReadAll(body); err != nil || string(text) != want {
			t.Errorf("read %q, %v", text, err)
		}
	})
}

func TestAReaderThatStallsIsDropped(t *testing.T) {
	overBothProtocols(t, func(_ context.Context, events *SSE) {
		events.writeTimeout = 50 * time.Millisecond
		for data := bytes.Repeat([]byte("x"), 1<<16); events.Flush() == nil; {
			events.Send("", "", data)
		}
	}, func(*testing.T, io.ReadCloser) {})
}

func TestAnIdleStreamNoticesAHangUp(t *testing.T) {
	overBothProtocols(t,
		func(ctx context.Context, _ *SSE) { <-ctx.Done() },
		func(_ *testing.T, body io.ReadCloser) { body.Close() })
}

func TestAPanicEndsOnlyItsOwnStream(t *testing.T) {
	overBothProtocols(t,
		func(context.Context, *SSE) { panic("torn") },
		func(_ *testing.T, body io.ReadCloser) { _, _ = io.Copy(io.Discard, body) })
}
