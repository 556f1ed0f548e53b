package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aboard/internal/db/dbtest"
)

func TestALogIsReplayedAndCounted(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"day.raw.txt": `[10:00] <Nick_1> how do I mount a disk?
=== all has joined #ubuntu
[10:01] <all> nick_1: try <mount> & see
[10:01] <nick-1> note: this names nobody
[10:02] <Nick_1> all, 谢谢
[10:02] <[]>
[10:03]  * [] waves
`,
		"day.annotation.txt": "0 0 -\n0 2 -\n2 4 -\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := run(t.Context(), dir, dbtest.URL(t), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	got, want := strings.Join(strings.Fields(out.String()), " "), "all 4 5 5 5 2 2 2 2 0 0"
	if !strings.HasSuffix(got, want) {
		t.Errorf("want the totals %q in\n%s", want, &out)
	}
}
