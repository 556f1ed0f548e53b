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

// A client gives up on a server that is slow to open, for the rest of its
// session. So when the board is down the bridge opens as the board last did.
const handshakeTimeout = 3 * time.Second

var protocols = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// relayCached relays a request of the opening. It gives the board's result, or else the last one and the error.
func (b *Bridge) relayCached(ctx context.Context, m message) (json.RawMessage, error) {
	// These requests make no hand on the board, but without the header a server would name one.
	handshake := b.slot.Session()
	handshake.Hand = "opening"
	conn, err := b.open(handshake)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	conn.Patience = time.Second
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

// notifyWhenBack tells the client to list the tools again, once the board answers.
func (b *Bridge) notifyWhenBack(ctx context.Context, m message) {
	var backoff client.Backoff
	var err error
	for backoff.Wait(ctx, err) {
		if _, err = b.relayCached(ctx, m); err == nil {
			b.polling.Store(false)
			b.send(object{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
			return
		}
		if !client.Passing(err) {
			// A refusal takes a person to mend, and many of them would count against this address.
			select {
			case <-ctx.Done():
			case <-time.After(30 * time.Second):
			}
		}
	}
}
