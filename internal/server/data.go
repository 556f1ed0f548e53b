package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"aboard/internal/board"
	"aboard/internal/db"
)

const lockFile = "serve.lock"

// lockData keeps a second server off the data directory. The lock ends with the process, however that ends.
func (s *Server) lockData() error {
	if s.Database != "" {
		return nil
	}
	if err := os.MkdirAll(s.Data, 0o700); err != nil {
		return fmt.Errorf("make the data directory: %w", err)
	}
	lock := flock.New(filepath.Join(s.Data, lockFile))
	taken, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("lock the data directory: %w", err)
	}
	if !taken {
		return fmt.Errorf("another aboard is already serving %s; stop it, or give this one its own --data", s.Data)
	}
	s.onClose(lock.Close)
	return nil
}

// Link gives a fresh sign-in link for the owner, or for config.Email. It works beside a running server.
func Link(ctx context.Context, config Config) (link string, err error) {
	s, err := config.resolve()
	if err != nil {
		return "", err
	}
	where, err := config.existingStore()
	if err != nil {
		return "", err
	}
	store, err := db.Open(ctx, where)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	options := board.Options{Now: s.Now, Log: s.Log}
	if s.public != nil {
		options.URL = s.public.String()
	}
	return NewServices(store, Options{Board: options}).Accounts.Link(ctx, s.Email, s.Handle)
}
