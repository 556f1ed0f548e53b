package db

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aboard/internal/fault"
)

const (
	connectTimeout = 5 * time.Second
	// lockSQL serialises the transactions that name one key in one schema.
	lockSQL = `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`
	// Every query is written for an index. A plan is made once a connection,
	// often while the tables are still empty, so scans are ruled out up front.
	// A node that hangs inside a transaction must not keep a board locked.
	// A commit must be on disk before it is answered, whatever the server's default.
	sessionSQL = `SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off;
		SET idle_in_transaction_session_timeout = '60s';
		SELECT set_config('synchronous_commit', 'on', FALSE) WHERE current_setting('synchronous_commit') = 'off'`
)

// postgres has separate pools, so that a flood of reads cannot starve the writers.
type postgres struct {
	readers, writers *pgxpool.Pool
	schema           string
	node             string // tells this process's notifications from the others'
	watchdog         watchdog
	unanalyzed       atomic.Int64 // statements written; see analyze.go
	analyzing        atomic.Bool
}

func openPostgres(ctx context.Context, url string) (*postgres, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	e := &postgres{node: rand.Text()}
	e.schema, err = migratePostgres(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		e.watchdog.watch(conn)
		_, err := conn.Exec(ctx, sessionSQL)
		if err != nil {
			e.watchdog.forget(conn)
		}
		return err
	}
	config.BeforeClose = e.watchdog.forget
	background := context.WithoutCancel(ctx)
	e.readers, err = pgxpool.NewWithConfig(background, config)
	if err != nil {
		return nil, err
	}
	e.writers, err = pgxpool.NewWithConfig(background, config.Copy())
	if err != nil {
		e.readers.Close()
		return nil, err
	}
	return e, nil
}

func (e *postgres) acquire(ctx context.Context, pool *pgxpool.Pool) (*pgxpool.Conn, error) {
	if e.watchdog.unresponsive.Load() {
		return nil, errUnresponsive
	}
	return pool.Acquire(ctx)
}

func (e *postgres) read(ctx context.Context) (session, error) {
	return e.begin(ctx, e.readers, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
}

func (e *postgres) maxReads() int { return int(e.readers.Config().MaxConns) }

func (e *postgres) write(key string) (session, error) {
	s, err := e.begin(context.Background(), e.writers, "BEGIN ISOLATION LEVEL READ COMMITTED")
	if err != nil {
		return nil, err
	}
	s.batch.Queue(lockSQL, e.schema+"/"+key)
	return s, nil
}

// reset drops every connection. When one has broken, the others have too.
func (e *postgres) reset() {
	e.readers.Reset()
	e.writers.Reset()
}

func (e *postgres) explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		if cause.Code == "53100" || cause.Code == "25006" {
			err = fmt.Errorf("%w: %w", ErrCannotWrite, err)
		}
		if cause.Code == "53100" {
			return fault.New(fault.Unavailable,
				"The database's disk is full, so nothing was saved. Try again once it has room.").WithCause(err)
		}
		// The classes of connection failure, lack of resources and shutdown, and a server turned standby.
		class := cause.Code[:2]
		unreachable = unreachable || class == "08" || class == "53" || class == "57" ||
			cause.Code == "25006" || cause.Code == "25P03"
	}
	_, broken := errors.AsType[net.Error](err)
	if unreachable || broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrConnClosed) {
		e.reset()
		return fault.New(fault.Unavailable, "The database is not answering. Try again shortly.").WithCause(err)
	}
	return err
}

func (e *postgres) close() error {
	e.readers.Close()
	e.writers.Close()
	return nil
}
