//go:build unix

package proofs

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"testing"

	"aboard/internal/client"
	"aboard/internal/wire"
)

// awaitMessage reads a stream up to a message.
func awaitMessage(t *testing.T, stream io.Reader, seq int64) {
	t.Helper()
	for event := range client.Events(stream) {
		if event.Seq == seq && event.Name == wire.EventMessageCreated {
			return
		}
	}
	t.Fatalf("the stream ended before message %d", seq)
}

// openStream opens one connection, which is not resumed.
func openStream(t *testing.T, c *client.Client, query url.Values) io.Reader {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*timeout)
	t.Cleanup(cancel)
	body := must(c.Open(ctx, client.Request{Method: http.MethodGet, Path: "/v1/stream", Query: query}))(t)
	t.Cleanup(func() { _ = body.Close() })
	return body
}

func assertEndsCleanly(t *testing.T, stream io.Reader) {
	t.Helper()
	if _, err := io.Copy(io.Discard, stream); err != nil {
		t.Errorf("the stream did not end cleanly: %v", err)
	}
}
