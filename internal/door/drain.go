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

// drainBody sends a refusal at once, and then lets the client finish sending its body.
// Closing a connection with data unread resets it, and the client would see
// that reset instead of the reason. HTTP/2 has a way to say stop.
func (s *requestState) drainBody(r *http.Request) {
	if s.status < http.StatusBadRequest || r.ContentLength == 0 || r.ProtoMajor != 1 {
		return
	}
	control := http.NewResponseController(s.ResponseWriter)
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(drainTimeout)) == nil {
		_, _ = io.CopyN(io.Discard, r.Body, maxDrainBytes) // However it ends, the answer has gone.
	}
}
