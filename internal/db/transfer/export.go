package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"

	"aboard/internal/db"
	"aboard/internal/db/transfer/dump"
)

// Progress is called after each row with the number of rows copied so far, and the total.
type Progress func(done, total int64)

// Export writes every row of one snapshot, in a form that Import takes on
// either engine. Equal data gives equal bytes. A server may be running meanwhile.
func Export(ctx context.Context, o db.Options, out io.Writer, progress Progress) error {
	conn, err := db.Connect(ctx, o)
	if err != nil {
		return err
	}
	defer conn.Close()
	begin := "BEGIN"
	if conn.Shared() {
		begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	}
	if err := conn.Exec(ctx, begin); err != nil {
		return err
	}
	header, tables, err := readHeader(ctx, conn)
	if err != nil {
		return err
	}
	w, err := dump.Begin(out, header)
	if err != nil {
		return err
	}
	var done int64
	for _, t := range tables {
		onRow := func() {
			done++
			progress(done, header.Rows)
		}
		if err := exportTable(ctx, conn, t, w, onRow); err != nil {
			return fmt.Errorf("export %s: %w", t.name, err)
		}
	}
	return w.End()
}

func readHeader(ctx context.Context, conn *db.Conn) (header dump.Header, tables []*table, err error) {
	header.Schema, err = conn.Version(ctx)
	if err != nil {
		return header, nil, err
	}
	tables, err = catalog(ctx, header.Schema)
	if err != nil {
		return header, nil, err
	}
	for _, t := range tables {
		rows, err := conn.Number(ctx, `SELECT count(*) FROM `+t.name)
		if err != nil {
			return header, nil, err
		}
		header.Rows += rows
	}
	if header.Rows == 0 {
		err = errors.New(
			"there is no board in this database; give the --data or --database that `aboard serve` runs with")
	}
	return header, tables, err
}

func exportTable(ctx context.Context, conn *db.Conn, t *table, w *dump.Writer, onRow func()) error {
	if err := w.Table(t.name, t.columns); err != nil {
		return err
	}
	rows, err := conn.QueryContext(ctx, `SELECT `+t.columnList()+` FROM `+t.name+` ORDER BY `+t.key)
	if err != nil {
		return err
	}
	defer rows.Close()
	for row := t.row(); rows.Next(); onRow() {
		if err := rows.Scan(row...); err != nil {
			return err
		}
		if err := w.Row(row); err != nil {
			return err
		}
	}
	return rows.Err()
}
