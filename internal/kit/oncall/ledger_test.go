package oncall

import (
	"path/filepath"
	"testing"
	"time"
)

func TestAStartCountsForAnHour(t *testing.T) {
	l := &ledger{file: filepath.Join(t.TempDir(), "ledger.json")}
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, after := range []time.Duration{0, 10 * time.Minute, 20 * time.Minute} {
		if err := l.start(record{Hand: "hand", StartedAt: noon.Add(after)}); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		limit     int
		now, want time.Duration
	}{
		{4, 30 * time.Minute, 0},
		{3, 30 * time.Minute, 30 * time.Minute},
		{2, 30 * time.Minute, 40 * time.Minute},
		{3, time.Hour, 0},
		{2, time.Hour, 10 * time.Minute},
	} {
		if got := l.untilNextStart(c.limit, noon.Add(c.now)); got != c.want {
			t.Errorf("with a limit of %d, after %s: got %s, want %s", c.limit, c.now, got, c.want)
		}
	}
}
