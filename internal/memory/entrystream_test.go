package memory_test

import (
	"strings"
	"testing"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/boardtest/must"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/memory"
	"aboard/internal/server"
	"aboard/internal/wire"
)

func TestAnEntryStreamThatLagsGetsNoRedactedText(t *testing.T) {
	ctx := t.Context()
	database := must.Get(db.Open(ctx, db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)}))
	defer database.Close()
	s := server.NewServices(database, server.Options{Board: board.Options{URL: "http://localhost"}})
	_, code, _ := strings.Cut(must.Get(s.Accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
	session := must.Get(s.Accounts.Verify(ctx, "", code, "")).Session
	ada := must.Get(s.Accounts.Authenticate(ctx, account.Credentials{Credential: session}))
	lagging := must.Get(s.Memory.StreamEntries(ctx, ada, memory.EntryQuery{}))
	defer lagging.Close()
	other := must.Get(s.Memory.StreamEntries(ctx, ada, memory.EntryQuery{}))
	defer other.Close()

	const posts = 60
	for range posts {
		must.Get(s.Core.Post(ctx, ada, "general", wire.Post{Body: "hunter2hunter2"}, ""))
		must.Get(other.Next(ctx)) // So the feed has it.
	}
	count := len(must.Get(lagging.Next(ctx)))
	if count == posts {
		t.Fatal("one batch had them all")
	}
	must.Get(s.Redact.Redact(ctx, ada, wire.Redaction{Text: "hunter2hunter2"}))
	for count < posts {
		for _, entry := range must.Get(lagging.Next(ctx)) {
			count++
			if strings.Contains(entry.Content, "hunter2") {
				t.Errorf("entry %d is %q", count, entry.Content)
			}
		}
	}
}
