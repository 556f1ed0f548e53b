// Package bridge implements `aboard mcp`: an MCP server on standard input and output that relays to a board's /mcp.
//
// Fill in a [Bridge] and call Run. The bridge adds the credential and the session's hand to each call, makes
// held paths relative to the repository's root, and retries while the board restarts. A retry reuses its
// idempotency key, so it never posts twice.
package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"aboard/internal/kit/connect"
	"aboard/internal/kit/proc"
	"aboard/internal/kit/render"
	"aboard/internal/kit/session"
)

const (
	maxLineBytes = 16 << 20
	// shutdownGrace is how long calls in flight may continue after the client closes standard input.
	shutdownGrace = 10 * time.Second
)

// Bridge is one client's connection.
type Bridge struct {
	Client  string
	Options connect.Options
	// RetryFor is how long a tool call is retried while the board is down.
	RetryFor       time.Duration
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	parent proc.Process
	// slot is acquired on the first message, since that message may identify the client.
	slot     *session.BridgeSlot
	protocol atomic.Value // The negotiated version, as a string.
	calls    sync.WaitGroup
	pending  sync.Map // Maps a request id to its context.CancelFunc.
	polling  atomic.Bool
	writeMu  sync.Mutex
	// deadClosed holds each hand whose calls need not look for dead sessions any more.
	deadClosed sync.Map
}

// Run serves until the client disconnects or exits, and then closes the hands of the sessions that ended with it.
func (b *Bridge) Run(ctx context.Context) error {
	b.parent = session.ClientProcess()
	ctx, cancel := b.parent.WhileAlive(ctx)
	defer cancel()
	// Long polls are cancelled as soon as the client leaves, or they could consume a word that nobody will read.
	waitCtx, cancelWaits := context.WithCancel(ctx)
	defer cancelWaits()

	lines := make(chan []byte)
	scanner := bufio.NewScanner(b.Stdin)
	scanner.Buffer(nil, maxLineBytes)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			lines <- bytes.Clone(scanner.Bytes())
		}
	}()
	var readErr error
	for open := true; open; {
		var line []byte
		select {
		case line, open = <-lines:
			if !open {
				readErr = scanner.Err()
			}
			b.receive(ctx, waitCtx, bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))))
		case <-ctx.Done():
			open = false
		}
	}
	cancelWaits()
	defer time.AfterFunc(shutdownGrace, cancel).Stop()
	b.calls.Wait()
	b.closeHands(ctx)
	return readErr
}

func (b *Bridge) receive(ctx, waitCtx context.Context, line []byte) {
	m := parse(line)
	if b.slot == nil && m.Method != "" && m.Method != "server/discover" {
		b.acquireSlot(ctx, m.Params.ClientInfo.Name)
	}
	switch {
	case len(line) == 0:
	case !json.Valid(line):
		b.send(errorResponse(nil, codeParse, "The line is not JSON."))
	case line[0] != '{':
		b.send(errorResponse(nil, codeInvalid, "Send one JSON-RPC message a line."))
	case m.Method == "notifications/cancelled":
		if cancel, ok := b.pending.Load(string(m.Params.RequestID)); ok {
			cancel.(context.CancelFunc)()
		}
	case m.ID == nil || m.Method == "":
		// Drop notifications and responses: the server is stateless and sends no requests.
	case m.Method == "ping":
		b.send(resultResponse(m.ID, object{}))
	case m.Method == "server/discover":
		// This makes a client fall back to the protocol that has initialize.
		b.send(errorResponse(m.ID, codeNoMethod, "Use initialize."))
	case m.Method == "initialize":
		b.initialize(ctx, m)
	case m.Params.Name == "inbox" && m.isLongPoll():
		b.start(waitCtx, m)
	default:
		b.start(ctx, m)
	}
}

func (b *Bridge) start(ctx context.Context, m message) {
	call, cancel := context.WithCancel(ctx)
	b.pending.Store(string(m.ID), cancel)
	b.calls.Go(func() {
		defer cancel()
		answer := b.respond(call, ctx, m)
		b.pending.Delete(string(m.ID))
		if answer != nil {
			b.send(answer)
		}
	})
}

func (b *Bridge) send(value any) {
	b.writeMu.Lock()
	defer b.writeMu.Unlock()
	encoder := json.NewEncoder(b.Stdout)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		b.log(err)
	}
}

func (b *Bridge) log(err error) { fmt.Fprintf(b.Stderr, "aboard: %s\n", render.Text(err.Error())) }
