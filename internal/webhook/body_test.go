package webhook

import (
	"bytes"
	"context"
	"testing"

	"aboard/internal/fault"
)

func TestLargeBodiesShareTheirRoomAndASmallOneNeedsNone(t *testing.T) {
	bodies := newBodyReader()
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	data := make([]byte, maxBody+1)
	read := func(ctx context.Context, size int) (func(), error) {
		body, release, err := bodies.read(ctx, bytes.NewReader(data[:size]), -1)
		if err == nil && len(body) != size {
			t.Errorf("read %d bytes of %d", len(body), size)
		}
		return release, err
	}
	if _, err := read(t.Context(), maxBody+1); !fault.Is(err, fault.TooLarge) {
		t.Fatalf("an oversize body: %v", err)
	}
	first, _ := read(t.Context(), maxBody)
	second, _ := read(t.Context(), smallBody+1)
	if bodies.room.TryAcquire(maxBody) {
		t.Error("there is room for a third large body")
	}
	if _, err := read(impatient, smallBody+1); !fault.Is(err, fault.Unavailable) {
		t.Errorf("a body that gave up waiting: %v", err)
	}
	if _, err := read(impatient, smallBody); err != nil {
		t.Errorf("a small body: %v", err)
	}
	first()
	second()
	if !bodies.room.TryAcquire(largeBodies) {
		t.Error("some room was not given back")
	}
}
