// Package server wires a store, the board and the doors into a running node.
package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/door"
	"aboard/internal/door/connlimit"
	"aboard/internal/webhook"
)

// Server is a running node.
type Server struct {
	settings
	store       *db.DB
	services    *door.Services
	failed      chan error
	connections *connlimit.Limiter

	firstBoard *account.FirstBoard

	// closers holds the steps of Close, which runs them in reverse order.
	closers []func() error
	close   func() error
}

// Start opens the store and serves until Close. The context bounds only the start.
func Start(ctx context.Context, config Config) (*Server, error) {
	resolved, err := config.resolve()
	if err != nil {
		return nil, err
	}
	s := &Server{settings: resolved, failed: make(chan error, 1), connections: connlimit.New(connlimit.OpenFileLimit())}
	s.close = sync.OnceValue(s.runClosers)
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// start does all that can fail before it makes the first board, whose key is shown only once.
func (s *Server) start(ctx context.Context) error {
	secure, err := s.tlsConfig()
	if err != nil {
		return err
	}
	if err := s.lockData(); err != nil {
		return err
	}
	listener, err := s.listen(ctx, "--listen", s.Listen)
	if err != nil {
		return err
	}
	if s.public == nil {
		s.public = s.localURL(listener.Addr())
	}
	if err := s.openBoard(ctx); err != nil {
		return err
	}
	middleware := &door.Middleware{URL: s.public, Hosts: s.AllowHosts, Proxies: s.proxies, Log: s.Log}
	middleware.Observe, err = s.serveMetrics(ctx)
	if err != nil {
		return err
	}
	handler := middleware.Wrap(s.doors())
	s.firstBoard, err = s.services.Accounts.Bootstrap(ctx, s.Email, s.ownerHandle())
	if err != nil {
		return fmt.Errorf("make the first board: %w", err)
	}
	s.runBoard(context.WithoutCancel(ctx))
	s.onClose(s.awaitStreams)
	s.serve(listener, handler, secure)
	s.onClose(func() error {
		s.services.Core.Drain()
		return nil
	})
	s.Log.InfoContext(ctx, "serving", "url", s.URL(), "listen", listener.Addr().String(), "version", s.Version)
	s.printGreeting(s.firstBoard)
	return nil
}

func (s *Server) openBoard(ctx context.Context) (err error) {
	s.store, err = db.Open(ctx, db.Options{Dir: s.Data, URL: s.Database})
	if err != nil {
		return err
	}
	s.onClose(s.store.Close)
	sendEmail, err := s.mailer()
	if err != nil {
		return err
	}
	s.services = NewServices(s.store, Options{
		Board: board.Options{Now: s.Now, URL: s.URL(), Log: s.Log},
		Accounts: account.Options{
			ClientNames: s.ClientNames, OpenSignup: s.OpenSignup, RateLimit: s.RateLimit, SendEmail: sendEmail,
		},
		FileQuota: s.FileQuota,
		Webhooks:  webhook.Options{Allow: s.webhookAllow, RateLimit: s.RateLimit > 0},
	})
	return nil
}

func (s *Server) runBoard(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { s.services.Core.Run(ctx) })
	s.onClose(func() error {
		stop()
		running.Wait()
		return nil
	})
}

// awaitStreams waits up to a second for streams, which net/http no longer tracks, to end. That makes the node's last
// presence update to the others an empty one.
func (s *Server) awaitStreams() error {
	for deadline := time.Now().Add(time.Second); s.services.Core.Presence.Count() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	return nil
}

// URL is the address at which people and agents reach the server.
func (s *Server) URL() string { return s.public.String() }

// FirstBoard is the owner's link and the boarding key if this start made the first board, or else nil.
func (s *Server) FirstBoard() *account.FirstBoard { return s.firstBoard }

// Stats counts this node's writes.
func (s *Server) Stats() db.Stats { return s.store.Stats() }

// Wait blocks until ctx ends or the server fails, and then closes it.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		s.Log.InfoContext(ctx, "stopping")
		return s.Close()
	case err := <-s.failed:
		return errors.Join(err, s.Close())
	}
}

// Close ends streams and waits, lets other requests finish, and closes the store.
func (s *Server) Close() error { return s.close() }

func (s *Server) onClose(step func() error) { s.closers = append(s.closers, step) }

func (s *Server) runClosers() (err error) {
	for _, step := range slices.Backward(s.closers) {
		err = errors.Join(err, step())
	}
	return err
}

func (s *Server) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}
