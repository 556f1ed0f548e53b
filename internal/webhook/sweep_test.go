package webhook

import (
	"testing"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/wire"
)

func TestASweepKeepsAWeekAndAllThatIsPending(t *testing.T) {
	store, err := db.Open(t.Context(), db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	const old, recent = 1, 2
	err = store.Write(t.Context(), "b", func(tx *db.Tx) error {
		b := ledger.Create(tx, "b", "Board", old)
		h, in := &Hook{ID: "h", Board: b.ID, Format: wire.FormatJSON}, &Inbound{ID: "in", Board: b.ID}
		for id, at := range map[string]int64{"old": old, "recent": recent, "pending": old} {
			d := &Delivery{ID: id, CreatedAt: at}
			if h.Queue(tx, d, at, at); id != "pending" {
				h.Record(tx, d, Outcome{Status: 200}, at)
				in.Take(tx, id, "note", at)
			}
		}
		Sweep(b, recent+kept.Microseconds())
		if h.Delivery(tx, "old") != nil || h.Delivery(tx, "recent") == nil || h.Delivery(tx, "pending") == nil {
			t.Errorf("the deliveries left are %v", db.Values[string](tx, `SELECT id FROM webhook_deliveries`))
		}
		if in.Took(tx, "old") != "" || in.Took(tx, "recent") == "" {
			t.Error("the wrong delivery ids were kept")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
