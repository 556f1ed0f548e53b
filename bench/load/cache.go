package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aboard/internal/db"

	"github.com/gofrs/flock"
)

// cacheTTL is under a week, after which the server forgets idle hands.
const cacheTTL = 6 * 24 * time.Hour

// filled starts a server on a copy of a board with size messages. The board is built once and cached.
func (b *bench) filled(row string, size int) (*roster, error) {
	// A board of an older schema would be measured while it is still being upgraded.
	schema, err := db.Migrations(false)
	if err != nil {
		return nil, err
	}
	source := strings.Join(slices.Concat(schema, b.corpus.lines), "\n")
	home := filepath.Join(b.cache, fmt.Sprintf("%d-%08x", size, crc32.ChecksumIEEE([]byte(source))))
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	// Another run may be filling the same board.
	lock := flock.New(filepath.Join(home, "lock"))
	if _, err := lock.TryLockContext(b.ctx, time.Second); err != nil {
		return nil, err
	}
	defer lock.Close()
	data, rosterFile := filepath.Join(home, "data"), filepath.Join(home, "roster.json")
	if info, err := os.Stat(rosterFile); err != nil || time.Since(info.ModTime()) > cacheTTL {
		if err := b.refill(data, rosterFile, size); err != nil {
			return nil, fmt.Errorf("fill a board: %w", err)
		}
	}
	saved, err := os.ReadFile(rosterFile)
	if err != nil {
		return nil, err
	}
	var r roster
	if err := json.Unmarshal(saved, &r); err != nil {
		return nil, fmt.Errorf("%s: %w", rosterFile, err)
	}
	dir, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, os.DirFS(data)); err != nil {
		return nil, err
	}
	node, err := b.startAboard(fmt.Sprint(row, "-", size), store{data: dir})
	if err != nil {
		return nil, err
	}
	for _, agents := range [][]agent{r.Crew, r.StaleAgents} {
		for i := range agents {
			agents[i].node, agents[i].hand = node, "main"
		}
	}
	return &r, nil
}

// refill writes the roster last, so that an interrupted fill is never used.
func (b *bench) refill(data, rosterFile string, size int) error {
	for _, old := range []string{rosterFile, data} {
		if err := os.RemoveAll(old); err != nil {
			return err
		}
	}
	fmt.Printf("\nFilling a board with %d messages in %s\n", size, data)
	began := time.Now()
	r, err := b.fill(data, size)
	if err != nil {
		return err
	}
	fmt.Println("That took", time.Since(began).Round(time.Second))
	saved, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(rosterFile, saved, 0o600)
}
