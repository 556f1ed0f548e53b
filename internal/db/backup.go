package db

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// A backup is an SQLite database with a seal after its last page, which SQLite ignores:
// this prefix, the SHA-256 of the pages in hex, and a line break. Its user_version is 1,
// so that one which has lost its seal is told from a backup of a release that made none.
const (
	sealPrefix = "\naboard backup sha256 "
	sealSize   = int64(len(sealPrefix) + 2*sha256.Size + 1)
	markBackup = "PRAGMA user_version = 1"
	readMark   = "PRAGMA user_version"
)

// Backup copies one snapshot of the SQLite database in dir into an empty file,
// which the caller syncs. A server may be running meanwhile.
func Backup(ctx context.Context, dir, file string) error {
	// SQLite would take a relative name that starts with "file:" for a URI.
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	d, err := connect(ctx, Options{Dir: dir})
	if err != nil {
		return err
	}
	defer d.close()
	if _, err := d.ExecContext(ctx, `VACUUM INTO $1`, file); err != nil {
		return err
	}
	copied, err := sql.Open("sqlite", liteSource(file, nil))
	if err != nil {
		return err
	}
	_, err = copied.ExecContext(ctx, markBackup)
	if err := errors.Join(err, copied.Close()); err != nil {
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
	sealed, err := checkSeal(filepath.Join(dir, File))
	if err != nil {
		return err
	}
	d, err := connect(ctx, Options{Dir: dir})
	if err != nil {
		return err
	}
	defer d.close()
	mark, err := d.number(ctx, readMark)
	if err != nil {
		return err
	}
	if mark != 0 && !sealed {
		return errors.New("its checksum is missing")
	}
	var verdict string
	if err := d.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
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

// adoptBackup makes a live database of a backup that was put in place by hand.
func adoptBackup(ctx context.Context, pool *sql.DB) error {
	var mark int
	if err := pool.QueryRowContext(ctx, readMark).Scan(&mark); err != nil || mark == 0 {
		return err
	}
	if _, err := pool.ExecContext(ctx, oweSQL, string(Restored), 1); err != nil {
		return err
	}
	_, err := pool.ExecContext(ctx, "PRAGMA user_version = 0")
	return err
}
