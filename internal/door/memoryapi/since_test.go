package memoryapi

import (
	"strings"
	"testing"
	"time"
)

func TestEverySpellingOfATimeIsRead(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-03-05T00:00:00Z": {"2026-03-05", "20260305", "2026-W10-4", "2026W104", " 2026-03-05 "},
		"2026-03-02T00:00:00Z": {"2026-W10"},
		"2025-12-29T00:00:00Z": {"2026-W01-1"},
		"2026-03-05T15:00:00Z": {"2026-03-05T15", "2026-03-05 15:00"},
		"2026-03-05T15:30:00Z": {
			"2026-03-05T15:30:00Z", "2026-03-05t15:30:00z", "2026-03-05 15:30:00", "20260305T153000", "2026-03-05T1530",
			"2026-03-05T17:30:00+02:00", "2026-03-05T17:30:00 02:00", "2026-03-05 17:30:00  0200",
			"2026-03-05T17:30+02",
			"2026-03-05T10:00:00-0530", "2026-03-05T15:30:10+00:00:10", "2026-03-05T15:30:00.000Z",
		},
		"2026-03-05T15:30:00.123456Z": {"2026-03-05T15:30:00.123456", "2026-03-05T15:30:00,123456789Z"},
	} {
		for _, spelling := range spellings {
			if at, ok := parseSince(spelling); !ok || at.Format(time.RFC3339Nano) != want {
				t.Errorf("%q gives %v, %v; want %s", spelling, at, ok, want)
			}
		}
	}
}

func TestWhatIsNoTimeIsRefused(t *testing.T) {
	for _, text := range []string{
		"yesterday", "2026", "2026-03", "1772724600", "1772724600000",
		"2026-02-30", "2026-13-01", "2026-00-10", "2025-W53", "2026-W00",
		"2026-03-05T25:00", "2026-03-05T15:61", "2026-03-05T15:30+25:00", "2026-03-05T15:30:00ZZ", "2026-03-05T",
	} {
		if at, ok := parseSince(text); ok {
			t.Errorf("%q gives %v", text, at)
		}
	}
}

func FuzzSinceAgreesWithRFC3339(f *testing.F) {
	f.Add("2026-03-05T17:30:00.5+02:00")
	f.Add("2026W104T1530 02")
	f.Fuzz(func(t *testing.T, text string) {
		at, ok := parseSince(text)
		want, err := time.Parse(time.RFC3339Nano, text)
		// The time package takes a few forms that the standard does not.
		if err != nil || want.Format(time.RFC3339Nano) != text || strings.Contains(text[19:], "24:") {
			return
		}
		if !ok || !at.Equal(want.Truncate(time.Microsecond)) {
			t.Fatalf("%q gives %v, %v; want %v", text, at, ok, want)
		}
	})
}
