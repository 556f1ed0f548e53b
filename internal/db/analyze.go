package db

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// PostgreSQL keeps a plan until its tables are analysed again, and a plan for an empty table may read a whole board.
// Autovacuum looks only once a minute, so a node that is filling a new database has the tables analysed itself.

// analyzeEvery is how many statements a node writes between two looks.
const analyzeEvery = 1000

// doubledSQL finds the tables that have doubled since they were last analysed.
const doubledSQL = `SELECT oid::regclass::text FROM pg_class
	WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND relkind = 'r'
	AND pg_relation_size(oid) / current_setting('block_size')::int > greatest(8, 2 * relpages)`

// noteWritten counts a commit's statements, and starts a look when one is due.
func (e *postgres) noteWritten(statements int) {
	if e.unanalyzed.Add(int64(statements)) < analyzeEvery || e.analyzing.Swap(true) {
		return
	}
	e.unanalyzed.Store(0)
	go func() {
		defer e.analyzing.Store(false)
		_ = e.analyzeDoubled(context.Background()) // If it fails, autovacuum does it later.
	}()
}

func (e *postgres) analyzeDoubled(ctx context.Context) error {
	conn, err := e.acquire(ctx, e.writers) // Closing the pool waits for it.
	if err != nil {
		return err
	}
	defer conn.Release()
	rows, _ := conn.Query(ctx, doubledSQL) // CollectRows returns the error.
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil && len(tables) > 0 {
		_, err = conn.Exec(ctx, "ANALYZE (SKIP_LOCKED) "+strings.Join(tables, ", "))
	}
	return err
}
