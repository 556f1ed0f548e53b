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
const openingTimeout = 3 * time.Second

var protocols = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// ask relays a request of the opening. It gives the board's result, or else the last one and the error.
func (b *Bridge) ask(ctx context.Context, m message) (json.RawMessage, error) {
	// These requests make no hand on the board, but without the header a server would name one.
	opening := b.slot.Session()
	opening.Hand = "opening"
	conn, err := b.open(opening)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, openingTimeout)
	defer cancel()
	conn.Patience = time.Second
	file := saved.StateFile("mcp", saved.Name(conn.URL, m.Method))
	answer, err := b.relay(ctx, conn, m)
	if err == nil && answer.Result == nil {
		err = errors.New("the board refused " + m.Method + ": " + string(answer.raw))
	}
	if err != nil {
		return saved.State[json.RawMessage](file), err
	}
	_ = saved.Write(file, answer.Result)
	return answer.Result, nil
}

func (b *Bridge) initialize(ctx context.Context, m message) {
	opening := object{"serverInfo": object{"name": "aboard", "version": "unknown"}}
	known, err := b.ask(ctx, m)
	_ = json.Unmarshal(known, &opening)
	if err != nil {
		b.log(err)
		opening["protocolVersion"] = protocols[max(0, slices.Index(protocols, m.Params.ProtocolVersion))]
	}
	if warning := b.hooksWarning(); warning != "" {
		instructions, _ := opening["instructions"].(string)
		opening["instructions"] = warning + "\n" + instructions
	}
	capabilities, _ := opening["capabilities"].(object)
	if capabilities == nil {
		capabilities = object{}
	}
	capabilities["tools"] = object{"listChanged": true}
	opening["capabilities"] = capabilities
	protocol, _ := opening["protocolVersion"].(string)
	b.protocol.Store(cmp.Or(protocol, protocols[0]))
	b.send(result(m.ID, opening))
}

func (b *Bridge) listTools(ctx, life context.Context, m message) any {
	tools, err := b.ask(ctx, m)
	if err != nil && b.watching.CompareAndSwap(false, true) {
		b.log(err)
		go b.announceReturn(life, m)
	}
	if tools == nil {
		return result(m.ID, object{"tools": []object{}})
	}
	return result(m.ID, tools)
}

// announceReturn tells the client to list the tools again, once the board answers.
func (b *Bridge) announceReturn(ctx context.Context, m message) {
	var backoff client.Backoff
	var err error
	for backoff.Wait(ctx, err) {
		if _, err = b.ask(ctx, m); err == nil {
			b.watching.Store(false)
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
