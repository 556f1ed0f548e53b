package board_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"aboard/internal/board"
	"aboard/internal/boardtest/must"
	"aboard/internal/db"
	"aboard/internal/directory"
	"aboard/internal/fault"
	"aboard/internal/inbox"
	"aboard/internal/store"
	"aboard/internal/wire"
)

func countRows(t *testing.T, core *board.Core, table string) (n int) {
	must.Get(0, core.Store.DB.Read(t.Context(), func(tx *db.Tx) error {
		n = db.Value[int](tx, `SELECT count(*) FROM `+table)
		return nil
	}))
	return n
}

// tell gives an agent n words in one write, and returns their seqs.
func tell(t *testing.T, core *board.Core, from, to board.Caller, n int) (seqs []int64) {
	draft := must.Get(board.NewDraft("general", wire.Post{Body: "@" + to.Handle + " look"}, ""))
	must.Get(0, core.Update(t.Context(), from, board.Posters, func(op *board.Op) error {
		var posted wire.Posted
		for range n {
			must.Get(0, op.Post(draft, &posted))
			seqs = append(seqs, posted.Message.Seq)
		}
		return nil
	}))
	return seqs
}

// drain acknowledges a hand's words page by page, and checks the count of those that wait as it goes.
func drain(t *testing.T, core *board.Core, c board.Caller, waiting int) (seqs []int64) {
	for {
		page := must.Get(inbox.New(core).List(t.Context(), c, wire.InboxQuery{Ack: true, Limit: new(200)}))
		for _, w := range page.Items {
			seqs = append(seqs, w.Seq)
		}
		if left := waiting - len(seqs); page.Waiting != left || page.More != (left > 0) {
			t.Fatalf("with %d words left, waiting is %d and more is %v", left, page.Waiting, page.More)
		}
		if !page.More {
			return seqs
		}
	}
}

func TestANewHandStoresLittleOfABacklogAndLosesNone(t *testing.T) {
	core, ada, scout := start(t)
	want := tell(t, core, ada, scout, 1500)
	fresh, before := must.Get(scout.WithHand("fresh")), countRows(t, core, "hand_words")
	first := must.Get(inbox.New(core).List(t.Context(), fresh, wire.InboxQuery{Limit: new(1)}))
	if first.Waiting != len(want) {
		t.Errorf("%d words wait, of %d", first.Waiting, len(want))
	}
	if stored := countRows(t, core, "hand_words") - before; stored > 64 {
		t.Errorf("its first call stored %d rows", stored)
	}
	want = append(want, tell(t, core, ada, scout, 3)...)
	if seqs := drain(t, core, fresh, len(want)); !slices.Equal(seqs, want) {
		t.Errorf("it got %d words of %d, or not in order", len(seqs), len(want))
	}
	late := must.Get(inbox.New(core).List(t.Context(), must.Get(scout.WithHand("late")), wire.InboxQuery{}))
	if late.Waiting != 0 {
		t.Errorf("%d words wait for a later hand", late.Waiting)
	}
}

func TestTheLargestPageOfABacklogIsNotToldAgain(t *testing.T) {
	core, ada, scout := start(t)
	want := tell(t, core, ada, scout, 1500)
	fresh := must.Get(scout.WithHand("fresh"))
	page := must.Get(inbox.New(core).List(t.Context(), fresh, wire.InboxQuery{Limit: new(200)}))
	var told []int64
	for _, w := range slices.Concat(page.Items, page.Since.Addressed) {
		told = append(told, w.Seq)
	}
	for range 40 {
		for _, w := range must.Get(core.ClearStatus(t.Context(), fresh)).Since.Addressed {
			told = append(told, w.Seq)
		}
	}
	if !slices.Equal(told, want[:610]) {
		t.Errorf("it was told %v", told)
	}
}

func TestAHandThatWasAwayCatchesUpInSlices(t *testing.T) {
	core, ada, scout := start(t)
	want := tell(t, core, ada, scout, 1500)
	before := core.Store.DB.Stats().Writes
	must.Get(inbox.New(core).List(t.Context(), scout, wire.InboxQuery{Limit: new(1)}))
	if writes := core.Store.DB.Stats().Writes - before; writes < 1500/257 {
		t.Errorf("it collected them in %d writes", writes)
	}
	if seqs := drain(t, core, scout, len(want)); !slices.Equal(seqs, want) {
		t.Errorf("it got %d words of %d, or not in order", len(seqs), len(want))
	}
}

func TestAPostToEveryoneStoresNoRowForEach(t *testing.T) {
	core, ada, scout := start(t)
	must.Get(0, core.Store.Write(t.Context(), ada.BoardID, func(tx *store.Tx) error {
		for i := range 1100 {
			a := tx.Actor(scout.ActorID)
			a.ID, a.Handle = fmt.Sprint("id", i), fmt.Sprint("agent-", i)
			tx.SaveActor(a)
		}
		return nil
	}))
	before := countRows(t, core, "words")
	var last wire.Message
	for range 40 {
		last = must.Get(core.Post(t.Context(), ada, "general", wire.Post{Body: "@everyone look"}, "")).Message
	}
	r := must.Get(inbox.New(core).Message(t.Context(), ada, last.ID))
	if len(r.Receipts) != 1000 || r.More["stored"] != 101 {
		t.Errorf("%d receipts, and %v more", len(r.Receipts), r.More)
	}
	if stored := countRows(t, core, "words") - before; stored != 0 {
		t.Errorf("the posts stored %d words", stored)
	}
	if seqs := drain(t, core, scout, 40); len(seqs) != 40 {
		t.Errorf("an agent got %d", len(seqs))
	}
}

func TestASweepGoesOnPastABoardThatFails(t *testing.T) {
	core, _, _ := start(t)
	for _, id := range []string{"one", "two"} {
		must.Get(0, core.Store.WriteGlobal(t.Context(), id, func(g *store.GlobalTx) error {
			g.CreateBoard(id, id)
			return nil
		}))
	}
	swept := 0
	core.Features = []board.Feature{{Sweeps: []board.Sweep{{Board: func(*board.Tx) {
		swept++
		if swept == 1 {
			panic(errors.New("a damaged board"))
		}
	}}}}}
	if err := core.Sweep(t.Context()); err == nil || swept != 3 {
		t.Errorf("%d boards of 3 were swept, with the error %v", swept, err)
	}
}

func TestChannelsAreBounded(t *testing.T) {
	core, ada, scout := start(t)
	ctx, channels := t.Context(), directory.New(core)
	before := must.Get(channels.Channels(ctx, scout, true))
	must.Get(0, core.WriteBoard(ctx, ada.BoardID, func(tx *board.Tx) error {
		for i := len(before.Channels); i < 20_005; i++ {
			c := store.NewChannel(fmt.Sprint("job-", i), tx.Now)
			if i >= 9_999 {
				c.Name, c.ArchivedAt = fmt.Sprint("a-", i), tx.Now
			}
			tx.SaveChannel(c)
		}
		return nil
	}))
	must.Get(core.Post(ctx, scout, "last", wire.Post{Body: "There is room."}, ""))
	if _, err := core.Post(ctx, scout, "surplus", wire.Post{Body: "None."}, ""); !fault.Is(err, fault.Conflict) {
		t.Errorf("one more channel gave %v", err)
	}
	if _, err := channels.Restore(ctx, ada, "a-9999", ""); !fault.Is(err, fault.Conflict) {
		t.Errorf("restoring one more gave %v", err)
	}
	list := must.Get(channels.Channels(ctx, scout, true))
	listed := len(list.Channels) + len(list.Threads)
	active := slices.DeleteFunc(list.Channels, func(c wire.Channel) bool { return c.ArchivedAt != nil })
	if listed != 20_000 || list.More != 6+len(before.Threads) || len(active) != 10_000 {
		t.Errorf("%d are listed, of which %d are active channels, and %d are left out", listed, len(active), list.More)
	}
}
