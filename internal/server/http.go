package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"aboard/internal/door/connlimit"
)

// shutdownTimeout is how long requests in flight have to finish once the server is stopping.
const shutdownTimeout = 8 * time.Second

func (s *Server) listen(ctx context.Context, flag, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give %s a free host:port", err, flag)
	}
	s.onClose(func() error {
		_ = listener.Close() // Serving closes it first, unless the start failed.
		return nil
	})
	return s.connections.Listener(listener), nil
}

func (s *Server) serve(listener net.Listener, handler http.Handler, secure *tls.Config) {
	// Browsers open connections that they may never use, and Shutdown would wait five seconds for each.
	var unused sync.Map
	server := &http.Server{
		Handler:           handler,
		TLSConfig:         secure,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		// A stream's deadline cannot end a write to a connection that has stalled as a whole.
		HTTP2:       &http.HTTP2Config{WriteByteTimeout: 30 * time.Second},
		ConnContext: connlimit.ConnContext,
		ConnState: func(conn net.Conn, state http.ConnState) {
			connlimit.ConnState(conn, state)
			if state == http.StateNew {
				unused.Store(conn, nil)
			} else if state != http.StateIdle {
				unused.Delete(conn)
			}
		},
	}
	go func() {
		var err error
		if secure != nil {
			err = server.ServeTLS(listener, "", "")
		} else {
			err = server.Serve(listener)
		}
		if !errors.Is(err, http.ErrServerClosed) {
			s.fail(err)
		}
		for key := range unused.Range {
			if conn, ok := key.(net.Conn); ok {
				_ = conn.Close()
			}
		}
	}()
	s.onClose(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			s.Log.Warn("cutting off requests that did not finish", "after", shutdownTimeout)
			return server.Close()
		}
		return nil
	})
}
