package db

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// Conn is one plain connection, for work on a database as a whole. It
// migrates nothing, so a newer aboard can copy what an older one is serving.
type Conn struct {
	*sql.Conn
	pool   *sql.DB
	engine goose.Dialect
}

// Connect opens a Conn.
func Connect(ctx context.Context, o Options) (*Conn, error) {
	c := &Conn{engine: goose.DialectSQLite3}
	if o.URL != "" {
		config, err := parseURL(o.URL)
		if err != nil {
			return nil, err
		}
		c.engine, c.pool = goose.DialectPostgres, stdlib.OpenDB(*config.ConnConfig)
	} else {
		path, err := filepath.Abs(filepath.Join(o.Dir, File))
		if err != nil {
			return nil, err
		}
		options := url.Values{"mode": {"rw"}, "_pragma": {
			busyTimeout, "synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)", "cache_size(-32000)",
		}}
		c.pool, err = sql.Open("sqlite", sqliteDSN(path, options))
		if err != nil {
			return nil, err
		}
	}
	var err error
	c.Conn, err = c.pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, c.pool.Close())
	}
	return c, nil
}

func sqliteDSN(path string, options url.Values) string {
	source := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode(),
	}
	return source.String()
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's error may quote the password.
		return nil, errors.New("the database URL is not valid: it looks like postgres://user:password@host:5432/name")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	return config, nil
}

// Close ends the connection, and with it any transaction that has not committed.
func (c *Conn) Close() {
	_ = c.Conn.Close()
	_ = c.pool.Close()
}

// Shared reports whether the engine is PostgreSQL.
func (c *Conn) Shared() bool { return c.engine == goose.DialectPostgres }

// Exec runs statements in order, up to the first that fails.
func (c *Conn) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Number runs a query that gives one integer.
func (c *Conn) Number(ctx context.Context, query string) (n int64, err error) {
	err = c.QueryRowContext(ctx, query).Scan(&n)
	return n, err
}

// Version is that of the last migration that was applied, or 0 where aboard has never run.
func (c *Conn) Version(ctx context.Context) (int64, error) {
	exists := `SELECT count(*) FROM sqlite_schema WHERE name = 'schema_versions'`
	if c.Shared() {
		exists = `SELECT count(to_regclass('schema_versions'))`
	}
	if n, err := c.Number(ctx, exists); n == 0 {
		return 0, err
	}
	return c.Number(ctx, `SELECT coalesce(max(version_id), 0) FROM schema_versions`)
}

// MarkRestored records that the data came from a backup or an export. See Restored.
func (c *Conn) MarkRestored(ctx context.Context) error {
	_, err := c.ExecContext(ctx, addChoreSQL, string(Restored), 1)
	return err
}
