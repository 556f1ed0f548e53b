package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"aboard/internal/db"
	"aboard/internal/db/transfer/dump"
)

// Import fills a database that has no board from what Export wrote, in one transaction.
//
// The tables are made again as they were at the file's version, filled, and
// then migrated, so an old file goes through the same steps as an old database.
func Import(ctx context.Context, o db.Options, in io.Reader, progress Progress) error {
	r, err := dump.Open(in)
	if err != nil {
		return err
	}
	tables, err := catalog(ctx, r.Schema)
	if err != nil {
		return r.Errorf("%w", err)
	}
	conn, err := connectEmpty(ctx, o)
	if err != nil {
		return err
	}
	defer conn.Close()
	steps, err := db.Migrations(conn.Shared())
	if err != nil {
		return err
	}
	if err := dropTables(ctx, conn, int64(len(steps))); err != nil {
		return err
	}
	then := max(0, r.Schema)
	if err := conn.Exec(ctx, steps[:then]...); err != nil {
		return err
	}
	if err := importTables(ctx, conn, tables, r, progress); err != nil {
		return err
	}
	if err := conn.Exec(ctx, steps[then:]...); err != nil {
		return err
	}
	if err := conn.MarkRestored(ctx); err != nil {
		return err
	}
	return conn.Exec(context.WithoutCancel(ctx), "COMMIT")
}

// connectEmpty migrates a database that has no board, and begins a transaction that keeps others from creating one.
func connectEmpty(ctx context.Context, o db.Options) (*db.Conn, error) {
	store, err := db.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := store.Close(); err != nil {
		return nil, err
	}
	conn, err := db.Connect(ctx, o)
	if err != nil {
		return nil, err
	}
	checkEmpty := func() error {
		boards, err := conn.Number(ctx, `SELECT count(*) FROM boards`)
		if boards > 0 {
			return errors.New("this database already has a board, and an import never merges or overwrites; " +
				"give a new --data directory or an empty --database")
		}
		return err
	}
	begin := "BEGIN IMMEDIATE"
	if conn.Shared() {
		begin = "BEGIN; LOCK TABLE boards"
	}
	// Check before locking as well as after, so as not to stall a board that is in use.
	err = checkEmpty()
	if err == nil {
		err = conn.Exec(ctx, begin)
	}
	if err == nil {
		err = checkEmpty()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func dropTables(ctx context.Context, conn *db.Conn, version int64) error {
	tables, err := catalog(ctx, version)
	if err != nil {
		return err
	}
	drops := []string{"DROP TABLE IF EXISTS presence", "DROP TABLE chores"} // These are never exported.
	for _, t := range tables {
		drops = append(drops, "DROP TABLE "+t.name)
	}
	return conn.Exec(ctx, drops...)
}

func importTables(ctx context.Context, conn *db.Conn, tables []*table, r *dump.Reader, progress Progress) error {
	var done int64
	for {
		name, columns, err := r.Table()
		if err != nil {
			return err
		}
		if name == "" {
			break
		}
		i := slices.IndexFunc(tables, func(t *table) bool { return t.name == name && slices.Equal(t.columns, columns) })
		if i < 0 {
			return r.Errorf("version %d of the data has no table %.40q with these columns, or it came before",
				r.Schema, name)
		}
		t := tables[i]
		tables = slices.Delete(tables, i, i+1)

		var readErr error
		row := t.row()
		err = importTable(ctx, conn, t, func() (values []any, _ error) {
			var more bool
			more, readErr = r.Row(row)
			if !more {
				return nil, readErr
			}
			done++
			progress(done, r.Rows)
			for _, pointer := range row {
				values = append(values, reflect.ValueOf(pointer).Elem().Interface())
			}
			return values, nil
		})
		if readErr != nil {
			return readErr
		}
		if err != nil {
			return r.Errorf("store the rows of %s up to here: %w", name, err)
		}
	}
	if len(tables) > 0 || done != r.Rows || done == 0 {
		return r.Errorf("the export ends with %d of its %d rows, and without %d of its tables",
			done, r.Rows, len(tables))
	}
	return nil
}

// importTable inserts rows until next gives none.
func importTable(ctx context.Context, conn *db.Conn, t *table, next func() ([]any, error)) error {
	if conn.Shared() {
		return conn.Raw(func(driver any) error {
			pg, _ := driver.(*stdlib.Conn)
			_, err := pg.Conn().CopyFrom(ctx, pgx.Identifier{t.name}, t.columns, pgx.CopyFromFunc(next))
			return err
		})
	}
	query := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (?%s)`,
		t.name, t.columnList(), strings.Repeat(", ?", len(t.columns)-1))
	insert, err := conn.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer insert.Close()
	// The driver starts a goroutine for each statement that can be cancelled.
	for steady := context.WithoutCancel(ctx); ctx.Err() == nil; {
		values, err := next()
		if values == nil {
			return err
		}
		if _, err := insert.ExecContext(steady, values...); err != nil {
			return err
		}
	}
	return ctx.Err()
}
