package webhook

import (
	"testing"
	"time"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/store"
	"aboard/internal/wire"
)

func TestASweepKeepsAWeekAndAllThatIsPending(t *testing.T) {
	database, err := db.Open(t.Context(), db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	const old, recent = 1, 2
	core := board.New(database, board.Options{Now: func() time.Time { return db.Time(recent).Add(retention) }})
	err = core.Store.WriteGlobal(t.Context(), "b", func(g *store.GlobalTx) error {
		b, tx := core.With(g.CreateBoard("b", "Board")), g.DB
		h, in := &Hook{ID: "h", Board: b.BoardID, Format: wire.FormatJSON}, &inboundHook{ID: "in", Board: b.BoardID}
		for id, at := range map[string]int64{"old": old, "recent": recent, "pending": old} {
			d := &Delivery{ID: id, CreatedAt: at}
			h.enqueue(tx, d, at, at)
			if id != "pending" {
				h.recordAttempts(tx, []attempt{{id, outcome{Status: 200}}}, at)
				in.recordDelivery(tx, id, "note", at)
			}
		}
		sweep(b)
		if h.getDelivery(tx, "old") != nil || h.getDelivery(tx, "recent") == nil ||
			h.getDelivery(tx, "pending") == nil {
			t.Errorf("the deliveries left are %v", db.Values[string](tx, `SELECT id FROM webhook_deliveries`))
		}
		if in.noteFor(tx, "old") != "" || in.noteFor(tx, "recent") == "" {
			t.Error("the wrong delivery ids were kept")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
