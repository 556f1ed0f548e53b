package db

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

var errPooler = errors.New("the URL leads to a pooler in transaction or statement mode, through which nodes cannot " +
	"notify each other; connect to PostgreSQL directly, or through a pooler in session mode")

// migratePostgres checks that the database will do, and brings its schema up to date.
// It holds a lock meanwhile, so that nodes that start together migrate once.
func migratePostgres(ctx context.Context, config *pgx.ConnConfig) (schema string, err error) {
	// A prepared statement would fail obscurely behind a pooler, and stay on its connection.
	plain := config.Copy()
	plain.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	conn, err := pgx.ConnectConfig(ctx, plain)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(context.WithoutCancel(ctx)) }()
	if err := checkOwnSession(ctx, conn); err != nil {
		return "", err
	}
	var encoding string
	var exists bool
	err = conn.QueryRow(ctx, `SELECT current_setting('server_encoding'), current_schema() IS NOT NULL,
		coalesce(current_schema(), (parse_ident(nullif(current_setting('search_path'), ''), FALSE))[1], '')`).
		Scan(&encoding, &exists, &schema)
	if err != nil {
		return "", err
	}
	if encoding != "UTF8" {
		return "", fmt.Errorf("the database's encoding is %s; create it with ENCODING 'UTF8'", encoding)
	}
	// The lock ends with the connection's transaction, so no failure can leave it held.
	const begin = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; " + lockSQL
	if _, err := conn.Exec(ctx, begin, schema+" migration"); err != nil {
		return "", err
	}
	pool := stdlib.OpenDB(*config)
	defer func() { err = errors.Join(err, pool.Close()) }()
	if !exists {
		if schema == "" || schema == "$user" {
			return "", errors.New(
				"the search path has no schema that this user may use; make one, and add search_path=NAME to the URL")
		}
		//nolint:gosec // The name is quoted.
		create := "CREATE SCHEMA IF NOT EXISTS " + pgx.Identifier{schema}.Sanitize()
		if _, err := pool.ExecContext(ctx, create); err != nil {
			return "", fmt.Errorf("make the schema %s, which search_path names; have the database's owner make it: %w",
				schema, err)
		}
	}
	return schema, migrate(ctx, pool, goose.DialectPostgres)
}

// checkOwnSession fails if a connection does not keep one server process to itself. Behind
// a pooler in transaction mode, a second client is handed the same one, or the first another.
func checkOwnSession(ctx context.Context, conn *pgx.Conn) error {
	second, err := pgx.ConnectConfig(ctx, conn.Config())
	if err != nil {
		return err
	}
	defer func() { _ = second.Close(context.WithoutCancel(ctx)) }()
	var pids [4]int64
	for i, c := range []*pgx.Conn{conn, second, second, conn} {
		if err := c.QueryRow(ctx, `SELECT pg_backend_pid()`).Scan(&pids[i]); err != nil {
			return err
		}
	}
	if pids[0] == pids[1] || pids[1] != pids[2] || pids[0] != pids[3] {
		return errPooler
	}
	return nil
}
