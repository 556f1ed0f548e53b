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

// direct is one plain connection, for work on a database as a whole. It
// migrates nothing, so a newer aboard can copy what an older one is serving.
type direct struct {
	*sql.Conn
	pool   *sql.DB
	engine goose.Dialect
}

func connect(ctx context.Context, o Options) (*direct, error) {
	d := &direct{engine: goose.DialectSQLite3}
	if o.URL != "" {
		config, err := parseURL(o.URL)
		if err != nil {
			return nil, err
		}
		d.engine, d.pool = goose.DialectPostgres, stdlib.OpenDB(*config.ConnConfig)
	} else {
		path, err := filepath.Abs(filepath.Join(o.Dir, File))
		if err != nil {
			return nil, err
		}
		options := url.Values{"mode": {"rw"}, "_pragma": {
			busyTimeout, "synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)", "cache_size(-32000)",
		}}
		if d.pool, err = sql.Open("sqlite", liteSource(path, options)); err != nil {
			return nil, err
		}
	}
	var err error
	if d.Conn, err = d.pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, d.pool.Close())
	}
	return d, nil
}

func liteSource(path string, options url.Values) string {
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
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

// close ends the connection, and with it any transaction that has not committed.
func (d *direct) close() {
	_ = d.Close()
	_ = d.pool.Close()
}

func (d *direct) shared() bool { return d.engine == goose.DialectPostgres }

func (d *direct) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := d.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (d *direct) number(ctx context.Context, query string) (n int64, err error) {
	err = d.QueryRowContext(ctx, query).Scan(&n)
	return n, err
}

// version is that of the last migration that was applied, or 0 where aboard has never run.
func (d *direct) version(ctx context.Context) (int64, error) {
	exists := `SELECT count(*) FROM sqlite_schema WHERE name = 'schema_versions'`
	if d.shared() {
		exists = `SELECT count(to_regclass('schema_versions'))`
	}
	if n, err := d.number(ctx, exists); n == 0 {
		return 0, err
	}
	return d.number(ctx, `SELECT coalesce(max(version_id), 0) FROM schema_versions`)
}
