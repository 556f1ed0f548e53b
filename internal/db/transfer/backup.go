// Package transfer copies a whole database. Backup copies the SQLite file. Export and Import move every row
// between engines and releases. Backup and Export read one snapshot, so they can run beside a server.
package transfer

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"aboard/internal/db"
)

// A backup is an SQLite database with a checksum trailer (the seal) after its last page, which SQLite ignores: this
// prefix, the SHA-256 of the pages in hex, and a line break. It is also marked as a backup, to tell one that has lost
// its trailer from one made by a release that wrote none.
const (
	sealPrefix = "\naboard backup sha256 "
	sealSize   = int64(len(sealPrefix) + 2*sha256.Size + 1)
)

// Backup copies one snapshot of the SQLite database in dir into an empty file,
// which the caller syncs. A server may be running meanwhile.
func Backup(ctx context.Context, dir, file string) error {
	// SQLite would take a relative name that starts with "file:" for a URI.
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	conn, err := db.Connect(ctx, db.Options{Dir: dir})
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `VACUUM INTO $1`, file); err != nil {
		return err
	}
	if err := db.MarkBackup(ctx, file); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	seal, err := sealOf(f)
	if err == nil {
		_, err = f.Write(seal)
	}
	return errors.Join(err, f.Close())
}

func sealOf(pages io.Reader) ([]byte, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, pages)
	return fmt.Appendf(nil, "%s%x\n", sealPrefix, hash.Sum(nil)), err
}

// Verify reads all of the SQLite database in dir, which no server may have open. It fails
// if the structure is damaged, or if it is a backup and any byte has changed since it was made.
func Verify(ctx context.Context, dir string) error {
	sealed, err := checkSeal(filepath.Join(dir, db.File))
	if err != nil {
		return err
	}
	conn, err := db.Connect(ctx, db.Options{Dir: dir})
	if err != nil {
		return err
	}
	defer conn.Close()
	marked, err := conn.IsBackup(ctx)
	if err != nil {
		return err
	}
	if marked && !sealed {
		return errors.New("its checksum is missing")
	}
	var verdict string
	if err := conn.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(verdict)
}

// checkSeal reports whether a file has a seal, and fails if that does not match.
func checkSeal(file string) (sealed bool, err error) {
	f, err := os.Open(file)
	if err != nil {
		return false, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.Size() < sealSize {
		return false, err
	}
	pages, found := info.Size()-sealSize, make([]byte, sealSize)
	if _, err := f.ReadAt(found, pages); err != nil || !bytes.HasPrefix(found, []byte(sealPrefix)) {
		return false, err
	}
	seal, err := sealOf(io.NewSectionReader(f, 0, pages))
	if err == nil && !bytes.Equal(seal, found) {
		err = errors.New("its checksum is wrong")
	}
	return true, err
}
