package webhook

import (
	"bytes"
	"context"
	"io"
	"time"

	"golang.org/x/sync/semaphore"

	"aboard/internal/fault"
)

const (
	// maxBody is the most that GitHub sends.
	maxBody = 25 << 20
	// A body of up to smallBody bytes never waits. Larger ones share largeBodies bytes, and wait up to roomTimeout.
	smallBody   = 256 << 10
	largeBodies = 64 << 20
	roomTimeout = 45 * time.Second
)

// bodyReader reads the bodies of inbound deliveries, and bounds the memory that the large ones hold together.
type bodyReader struct{ room *semaphore.Weighted }

func newBodyReader() *bodyReader { return &bodyReader{semaphore.NewWeighted(largeBodies)} }

// read reads a body whose length is given, or -1. Call release once the body is no longer used.
func (b *bodyReader) read(ctx context.Context, r io.Reader, length int64) (body []byte, release func(), err error) {
	if length > maxBody {
		return nil, nil, errTooLarge()
	}
	start, err := io.ReadAll(io.LimitReader(r, smallBody+1))
	if err != nil {
		return nil, nil, errBroken(err)
	}
	if len(start) <= smallBody {
		return start, func() {}, nil
	}
	if length < 0 {
		length = maxBody
	}
	ctx, cancel := context.WithTimeout(ctx, roomTimeout)
	defer cancel()
	if b.room.Acquire(ctx, length) != nil {
		return nil, nil, fault.New(fault.Unavailable, "Too many large deliveries are arriving at once. Send it again.")
	}
	release = func() { b.room.Release(length) }
	whole := bytes.NewBuffer(append(make([]byte, 0, length+bytes.MinRead+1), start...))
	if _, err := whole.ReadFrom(io.LimitReader(r, maxBody+1-int64(len(start)))); err != nil {
		release()
		return nil, nil, errBroken(err)
	}
	if whole.Len() > maxBody {
		release()
		return nil, nil, errTooLarge()
	}
	return whole.Bytes(), release, nil
}

func errTooLarge() error {
	return fault.New(fault.TooLarge, "A delivery is at most %d MiB (%d bytes). Send less.", maxBody>>20, maxBody)
}

func errBroken(cause error) error {
	return fault.New(fault.BadRequest, "The request's body did not arrive whole. Send it again.").WithCause(cause)
}
