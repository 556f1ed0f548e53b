package transfer

import (
	"context"
	"database/sql"
	"strings"

	"aboard/internal/db"
)

// table is one that both engines have, so its rows can move between them.
type table struct {
	name    string
	columns []string
	types   []string
	key     string // the columns of its primary key
}

// catalog lists the tables of a version. It asks a scratch database that has
// had just those migrations, so a new table cannot be forgotten, and another
// program's tables in the same PostgreSQL schema are never touched.
func catalog(ctx context.Context, version int64) ([]*table, error) {
	steps, err := db.Migrations(false)
	if err != nil {
		return nil, err
	}
	if known := int64(len(steps)); version > known {
		return nil, db.NewerFormatError(version, known)
	}
	scratch, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	scratch.SetMaxOpenConns(1)
	if _, err := scratch.ExecContext(ctx, strings.Join(steps[:max(0, version)], ";\n")); err != nil {
		return nil, err
	}
	rows, err := scratch.QueryContext(ctx, `
		SELECT t.name, group_concat(c.name ORDER BY c.cid), group_concat(c.type ORDER BY c.cid),
			group_concat('"' || c.name || '"' ORDER BY c.pk) FILTER (WHERE c.pk > 0)
		FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name <> 'chores'
		GROUP BY t.name ORDER BY t.name`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var tables []*table
	for rows.Next() {
		var t table
		var columns, types string
		if err := rows.Scan(&t.name, &columns, &types, &t.key); err != nil {
			return nil, err
		}
		t.columns, t.types = strings.Split(columns, ","), strings.Split(types, ",")
		tables = append(tables, &t)
	}
	return tables, rows.Err()
}

func (t *table) columnList() string { return `"` + strings.Join(t.columns, `", "`) + `"` }

// row returns pointers to one row's values, in types that both engines and JSON agree on.
func (t *table) row() []any {
	row := make([]any, len(t.types))
	for i, kind := range t.types {
		switch kind {
		case "BIGINT", "INTEGER":
			row[i] = new(int64)
		case "BOOLEAN":
			row[i] = new(bool)
		case "BLOB":
			row[i] = new([]byte)
		default:
			row[i] = new(string)
		}
	}
	return row
}
