package server

import (
	"crypto/tls"
	"fmt"
	"os"
	"sync"
	"time"
)

// tlsConfig returns nil without a certificate. A renewed certificate is reloaded at the next handshake.
func (s settings) tlsConfig() (*tls.Config, error) {
	if s.TLSCert == "" {
		return nil, nil
	}
	var (
		mu      sync.Mutex
		current *tls.Certificate
		written time.Time
	)
	refresh := func() error {
		file, err := os.Stat(s.TLSCert)
		if err != nil || file.ModTime().Equal(written) {
			return err
		}
		pair, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err == nil {
			current, written = &pair, file.ModTime()
		}
		return err
	}
	if err := refresh(); err != nil {
		return nil, fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			mu.Lock()
			defer mu.Unlock()
			if err := refresh(); err != nil {
				s.Log.Warn("keeping the old certificate", "error", err)
			}
			return current, nil
		},
	}, nil
}
