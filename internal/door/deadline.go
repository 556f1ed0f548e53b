package door

import (
	"net/http"
	"slices"
	"time"
)

const (
	// chunkSize is how much a client must accept within one deadline.
	chunkSize = 32 << 10
	// chunkTimeout is that deadline. A response has none as a whole, so it can start late and be read slowly.
	chunkTimeout = 30 * time.Second
)

// Write sends data a chunk at a time, each under a deadline of its own.
func (s *requestState) Write(data []byte) (written int, err error) {
	reserved := s.reserved.Load()
	if !s.inParts {
		reserved.shrink(int64(len(data)))
	}
	for chunk := range slices.Chunk(data, chunkSize) {
		s.withDeadline(reserved, func() {
			var n int
			n, err = s.ResponseWriter.Write(chunk)
			written += n
		})
		if err != nil {
			s.writeFailed = true
			break
		}
	}
	return written, err
}

// Flush implements http.Flusher.
func (s *requestState) Flush() { _ = s.FlushError() }

func (s *requestState) FlushError() (err error) {
	s.withDeadline(nil, func() { err = http.NewResponseController(s.ResponseWriter).Flush() })
	return err
}

func (s *requestState) withDeadline(reserved *share, write func()) {
	s.startDeadline()
	reserved.transfer(s.setWriteDeadline, write)
	if s.http2 { // Over HTTP/2 a deadline ends the stream even while nothing is being written.
		_ = s.setWriteDeadline(time.Time{})
	}
}

// startDeadline gives the client time for one chunk. It fails only on a closed connection, where a write fails too.
func (s *requestState) startDeadline() {
	if !s.hijacked {
		_ = s.setWriteDeadline(time.Now().Add(s.middleware.chunkTimeout))
	}
}

func (s *requestState) setWriteDeadline(at time.Time) error {
	return http.NewResponseController(s.ResponseWriter).SetWriteDeadline(at)
}
