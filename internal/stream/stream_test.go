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
	"aboard/internal/boardtest/must"
	"aboard/internal/db"
	"aboard/internal/stream"
)

// Pings keep real time, which only synctest can hurry. That allows no network connection, so this runs on SQLite.
func TestAnIdleStreamIsPingedEveryFifteenSecondsUntilTheServerDrains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		database := must.Get(db.Open(ctx, db.Options{Dir: t.TempDir()}))
		defer database.Close()
		core := board.New(database, board.Options{URL: "http://localhost"})
		accounts := account.New(core, account.Options{})
		_, code, _ := strings.Cut(must.Get(accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
		session := must.Get(accounts.Verify(ctx, "", code, "")).Session
		ada := must.Get(accounts.Authenticate(ctx, account.Credentials{Credential: session}))
		events, opened := must.Get(stream.New(core).Open(ctx, ada, stream.Query{})), time.Now()
		defer events.Close()

		for pings := 1; pings <= 3; {
			if len(must.Get(events.Next(ctx))) > 0 {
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
