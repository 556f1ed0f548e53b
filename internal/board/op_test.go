package board_test

import (
	"strings"
	"testing"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/boardtest/must"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/inbox"
	"aboard/internal/wire"
)

// start returns a board's owner, and an agent that has had its welcome and its map.
func start(t *testing.T) (core *board.Core, ada, scout board.Caller) {
	ctx := t.Context()
	database := must.Get(db.Open(ctx, db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)}))
	t.Cleanup(func() { _ = database.Close() })
	core = board.New(database, board.Options{URL: "http://localhost"})
	accounts := account.New(core, account.Options{})
	_, code, _ := strings.Cut(must.Get(accounts.Bootstrap(ctx, "", "ada")).Link, "#code=")
	session := must.Get(accounts.Verify(ctx, "", code, "")).Session
	ada = must.Get(accounts.Authenticate(ctx, account.Credentials{Credential: session}))
	token := must.Get(accounts.BoardAgent(ctx, ada, wire.NewAgent{Handle: "scout"}, "")).Token
	scout = must.Get(accounts.Authenticate(ctx, account.Credentials{Credential: token}))
	must.Get(inbox.New(core).List(ctx, scout, wire.InboxQuery{Ack: true}))
	return core, ada, scout
}

func TestAReadsBodyRunsOnceAndItsNewsCoversWhatCameMeanwhile(t *testing.T) {
	core, ada, scout := start(t)
	ctx, runs := t.Context(), 0
	must.Get(core.Post(ctx, ada, "general", wire.Post{Body: "@scout before"}, ""))
	answer := must.Get(board.Read(ctx, core, scout, board.Readers, func(op *board.Op, _ *wire.Done) error {
		runs++
		op.CarryStatuses(map[string]bool{"ada:" + op.ListHands(ada.ActorID)[0].Name: true})
		must.Get(core.Post(ctx, ada, "general", wire.Post{Body: "@scout meanwhile"}, ""))
		must.Get(core.SetStatus(ctx, ada, wire.SetStatus{Text: new("not in the list")}))
		return nil
	}))
	if since := answer.Since; runs != 1 || len(since.Addressed) != 2 || len(since.Steps) != 1 {
		t.Errorf("after %d runs the news is %+v", runs, since)
	}
}

func TestANewHandIsToldWhatWasSaidDuringItsFirstRead(t *testing.T) {
	core, ada, scout := start(t)
	ctx := t.Context()
	must.Get(core.Post(ctx, scout, "news", wire.Post{Body: "before"}, ""))
	newHand := must.Get(scout.WithHand("new"))
	answer := must.Get(board.Read(ctx, core, newHand, board.Readers, func(*board.Op, *wire.Done) error {
		must.Get(core.Post(ctx, ada, "news", wire.Post{Body: "meanwhile"}, ""))
		return nil
	}))
	if told := answer.Since.Followed; len(told) != 1 || told[0].Preview != "meanwhile" {
		t.Errorf("it is told %+v", told)
	}
}

func TestAReadDoesNotWarnOfAHoldThatWasRenewedMeanwhile(t *testing.T) {
	core, _, scout := start(t)
	ctx := t.Context()
	must.Get(core.SetStatus(ctx, scout, wire.SetStatus{Holds: []string{"key"}, TTL: new(600)}))
	if err := core.WriteBoard(ctx, scout.BoardID, func(tx *board.Tx) error {
		h := tx.Hand(scout.HandID)
		h.WarnAt = tx.Now
		tx.SaveStatus(h)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	answer := must.Get(board.Read(ctx, core, scout, board.Readers, func(*board.Op, *wire.Done) error {
		must.Get(core.SetStatus(ctx, scout, wire.SetStatus{TTL: new(3600)}))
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
