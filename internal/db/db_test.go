package db_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"aboard/internal/db"
	"aboard/internal/db/dbtest"
)

func open(t *testing.T, o db.Options) *db.DB {
	t.Helper()
	d, err := db.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { noError(t, d.Close()) })
	return d
}

func options(t *testing.T) db.Options { return db.Options{Dir: t.TempDir(), URL: dbtest.URL(t)} }

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func put(tx *db.Tx, name string) { tx.Exec(`INSERT INTO settings VALUES ($1, '')`, name) }

func names(t *testing.T, d *db.DB) (all []string) {
	t.Helper()
	noError(t, d.Read(t.Context(), func(tx *db.Tx) error {
		all = db.Values[string](tx, `SELECT name FROM settings ORDER BY name`)
		return nil
	}))
	return all
}

func TestAFailedOperationSpoilsNoOther(t *testing.T) {
	d := open(t, options(t))
	refused := errors.New("refused")
	failures := []func(*db.Tx, string) error{
		func(*db.Tx, string) error { return refused },
		func(tx *db.Tx, name string) error { put(tx, name); return refused },
		func(tx *db.Tx, name string) error { put(tx, name); put(tx, name); return nil },
		func(tx *db.Tx, name string) error { put(tx, name); panic("a bug") },
	}
	var want []string
	var all sync.WaitGroup
	for i := range 120 {
		name := fmt.Sprintf("%03d", i)
		if i%3 != 0 {
			want = append(want, name)
		}
		all.Go(func() {
			err := d.Write(t.Context(), "board", func(tx *db.Tx) error {
				if i%3 == 0 {
					return failures[i/3%len(failures)](tx, name)
				}
				put(tx, name)
				return nil
			})
			if (err != nil) != (i%3 == 0) {
				t.Errorf("write %d: %v", i, err)
			}
		})
	}
	all.Wait()
	if got := names(t, d); !slices.Equal(got, want) {
		t.Errorf("kept %v, want %v", got, want)
	}
}

func TestWritersOfOneKeyTakeTurnsAcrossProcesses(t *testing.T) {
	o := options(t)
	nodes := []*db.DB{open(t, o), open(t, o)}
	var all sync.WaitGroup
	for i := range 60 {
		all.Go(func() {
			noError(t, nodes[i%2].Write(t.Context(), "board", func(tx *db.Tx) error {
				put(tx, strconv.Itoa(db.Value[int](tx, `SELECT count(*) FROM settings`)))
				return nil
			}))
		})
	}
	all.Wait()
	if got := len(names(t, nodes[0])); got != 60 {
		t.Errorf("%d rows, want 60", got)
	}
}

func TestAWriteThatChangesNothingCommitsNothing(t *testing.T) {
	d := open(t, options(t))
	for range 3 {
		noError(t, d.Write(t.Context(), "board", func(tx *db.Tx) error {
			if db.Values[string](tx, `SELECT name FROM settings WHERE name = ANY($1)`, []string{"a", "b"}) == nil {
				put(tx, "b")
			}
			return nil
		}))
	}
	if got := d.Stats().Commits; got != 1 {
		t.Errorf("%d commits, want 1", got)
	}
}

func TestAReadCannotWrite(t *testing.T) {
	d := open(t, options(t))
	runs := 0
	err := d.Read(t.Context(), func(tx *db.Tx) error {
		runs++
		put(tx, "a")
		return nil
	})
	if err == nil || runs != 1 || names(t, d) != nil {
		t.Errorf("after %d runs: %v, and the table has %v", runs, err, names(t, d))
	}
}

func TestASignalReachesOtherNodesOnlyOnceCommitted(t *testing.T) {
	o := options(t)
	sender := open(t, o)
	hearer := sender
	heard := make(chan string, 10)
	if dbtest.Shared() {
		hearer = open(t, o)
	}
	hearer.OnSignal(func(signal string) { heard <- signal })
	if dbtest.Shared() {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go hearer.Listen(ctx)
		<-heard
	}
	_ = sender.Write(t.Context(), "board", func(tx *db.Tx) error { tx.Signal("undone"); return errors.New("refused") })
	noError(t, sender.Write(t.Context(), "board", func(tx *db.Tx) error { tx.Signal("done"); return nil }))
	if got := <-heard; got != "done" {
		t.Errorf("heard %q", got)
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	o := options(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			d, err := db.Open(t.Context(), o)
			if noError(t, err); err == nil {
				noError(t, d.Close())
			}
		})
	}
	all.Wait()
}

func TestASchemaFromANewerReleaseIsRefused(t *testing.T) {
	o := options(t)
	noError(t, open(t, o).Write(t.Context(), "", func(tx *db.Tx) error {
		tx.Exec(`INSERT INTO schema_versions (version_id, is_applied) VALUES (999, TRUE)`)
		return nil
	}))
	if _, err := db.Open(t.Context(), o); err == nil || !strings.Contains(err.Error(), "newer aboard") {
		t.Errorf("got %v", err)
	}
}

func TestACommitIsFlushedWhateverTheDefault(t *testing.T) {
	query, want := `PRAGMA fullfsync`, "1"
	if dbtest.Shared() {
		query, want = `SHOW synchronous_commit`, "on"
	}
	noError(t, open(t, options(t)).Write(t.Context(), "", func(tx *db.Tx) error {
		if got := db.Value[string](tx, query); got != want {
			t.Errorf("%s gives %s", query, got)
		}
		return nil
	}))
}
