package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"aboard/internal/door/connlimit"
)

// Check reports what would stop a server from starting, as far as that can be told without opening its store.
// With alone set, its address and its data directory must also be free.
func Check(ctx context.Context, config Config, alone bool) (err error) {
	resolved, err := config.resolve()
	if err != nil {
		return err
	}
	s := &Server{settings: resolved, connections: connlimit.New(connlimit.OpenFileLimit())}
	defer func() { err = errors.Join(err, s.runClosers()) }()
	_, tlsErr := s.tlsConfig()
	_, mailErr := s.mailer()
	if _, port, err := net.SplitHostPort(s.Listen); err != nil || port == "" || port == "0" {
		return errors.New("--listen takes a host and a fixed port here, such as " + DefaultListen)
	}
	if err := errors.Join(tlsErr, mailErr); err != nil || !alone {
		return err
	}
	if err := s.lockData(); err != nil {
		return err
	}
	_, err = s.listen(ctx, "--listen", s.Listen)
	return err
}

// Await waits until a server that another process runs on this machine answers, or until ctx ends.
func Await(ctx context.Context, config Config) error {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	for {
		// Any answer will do, even the one that a server with a certificate gives to plain HTTP.
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+config.Listen+"/healthz", nil)
		if err != nil {
			return err
		}
		if answer, err := client.Do(request); err == nil {
			return answer.Body.Close()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}
