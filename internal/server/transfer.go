package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"aboard/internal/db"
	"aboard/internal/db/transfer"
)

// sqliteMagic opens every SQLite database, and so every backup.
const sqliteMagic = "SQLite format 3\x00"

// existingStore returns the store's options, and an error if the SQLite file is missing, so that a command does not
// create a new store at a mistyped path.
func (c Config) existingStore() (db.Options, error) {
	s, err := c.resolve()
	_, statErr := os.Stat(filepath.Join(s.Data, db.File))
	if err == nil && s.Database == "" && errors.Is(statErr, fs.ErrNotExist) {
		err = fmt.Errorf("there is no board in %s; give the --data or --database that `aboard serve` runs with", s.Data)
	}
	return db.Options{Dir: s.Data, URL: s.Database}, err
}

// Backup copies the SQLite store into an empty file. It works beside a running server.
func Backup(ctx context.Context, config Config, file string) error {
	if config.Database != "" {
		return errors.New("a backup is a copy of the SQLite file; for PostgreSQL use `aboard admin export` or pg_dump")
	}
	store, err := config.existingStore()
	if err != nil {
		return err
	}
	return transfer.Backup(ctx, store.Dir, file)
}

// Export writes the whole store, credentials' hashes included. It works beside a running server.
func Export(ctx context.Context, config Config, out io.Writer, progress func(done, total int64)) error {
	store, err := config.existingStore()
	if err != nil {
		return err
	}
	return transfer.Export(ctx, store, out, progress)
}

// Import fills a store that has no board from an export or a backup. If it fails, the store is as it was.
func Import(ctx context.Context, config Config, in io.Reader, progress func(done, total int64)) (err error) {
	resolved, err := config.resolve()
	if err != nil {
		return err
	}
	s := &Server{settings: resolved}
	defer func() { err = errors.Join(err, s.runClosers()) }()
	if err := s.lockData(); err != nil {
		return err
	}
	store, missingErr := config.existingStore()
	defer func() {
		if err != nil && missingErr != nil {
			_ = os.Remove(filepath.Join(s.Data, db.File)) // It is empty, if it was made at all.
		}
	}()

	buffered := bufio.NewReader(in)
	if start, _ := buffered.Peek(len(sqliteMagic)); string(start) == sqliteMagic {
		return restore(ctx, store, buffered, progress)
	}
	return transfer.Import(ctx, store, buffered, progress)
}

// restore imports a backup, by way of a copy, so that the backup itself is only ever read.
func restore(ctx context.Context, store db.Options, backup io.Reader, progress transfer.Progress) error {
	dir, err := os.MkdirTemp("", "aboard-restore")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file, err := os.Create(filepath.Join(dir, db.File))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, backup)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := transfer.Verify(ctx, dir); err != nil {
		return fmt.Errorf("the backup is damaged, changed or cut short: %w", err)
	}

	in, out := io.Pipe()
	exported := make(chan struct{})
	go func() {
		defer close(exported)
		out.CloseWithError(transfer.Export(ctx, db.Options{Dir: dir}, out, func(_, _ int64) {}))
	}()
	err = transfer.Import(ctx, store, in, progress)
	in.Close()
	<-exported
	return err
}

// InStore reports whether a file is the database, or one that SQLite keeps beside it, in a directory that has been
// served.
func InStore(file string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(file), lockFile))
	name := filepath.Base(file)
	return err == nil && (name == db.File || name == lockFile || strings.HasPrefix(name, db.File+"-"))
}
