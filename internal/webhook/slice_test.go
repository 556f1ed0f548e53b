package webhook

import (
	"fmt"
	"testing"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/db/dbtest"
	"aboard/internal/store"
	"aboard/internal/wire"
)

func TestSlicesAreSmallAndQueueEachDeliveryOnceAcrossACrash(t *testing.T) {
	database, err := db.Open(t.Context(), db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	var byEvent [][]*Delivery
	for i, addressees := range []int{1, 60, 60, 250, 1} {
		byEvent = append(byEvent, nil)
		seq := int64(i + 1)
		for to := range addressees {
			byEvent[i] = append(byEvent[i], &Delivery{Seq: seq, position: seq, Addressee: fmt.Sprint(to)})
		}
	}
	const total, upTo = 372, 9
	core := board.New(database, board.Options{})
	err = core.Store.WriteGlobal(t.Context(), "b", func(g *store.GlobalTx) error {
		tx, all := core.With(g.CreateBoard("b", "Board")), sliceUp(byEvent, upTo)
		for crash, s := range all {
			if len(s.deliveries) > sliceSize {
				t.Errorf("a slice has %d deliveries", len(s.deliveries))
			}
			h := &Hook{ID: fmt.Sprint(crash), Board: tx.BoardID, Format: wire.FormatJSON}
			for _, s := range all[:crash] {
				s.enqueue(tx, h)
			}
			// It starts again from its cursor, while another node goes on from where it had read.
			for _, s := range append(sliceUp(byEvent[h.Seq:], upTo), all...) {
				s.enqueue(tx, h)
			}
			if got := h.Pending(tx.DB, []string{}); got != total || h.Seq != upTo {
				t.Errorf("after %d slices: %d deliveries, up to %d", crash, got, h.Seq)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
