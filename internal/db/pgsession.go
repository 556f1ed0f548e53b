package db

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// maxBatch bounds the statements that are buffered to be sent together.
const maxBatch = 500

// pgSession buffers statements and sends them with the next query, since a round trip costs more than most statements
// do.
type pgSession struct {
	engine  *postgres
	pool    *pgxpool.Pool
	conn    *pgxpool.Conn // nil if it died and no other could be had
	ctx     context.Context
	batch   pgx.Batch
	begun   bool // the server has answered the BEGIN
	written int  // statements
}

func (e *postgres) begin(ctx context.Context, pool *pgxpool.Pool, statement string) (*pgSession, error) {
	conn, err := e.acquire(ctx, pool)
	if err != nil {
		return nil, err
	}
	// Cancelling a statement would cost the connection, and statements are short.
	s := &pgSession{engine: e, pool: pool, conn: conn, ctx: context.WithoutCancel(ctx)}
	s.batch.Queue(statement).Exec(func(pgconn.CommandTag) error {
		s.begun = true
		return nil
	})
	return s, nil
}

// send runs the buffered statements. A connection can die in the pool, as when the server restarts, and that shows
// only now. So a first batch that gets no answer is sent once more, on a new connection.
func (s *pgSession) send() error {
	batch := s.batch
	s.batch = pgx.Batch{}
	err := s.conn.SendBatch(s.ctx, &batch).Close()
	if err == nil || s.begun || !s.conn.Conn().IsClosed() {
		return err
	}
	s.conn.Release()
	s.engine.reset()
	s.conn, err = s.engine.acquire(s.ctx, s.pool)
	if err != nil {
		return err
	}
	var again pgx.Batch // A batch that was sent is tied to its connection.
	for _, queued := range batch.QueuedQueries {
		again.Queue(queued.SQL, queued.Arguments...).Fn = queued.Fn
	}
	return s.conn.SendBatch(s.ctx, &again).Close()
}

func (s *pgSession) exec(query string, args []any) error {
	s.batch.Queue(query, args...)
	s.written++
	if s.batch.Len() < maxBatch {
		return nil
	}
	return s.send()
}

func (s *pgSession) query(query string, args []any, row func(func(...any) error) error) error {
	s.batch.Queue(query, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := row(rows.Scan); err != nil {
				return err
			}
		}
		return rows.Err()
	})
	return wrapQueryError(query, s.send())
}

func (s *pgSession) commit(signals []string) error {
	var err error
	if !s.begun { // The first batch may be sent twice, so it must not hold the COMMIT.
		err = s.send()
	}
	if err == nil {
		for _, payload := range s.engine.payloads(signals) {
			s.batch.Queue(`SELECT pg_notify($1, $2)`, s.engine.channel(), payload)
		}
		s.batch.Queue("COMMIT")
		err = s.send()
	}
	s.rollback()
	s.engine.noteWritten(s.written)
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok && strings.EqualFold(cause.SeverityUnlocalized, "ERROR") {
		return fmt.Errorf("%w: %w", errRolledBack, err)
	}
	return err
}

func (s *pgSession) rollback() {
	if s.conn == nil {
		return
	}
	if s.conn.Conn().PgConn().TxStatus() != 'I' {
		_, _ = s.conn.Exec(s.ctx, "ROLLBACK") // The pool drops a connection on which this fails.
	}
	s.conn.Release()
}
