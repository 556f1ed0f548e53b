package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"aboard/e2e/binary"
)

// store says where a node keeps its boards. The zero value is a new SQLite file.
type store struct{ data, database string }

// nodeOptions are the ways in which a row may vary a node.
type nodeOptions struct {
	rateLimited bool // It keeps the default rate limit.
	openFiles   int  // its limit of open files, unless 0
	flags       []string
}

// startAboard starts a node with default settings and no rate limit. name names its CPU profile.
func (b *bench) startAboard(name string, s store) (*process, error) {
	return b.startAboardWith(name, s, nodeOptions{})
}

func (b *bench) startAboardWith(name string, s store, o nodeOptions) (*process, error) {
	dir, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	config := binary.Config{
		Program: b.aboard,
		Flags:   []string{"--data", cmp.Or(s.data, filepath.Join(dir, "data")), "--handle", "owner"},
		Env:     []string{"HOME=" + dir, "ABOARD_DATABASE=" + s.database},
	}
	config.Flags = append(config.Flags, o.flags...)
	if !o.rateLimited {
		config.Flags = append(config.Flags, "--rate-limit", "0")
	}
	if b.profile != "" {
		if config.Program, err = os.Executable(); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(b.profile, 0o750); err != nil {
			return nil, err
		}
		profile := filepath.Join(b.profile, name+".pprof")
		config.Env = append(config.Env, roleVariable+"=aboard", profileVariable+"="+profile)
	}
	if o.openFiles > 0 {
		// The shell lowers the hard limit too. A Go program would raise a soft one again.
		script := fmt.Appendf(nil, "#!/bin/sh\nulimit -n %d && exec \"$LOAD_PROGRAM\" \"$@\"\n", o.openFiles)
		config.Env = append(config.Env, "LOAD_PROGRAM="+config.Program)
		config.Program = filepath.Join(dir, "limited")
		if err := os.WriteFile(config.Program, script, 0o700); err != nil { //nolint:gosec // It has to be executable.
			return nil, err
		}
	}
	server, err := binary.Serve(b.ctx, config)
	if err != nil {
		return nil, err
	}
	p, err := b.track(server.Process, server.Addr)
	if err != nil {
		return nil, err
	}
	p.key, p.code = server.Key, server.Code
	return p, nil
}

// startNtfy starts ntfy with its rate limits lifted and a sync for each message, as aboard does.
func (b *bench) startNtfy() (*process, error) {
	if _, err := exec.LookPath(b.ntfy); err != nil {
		return nil, fmt.Errorf("install ntfy, or give its path as -ntfy: %w", err)
	}
	return b.startPeer(b.ntfy, func(addr, dir string) []string {
		return []string{"serve", "--config", os.DevNull, "--listen-http", addr, "--log-level", "warn",
			"--cache-file", filepath.Join(dir, "cache.db") + "?_journal_mode=WAL&_synchronous=FULL",
			"--visitor-request-limit-exempt-hosts", "127.0.0.1", "--visitor-subscription-limit", "1000000"}
	})
}

func (b *bench) startNATS() (*process, error) {
	dir, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "nats.conf")
	text := fmt.Appendf(nil, "jetstream { store_dir: %q, sync_interval: always }\n", dir)
	if err := os.WriteFile(config, text, 0o600); err != nil {
		return nil, err
	}
	return b.startPeer(b.nats, func(addr, _ string) []string {
		host, port, _ := strings.Cut(addr, ":")
		return []string{"--config", config, "--addr", host, "--port", port}
	})
}

func (b *bench) startBare() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return b.startPeer(self, func(addr, _ string) []string { return []string{addr} }, roleVariable+"=bare")
}

// newSchema gives a store in PostgreSQL, which is dropped when the row ends.
func (b *bench) newSchema() (store, error) {
	u, err := url.Parse(b.database)
	if err != nil {
		return store{}, errors.New("-database is not a URL") // The parser's error would quote the password.
	}
	conn, err := pgx.Connect(b.ctx, b.database)
	if err != nil {
		return store{}, err
	}
	schema := "load_" + strings.ToLower(rand.Text())
	b.cleanup(func() {
		ctx := context.WithoutCancel(b.ctx)
		if _, err := conn.Exec(ctx, "DROP SCHEMA IF EXISTS "+schema+" CASCADE"); err != nil {
			fmt.Fprintf(os.Stderr, "load: drop the schema %s: %v\n", schema, err)
		}
		_ = conn.Close(ctx)
	})
	var durable bool
	const isDurable = `SELECT current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'`
	if err := conn.QueryRow(b.ctx, isDurable).Scan(&durable); err != nil {
		return store{}, err
	}
	if !durable {
		return store{},
			errors.New("this PostgreSQL has fsync or synchronous_commit off, so it would be doing less than its peer")
	}
	_, err = conn.Exec(b.ctx, "CREATE SCHEMA "+schema)
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return store{database: u.String()}, err
}
