package door

import (
	"io"
	"net/http"
	"time"
)

// How much of a refused body is read and thrown away, and for how long.
const (
	maxDrainBytes = 64 << 20
	drainTimeout  = 5 * time.Second
)

// drainBody flushes an error response, and then discards the rest of the request's body.
// Closing a connection with unread data resets it, and the client would see the reset
// instead of the response. HTTP/2 needs none of this, since it can cancel a single stream.
func (s *requestState) drainBody(r *http.Request) {
	if s.status < http.StatusBadRequest || r.ContentLength == 0 || r.ProtoMajor != 1 {
		return
	}
	control := http.NewResponseController(s.ResponseWriter)
	if s.FlushError() == nil && control.SetReadDeadline(time.Now().Add(drainTimeout)) == nil {
		_, _ = io.CopyN(io.Discard, r.Body, maxDrainBytes) // The response is already sent.
	}
}
