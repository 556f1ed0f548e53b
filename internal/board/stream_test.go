package board

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aboard/internal/db"
)

// Pings keep real time, which only a bubble can hurry. A network connection cannot be in one, so this runs on SQLite.
func TestAnIdleStreamIsPingedEveryFifteenSecondsUntilTheServerDrains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		store := got(db.Open(ctx, db.Options{Dir: t.TempDir()}))
		defer store.Close()
		core := New(store, Options{URL: "http://localhost"})
		_, code, _ := strings.Cut(got(core.Bootstrap(ctx, "", "ada")).Link, "#code=")
		ada := got(core.Authenticate(ctx, Claim{Credential: got(core.Verify(ctx, "", code, "")).Session}))
		stream, opened := got(core.Stream(ctx, ada, StreamQuery{})), time.Now()
		defer stream.Close()

		for pings := 1; pings <= 3; {
			if len(got(stream.Next(ctx))) > 0 {
				continue // Its own arrival.
			}
			if since := time.Since(opened); since != time.Duration(pings)*15*time.Second {
				t.Errorf("ping %d came after %v", pings, since)
			}
			pings++
		}
		time.AfterFunc(time.Second, core.Drain)
		if _, err := stream.Next(ctx); !errors.Is(err, io.EOF) || time.Since(opened) != 46*time.Second {
			t.Errorf("the stream gave %v after %v", err, time.Since(opened))
		}
	})
}

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
