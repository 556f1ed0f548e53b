package db

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"aboard/internal/fault"
)

// File is the name of the SQLite database in its directory.
const File = "aboard.db"

// busyTimeout is how long, in milliseconds, a connection waits for another process's lock.
const busyTimeout = "busy_timeout(10000)"

// maxPrepared bounds a connection's cache against queries that are built on the fly.
const maxPrepared = 400

// sqlite is one writing connection beside a pool of readers.
type sqlite struct {
	pool            *sql.DB
	writer, readers chan *sqliteConn
	closed          chan struct{}
}

func openSQLite(ctx context.Context, dir string) (*sqlite, error) {
	path, err := makeFile(dir)
	if err != nil {
		return nil, fmt.Errorf("open the data directory: %w", err)
	}
	pragmas := url.Values{"_txlock": {"immediate"}, "_pragma": {
		busyTimeout, "journal_mode(WAL)", "synchronous(FULL)", "secure_delete(ON)",
		"fullfsync(ON)", // Without it, macOS leaves a commit in the drive's cache.
		"temp_store(MEMORY)", "wal_autocheckpoint(4000)", "journal_size_limit(33554432)",
	}}
	pool, err := sql.Open("sqlite", sqliteDSN(path, pragmas))
	if err != nil {
		return nil, err
	}
	if err := migrateSQLite(ctx, pool, path); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), pool.Close())
	}
	e := &sqlite{
		pool:    pool,
		writer:  make(chan *sqliteConn, 1),
		readers: make(chan *sqliteConn, min(2*runtime.GOMAXPROCS(0)+2, 16)),
		closed:  make(chan struct{}),
	}
	e.writer <- &sqliteConn{pool: pool, home: e.writer, setup: "PRAGMA cache_size = -16000"}
	for range cap(e.readers) {
		e.readers <- &sqliteConn{pool: pool, home: e.readers, setup: "PRAGMA query_only = ON"}
	}
	if err := e.connect(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), e.close())
	}
	return e, nil
}

// connect opens every connection and its files now, so that no request needs a descriptor later.
func (e *sqlite) connect() (err error) {
	for _, from := range []chan *sqliteConn{e.writer, e.readers} {
		for range cap(from) {
			c := <-from
			err = errors.Join(err, c.exec("PRAGMA schema_version", nil)) // The first read opens the log.
			from <- c
		}
	}
	return err
}

// makeFile makes the database file private. SQLite gives its log the same mode.
func makeFile(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// Closing a file that this process has open in SQLite would drop its locks, hence O_EXCL.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return path, nil
	}
	if err != nil {
		return "", err
	}
	return path, file.Close()
}

func migrateSQLite(ctx context.Context, pool *sql.DB, path string) error {
	lock := flock.New(path + "-migrating")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	err := migrate(ctx, pool, goose.DialectSQLite3)
	if err == nil {
		err = adoptBackup(ctx, pool)
	}
	return errors.Join(err, lock.Unlock())
}

func (e *sqlite) read(ctx context.Context) (session, error) {
	return e.begin(ctx, e.readers, "BEGIN")
}

func (e *sqlite) maxReads() int { return cap(e.readers) }

func (e *sqlite) write(string) (session, error) {
	return e.begin(context.Background(), e.writer, "BEGIN IMMEDIATE")
}

func (e *sqlite) begin(ctx context.Context, from chan *sqliteConn, begin string) (session, error) {
	c, err := e.acquire(ctx, from)
	if err != nil {
		return nil, err
	}
	if err := c.exec(begin, nil); err != nil {
		from <- c
		return nil, err
	}
	return c, nil
}

func (e *sqlite) acquire(ctx context.Context, from chan *sqliteConn) (*sqliteConn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case c := <-from:
		return c, nil
	case <-e.closed:
		return nil, errClosed()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (*sqlite) explain(err error) error {
	cause, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return err
	}
	switch cause.Code() & 0xff {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return fault.New(fault.Unavailable,
			"The server's disk is full or failing, so nothing was saved. Try again once it has room.").
			WithCause(fmt.Errorf("%w: %w", ErrCannotWrite, err))
	case codes.SQLITE_BUSY:
		return fault.New(fault.Unavailable, "Another process has the database locked. Try again.").WithCause(err)
	}
	return err
}

func (e *sqlite) close() error {
	close(e.closed)
	var err error
	for _, from := range []chan *sqliteConn{e.readers, e.writer} {
		for range cap(from) {
			if c := <-from; c.conn != nil {
				c.closeStatements()
				err = errors.Join(err, c.conn.Close())
			}
		}
	}
	return errors.Join(err, e.pool.Close())
}

// sqliteConn is a connection with its prepared statements.
// They run without a context, for which the driver would start a goroutine each time.
type sqliteConn struct {
	pool     *sql.DB
	home     chan *sqliteConn
	setup    string
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

var (
	anyOf = regexp.MustCompile(`= ANY\((\$\d+)\)`)
	via   = regexp.MustCompile(`/\* via (\w+) \*/`)
)

// sqliteSQL rewrites a query for SQLite, which takes a list as JSON. It also applies index hints: without statistics,
// SQLite would walk a primary key rather than use a partial index.
func sqliteSQL(query string) string {
	return via.ReplaceAllString(anyOf.ReplaceAllString(query, "IN (SELECT value FROM json_each($1))"), "INDEXED BY $1")
}

func sqliteArgs(args []any) []any {
	for i, arg := range args {
		switch arg.(type) {
		case []string, []int64:
			list, _ := json.Marshal(arg) // Strings and numbers always encode.
			args = slices.Clone(args)
			args[i] = string(list)
		}
	}
	return args
}

func (c *sqliteConn) prepare(query string) (*sql.Stmt, error) {
	if stmt := c.prepared[query]; stmt != nil {
		return stmt, nil
	}
	ctx := context.Background()
	if c.conn == nil {
		conn, err := c.pool.Conn(ctx)
		if err != nil {
			return nil, err
		}
		if _, err := conn.ExecContext(ctx, c.setup); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		c.conn, c.prepared = conn, map[string]*sql.Stmt{}
	}
	if len(c.prepared) >= maxPrepared {
		c.closeStatements()
	}
	stmt, err := c.conn.PrepareContext(ctx, sqliteSQL(query))
	if err == nil {
		c.prepared[query] = stmt
	}
	return stmt, err
}

func (c *sqliteConn) closeStatements() {
	for _, stmt := range c.prepared {
		_ = stmt.Close() // It only repeats the error of the statement's last run.
	}
	clear(c.prepared)
}

func (c *sqliteConn) exec(query string, args []any) error {
	stmt, err := c.prepare(query)
	if err == nil {
		_, err = stmt.ExecContext(context.Background(), sqliteArgs(args)...)
	}
	return wrapQueryError(query, err)
}

func (c *sqliteConn) query(query string, args []any, row func(func(...any) error) error) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return wrapQueryError(query, err)
	}
	rows, err := stmt.QueryContext(context.Background(), sqliteArgs(args)...)
	if err != nil {
		return wrapQueryError(query, err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := row(rows.Scan); err != nil {
			return wrapQueryError(query, err)
		}
	}
	return wrapQueryError(query, rows.Err())
}

func (c *sqliteConn) commit([]string) error {
	if err := c.exec("COMMIT", nil); err != nil {
		c.rollback()
		return err
	}
	c.home <- c
	return nil
}

func (c *sqliteConn) rollback() {
	_ = c.exec("ROLLBACK", nil) // It fails when SQLite has rolled back by itself.
	c.home <- c
}

// wrapQueryError names the query that an error came from. Its arguments are users' text, and stay out.
func wrapQueryError(query string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.80s: %w", strings.Join(strings.Fields(query), " "), err)
}
