package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"aboard/internal/client"
	"aboard/internal/kit/saved"
)

// A client disables a server whose handshake is slow, for the rest of its session. So if the board does not respond
// within handshakeTimeout, the bridge replies from a cache of the board's last responses.
const handshakeTimeout = 3 * time.Second

var protocols = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// relayCached relays a handshake request and caches the result on disk. On failure it returns the cached
// result, if any, together with the error.
func (b *Bridge) relayCached(ctx context.Context, m message) (json.RawMessage, error) {
	// Handshake requests create no hand. The placeholder keeps the server from assigning a hand name of its own.
	handshake := b.slot.Session()
	handshake.Hand = "opening"
	conn, err := b.open(handshake)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	conn.RetryFor = time.Second
	file := saved.StateFile("mcp", saved.Hash(conn.URL, m.Method))
	answer, err := b.relay(ctx, conn, m)
	if err == nil && answer.Result == nil {
		err = errors.New("the board refused " + m.Method + ": " + string(answer.raw))
	}
	if err != nil {
		return saved.LoadState[json.RawMessage](file), err
	}
	_ = saved.Write(file, answer.Result)
	return answer.Result, nil
}

func (b *Bridge) initialize(ctx context.Context, m message) {
	info := object{"serverInfo": object{"name": "aboard", "version": "unknown"}}
	raw, err := b.relayCached(ctx, m)
	_ = json.Unmarshal(raw, &info)
	if err != nil {
		b.log(err)
		info["protocolVersion"] = protocols[max(0, slices.Index(protocols, m.Params.ProtocolVersion))]
	}
	if warning := b.hooksWarning(); warning != "" {
		instructions, _ := info["instructions"].(string)
		info["instructions"] = warning + "\n" + instructions
	}
	capabilities, _ := info["capabilities"].(object)
	if capabilities == nil {
		capabilities = object{}
	}
	capabilities["tools"] = object{"listChanged": true}
	info["capabilities"] = capabilities
	protocol, _ := info["protocolVersion"].(string)
	b.protocol.Store(cmp.Or(protocol, protocols[0]))
	b.send(resultResponse(m.ID, info))
}

func (b *Bridge) listTools(ctx, bridgeCtx context.Context, m message) any {
	tools, err := b.relayCached(ctx, m)
	if err != nil && b.polling.CompareAndSwap(false, true) {
		b.log(err)
		go b.notifyWhenBack(bridgeCtx, m)
	}
	if tools == nil {
		return resultResponse(m.ID, object{"tools": []object{}})
	}
	return resultResponse(m.ID, tools)
}

// notifyWhenBack polls the board until it responds, and then tells the client to list the tools again.
func (b *Bridge) notifyWhenBack(ctx context.Context, m message) {
	var backoff client.Backoff
	var err error
	for backoff.Wait(ctx, err) {
		_, err = b.relayCached(ctx, m)
		if err == nil {
			b.polling.Store(false)
			b.send(object{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
			return
		}
		if !client.IsTransient(err) {
			// A permanent error needs a person to fix it, and frequent failures count
			// against this address's rate limit.
			select {
			case <-ctx.Done():
			case <-time.After(30 * time.Second):
			}
		}
	}
}
