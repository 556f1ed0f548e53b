package db

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
)

// errSilent is a net.Error, so it is explained as a database that is away.
var errSilent = &net.OpError{Op: "wait for PostgreSQL", Err: errors.New("it has fallen silent")}

// watchdog deals with a server that neither answers nor hangs up, as in a
// failover or a split network. Statements have no deadline, so the listener,
// whose pings do, closes the pools' sockets under them. The zero value is ready.
type watchdog struct {
	sockets sync.Map
	silent  atomic.Bool
}

func (s *watchdog) watch(conn *pgx.Conn) {
	socket := conn.PgConn().Conn()
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn() // Closing the TLS layer would first try to write.
	}
	s.sockets.Store(conn, socket)
}

func (s *watchdog) forget(conn *pgx.Conn) { s.sockets.Delete(conn) }

// note takes the outcome of the listener's last exchange with the server.
func (s *watchdog) note(err error) {
	cause, isNet := errors.AsType[net.Error](err)
	silent := errors.Is(err, context.DeadlineExceeded) || isNet && cause.Timeout()
	s.silent.Store(silent)
	if !silent {
		return
	}
	for _, socket := range s.sockets.Range {
		if socket, ok := socket.(net.Conn); ok {
			_ = socket.Close()
		}
	}
}
