package memory_test

import (
	"strings"
	"testing"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/memory"
	"aboard/internal/server"
	"aboard/internal/wire"
)

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnEntryStreamThatLagsGetsNoRedactedText(t *testing.T) {
	ctx := t.Context()
	database := got(db.Open(ctx, db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)}))
	defer database.Close()
	s := server.NewServices(database, server.Options{Board: board.Options{URL: "http://localhost"}})
	_, code, _ := strings.Cut(got(s.Accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
	session := got(s.Accounts.Verify(ctx, "", code, "")).Session
	ada := got(s.Accounts.Authenticate(ctx, account.Credentials{Credential: session}))
	lagging := got(s.Memory.StreamEntries(ctx, ada, memory.EntryQuery{}))
	defer lagging.Close()
	other := got(s.Memory.StreamEntries(ctx, ada, memory.EntryQuery{}))
	defer other.Close()

	const posts = 60
	for range posts {
		got(s.Core.Post(ctx, ada, "general", wire.Post{Body: "hunter2hunter2"}, ""))
		got(other.Next(ctx)) // So the feed has it.
	}
	count := len(got(lagging.Next(ctx)))
	if count == posts {
		t.Fatal("one batch had them all")
	}
	got(s.Redact.Redact(ctx, ada, wire.Redaction{Text: "hunter2hunter2"}))
	for count < posts {
		for _, entry := range got(lagging.Next(ctx)) {
			count++
			if strings.Contains(entry.Content, "hunter2") {
				t.Errorf("entry %d is %q", count, entry.Content)
			}
		}
	}
}
