package db

import (
	"context"
	"database/sql"
	"errors"
)

// A backup is an SQLite file whose user_version is 1.
const readBackupMark = "PRAGMA user_version"

// MarkBackup marks a copy of the SQLite file as a backup.
func MarkBackup(ctx context.Context, file string) error {
	copied, err := sql.Open("sqlite", sqliteDSN(file, nil))
	if err != nil {
		return err
	}
	_, err = copied.ExecContext(ctx, "PRAGMA user_version = 1")
	return errors.Join(err, copied.Close())
}

// IsBackup reports whether an SQLite database has that mark.
func (c *Conn) IsBackup(ctx context.Context) (bool, error) {
	mark, err := c.Number(ctx, readBackupMark)
	return mark != 0, err
}

// adoptBackup makes a live database of a backup that was put in place by hand.
func adoptBackup(ctx context.Context, pool *sql.DB) error {
	var mark int
	if err := pool.QueryRowContext(ctx, readBackupMark).Scan(&mark); err != nil || mark == 0 {
		return err
	}
	if _, err := pool.ExecContext(ctx, addChoreSQL, string(Restored), 1); err != nil {
		return err
	}
	_, err := pool.ExecContext(ctx, "PRAGMA user_version = 0")
	return err
}
