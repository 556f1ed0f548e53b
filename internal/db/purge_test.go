package db_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"aboard/internal/db"
	"aboard/internal/db/transfer"
)

func TestPurgeRemovesTheCopiesThatMovingRowsLeftBehind(t *testing.T) {
	dir := t.TempDir()
	store, err := db.Open(t.Context(), db.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	write := func(fn func(*db.Tx)) {
		t.Helper()
		if err := store.Write(t.Context(), "key", func(tx *db.Tx) error { fn(tx); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	const text = "correct-horse-battery"
	copies := func() (count int) {
		t.Helper()
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			count += bytes.Count(data, []byte(text))
		}
		return count
	}

	// Rows of many sizes, in no order, make pages split and trade rows.
	random := rand.New(rand.NewPCG(1, 2))
	write(func(tx *db.Tx) {
		for i := range 4000 {
			tx.Exec(`INSERT INTO settings (name, value) VALUES ($1, $2)`,
				fmt.Sprint(random.Int64(), i), strings.Repeat("x", random.IntN(300))+text)
		}
	})
	write(func(tx *db.Tx) {
		tx.Exec(`UPDATE settings SET value = replace(value, $1, $2)`, text, strings.Repeat("-", len(text)))
		tx.SchedulePurge([]string{"a text that is nowhere"})
	})
	// Closing empties the log, so that what is left is in the pages' free space.
	noError(t, store.Close())
	store = open(t, db.Options{Dir: dir})
	if copies() == 0 {
		t.Fatal("overwriting left no copy, so this no longer tests the wipe")
	}
	if err := store.Purge(t.Context()); err != nil {
		t.Fatal(err)
	}
	if count := copies(); count > 0 {
		t.Errorf("%d copies are left", count)
	}
	write(func(tx *db.Tx) {
		if rows := db.Value[int](tx, `SELECT count(*) FROM settings`); rows != 4000 {
			t.Errorf("%d rows are left", rows)
		}
	})
}

func TestPurgeBesideAWriterChangesNoRow(t *testing.T) {
	dir := t.TempDir()
	store, random := open(t, db.Options{Dir: dir}), rand.New(rand.NewPCG(3, 4))
	rows := map[string]string{}
	var purges sync.WaitGroup
	for range 40 {
		noError(t, store.Write(t.Context(), "key", func(tx *db.Tx) error {
			for range 50 {
				// Some rows overflow their page, and begin the next with the bytes that mark a b-tree page.
				name := fmt.Sprint(random.IntN(600))
				value := strings.Repeat("\r\n\x02\x05", random.IntN(1+random.IntN(3000)))
				tx.Exec(`DELETE FROM settings WHERE name = $1`, name)
				delete(rows, name)
				if random.IntN(4) > 0 {
					rows[name] = value
					tx.Exec(`INSERT INTO settings (name, value) VALUES ($1, $2)`, name, value)
				}
			}
			tx.SchedulePurge([]string{"\r\n\x02\x05"})
			return nil
		}))
		purges.Go(func() {
			if err := store.Purge(t.Context()); !errors.Is(err, db.ErrPurgeBlocked) {
				noError(t, err)
			}
		})
	}
	purges.Wait()
	stored := map[string]string{}
	noError(t, store.Read(t.Context(), func(tx *db.Tx) error {
		var name, value string
		tx.Each([]any{&name, &value}, func() { stored[name] = value }, `SELECT name, value FROM settings`)
		return nil
	}))
	if !maps.Equal(stored, rows) {
		t.Errorf("%d rows differ from the %d that were written", len(stored), len(rows))
	}
	noError(t, store.Close())
	noError(t, transfer.Verify(t.Context(), dir))
}
