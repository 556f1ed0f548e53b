package board_test

import (
	"strings"
	"testing"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/inbox"
	"aboard/internal/wire"
)

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// start returns a board's owner, and an agent that has had its welcome and its map.
func start(t *testing.T) (core *board.Core, ada, scout board.Caller) {
	ctx := t.Context()
	database := got(db.Open(ctx, db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)}))
	t.Cleanup(func() { _ = database.Close() })
	core = board.New(database, board.Options{URL: "http://localhost"})
	accounts := account.New(core, account.Options{})
	_, code, _ := strings.Cut(got(accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
	session := got(accounts.Verify(ctx, "", code, "")).Session
	ada = got(accounts.Authenticate(ctx, account.Credentials{Credential: session}))
	token := got(accounts.BoardAgent(ctx, ada, wire.NewAgent{Handle: "scout"}, "")).Token
	scout = got(accounts.Authenticate(ctx, account.Credentials{Credential: token}))
	got(inbox.New(core).List(ctx, scout, wire.InboxQuery{Ack: true}))
	return core, ada, scout
}

func TestAReadsBodyRunsOnceAndItsNewsCoversWhatCameMeanwhile(t *testing.T) {
	core, ada, scout := start(t)
	ctx, runs := t.Context(), 0
	got(core.Post(ctx, ada, "general", wire.Post{Body: "@scout before"}, ""))
	answer := got(board.Read(ctx, core, scout, board.Readers, func(op *board.Op, _ *wire.Done) error {
		runs++
		op.CarryStatuses(map[string]bool{"ada:" + op.ListHands(ada.ActorID)[0].Name: true})
		got(core.Post(ctx, ada, "general", wire.Post{Body: "@scout meanwhile"}, ""))
		got(core.SetStatus(ctx, ada, wire.SetStatus{Text: new("not in the list")}))
		return nil
	}))
	if since := answer.Since; runs != 1 || len(since.Addressed) != 2 || len(since.Steps) != 1 {
		t.Errorf("after %d runs the news is %+v", runs, since)
	}
}

func TestANewHandIsToldWhatWasSaidDuringItsFirstRead(t *testing.T) {
	core, ada, scout := start(t)
	ctx := t.Context()
	got(core.Post(ctx, scout, "news", wire.Post{Body: "before"}, ""))
	answer := got(board.Read(ctx, core, got(scout.WithHand("new")), board.Readers, func(*board.Op, *wire.Done) error {
		got(core.Post(ctx, ada, "news", wire.Post{Body: "meanwhile"}, ""))
		return nil
	}))
	if told := answer.Since.Followed; len(told) != 1 || told[0].Preview != "meanwhile" {
		t.Errorf("it is told %+v", told)
	}
}

func TestAReadDoesNotWarnOfAHoldThatWasRenewedMeanwhile(t *testing.T) {
	core, _, scout := start(t)
	ctx := t.Context()
	got(core.SetStatus(ctx, scout, wire.SetStatus{Holds: []string{"key"}, TTL: new(600)}))
	if err := core.WriteBoard(ctx, scout.BoardID, func(tx *board.Tx) error {
		h := tx.Hand(scout.HandID)
		h.WarnAt = tx.Now
		tx.SaveStatus(h)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	answer := got(board.Read(ctx, core, scout, board.Readers, func(*board.Op, *wire.Done) error {
		got(core.SetStatus(ctx, scout, wire.SetStatus{TTL: new(3600)}))
		return nil
	}))
	if answer.Warnings != nil {
		t.Errorf("it warns: %+v", answer.Warnings)
	}
}

func TestAReadThatWritesFails(t *testing.T) {
	core, _, scout := start(t)
	before := core.Store.DB.Stats()
	_, err := board.Read(t.Context(), core, scout, board.Readers, func(op *board.Op, _ *wire.Done) error {
		op.Audit("written", "")
		return nil
	})
	if err == nil || core.Store.DB.Stats() != before {
		t.Errorf("it gives %v, and the counts of writes are %+v", err, core.Store.DB.Stats())
	}
}
