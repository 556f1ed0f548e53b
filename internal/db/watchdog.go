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

// errUnresponsive is a net.Error, so explain reports it as an unreachable database.
var errUnresponsive = &net.OpError{Op: "wait for PostgreSQL", Err: errors.New("it has fallen silent")}

// watchdog handles a server that neither answers nor closes the connection, as in a failover or a network partition.
// Statements have no deadline but the listener's pings do, so when a ping times out the watchdog closes the pools'
// sockets. The zero value is ready to use.
type watchdog struct {
	sockets      sync.Map
	unresponsive atomic.Bool
}

func (s *watchdog) watch(conn *pgx.Conn) {
	socket := conn.PgConn().Conn()
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn() // Closing the TLS layer would first try to write.
	}
	s.sockets.Store(conn, socket)
}

func (s *watchdog) forget(conn *pgx.Conn) { s.sockets.Delete(conn) }

// observe records the result of the listener's last exchange with the server.
func (s *watchdog) observe(err error) {
	cause, isNet := errors.AsType[net.Error](err)
	unresponsive := errors.Is(err, context.DeadlineExceeded) || isNet && cause.Timeout()
	s.unresponsive.Store(unresponsive)
	if !unresponsive {
		return
	}
	for _, socket := range s.sockets.Range {
		if socket, ok := socket.(net.Conn); ok {
			_ = socket.Close()
		}
	}
}
