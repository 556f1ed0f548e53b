package stream_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/stream"
)

// Pings keep real time, which only synctest can hurry. That allows no network connection, so this runs on SQLite.
func TestAnIdleStreamIsPingedEveryFifteenSecondsUntilTheServerDrains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		database := got(db.Open(ctx, db.Options{Dir: t.TempDir()}))
		defer database.Close()
		core := board.New(database, board.Options{URL: "http://localhost"})
		accounts := account.New(core, account.Options{})
		_, code, _ := strings.Cut(got(accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
		session := got(accounts.Verify(ctx, "", code, "")).Session
		ada := got(accounts.Authenticate(ctx, account.Credentials{Credential: session}))
		events, opened := got(stream.New(core).Open(ctx, ada, stream.Query{})), time.Now()
		defer events.Close()

		for pings := 1; pings <= 3; {
			if len(got(events.Next(ctx))) > 0 {
				continue // Its own arrival.
			}
			if since := time.Since(opened); since != time.Duration(pings)*15*time.Second {
				t.Errorf("ping %d came after %v", pings, since)
			}
			pings++
		}
		time.AfterFunc(time.Second, core.Drain)
		if _, err := events.Next(ctx); !errors.Is(err, io.EOF) || time.Since(opened) != 46*time.Second {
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
