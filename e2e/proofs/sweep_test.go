//go:build unix

package proofs

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aboard/internal/board"
	"aboard/internal/boardtest"
	"aboard/internal/db"
	"aboard/internal/server"
	"aboard/internal/wire"
)

func TestSweepingTakesWhatHasExpiredAndNoMessage(t *testing.T) {
	t.Parallel()
	b := boardtest.Start(t)
	scout := b.Agent("scout")
	busy := scout.Hand("busy")
	busy.Status("migrating", "schema")
	busy.With("Idempotency-Key", "once").Post("general", "@ada begun")
	busy.Do("POST /v1/stream/tickets", nil).OK()
	busy.Do("POST /v1/files?name=unposted.txt", "text").OK()
	posted := boardtest.As[wire.OneFile](busy.Do("POST /v1/files?name=posted.txt", "text")).File
	busy.Post("shop", object{"files": strs(posted.ID)})
	b.Link("", "")
	b.Stop()

	opened := must(db.Open(t.Context(), db.Options{Dir: b.Config().Data, URL: b.Config().Database}))(t)
	defer opened.Close()
	services := server.NewServices(opened, server.Options{Board: board.Options{Now: b.Now}})
	sources := map[string]string{
		"credentials":  "credentials",
		"statuses":     "hands WHERE status <> ''",
		"repeats":      "idempotency",
		"hands":        "hands",
		"hand's words": "hand_words WHERE hand NOT IN (SELECT id FROM hands)",
		"messages":     "messages",
		"files":        "(SELECT id FROM files UNION ALL SELECT file FROM file_parts) AS both_tables",
		"words":        "words",
	}
	count := func() map[string]int64 {
		counts := map[string]int64{}
		check(t, opened.Read(t.Context(), func(tx *db.Tx) error {
			for name, source := range sources {
				counts[name] = db.Value[int64](tx, `SELECT count(*) FROM `+source)
			}
			return nil
		}))
		return counts
	}

	want := count()
	for _, step := range []struct {
		later time.Duration
		what  string
		gone  int64
	}{
		{30 * time.Second, "credentials", 0},
		{time.Minute, "credentials", 1},      // the ticket
		{15 * time.Minute, "credentials", 1}, // the sign-in code
		{time.Hour, "statuses", 1},
		{22 * time.Hour, "files", 0},
		{2 * time.Hour, "repeats files files", 1}, // the unposted file, and its one part
		{7 * 24 * time.Hour, "hands", want["hands"]},
		{10 * 365 * 24 * time.Hour, "credentials", 1}, // the session, which leaves the key and the token
	} {
		b.Advance(step.later)
		check(t, services.Core.Sweep(t.Context()))
		for what := range strings.FieldsSeq(step.what) {
			want[what] -= step.gone
		}
		if diff := cmp.Diff(want, count()); diff != "" {
			t.Fatalf("%v later (-want +got):\n%s", step.later, diff)
		}
	}
	b.Resume()
	if page := scout.Read("general"); len(page.Messages) != 1 {
		t.Errorf("general has %v", page.Messages)
	}
}
