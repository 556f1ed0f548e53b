package bridge

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/session"
	"aboard/internal/wire"
)

// respond returns the response to a request, or nil if the request was cancelled. bridgeCtx is for background
// work that outlives the request.
func (b *Bridge) respond(ctx, bridgeCtx context.Context, m message) any {
	if m.Method == "tools/list" {
		return b.listTools(ctx, bridgeCtx, m)
	}
	answer, err := b.call(ctx, m)
	if err == nil {
		return json.RawMessage(answer.raw)
	}
	switch {
	case ctx.Err() != nil:
		return nil
	case m.Method != "tools/call":
		return errorResponse(m.ID, codeInternal, err.Error())
	}
	content := []object{{"type": "text", "text": toolErrorText(err)}}
	return resultResponse(m.ID, object{"isError": true, "content": content})
}

func (b *Bridge) call(ctx context.Context, m message) (message, error) {
	conn, err := b.open(b.slot.ResolveCall(m.Params.Name, m.Params.Arguments, m.Params.Meta))
	if err != nil {
		return message{}, err
	}
	conn.Enroll()
	b.closeDeadHands(ctx, conn)
	conn.RetryFor = b.RetryFor
	conn.Timeout = cmp.Or(b.RetryFor, conn.Timeout)
	if conn.SharesParentHand() && m.deniedToSubagents() {
		return message{}, fault.New(fault.Forbidden, "%v.", session.ErrSubagent)
	}
	if m.Params.Name == "set_status" {
		m, err = b.resolveHoldPaths(m)
		if err != nil {
			return message{}, fault.New(fault.Invalid, "%v.", err)
		}
	}
	return b.relay(ctx, conn, m)
}

// toolErrorText formats an error in the same JSON that the server uses for a failed tool call.
func toolErrorText(err error) string {
	problem, refused := errors.AsType[*fault.Problem](err)
	switch {
	case !refused && client.IsTransient(err):
		problem = fault.New(fault.Unavailable, "%v. Go on with your work, and try again later.", err)
	case !refused:
		problem = fault.New(fault.Unavailable, "%v. Your user can run `aboard doctor`.", err)
	case problem.Code == fault.Unauthorized:
		problem.Detail += " Your user can run `aboard doctor`."
	}
	text, _ := json.Marshal(object{"code": problem.Code, "detail": problem.Detail})
	return string(text)
}

// relay sends a request, retrying transient errors. Every attempt has the same key, so a lost response neither
// duplicates a post nor loses a word.
func (b *Bridge) relay(ctx context.Context, conn *connect.Connection, m message) (answer message, err error) {
	key := rand.Text()
	err = conn.Retry(ctx, client.IsTransient, func() error {
		answer, err = b.roundTrip(ctx, conn, m, key)
		return err
	})
	return answer, err
}

func (b *Bridge) roundTrip(ctx context.Context, conn *connect.Connection, m message, key string) (message, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, conn.URL+"/mcp", bytes.NewReader(m.raw))
	if err != nil {
		return message{}, err
	}
	conn.SetHeaders(req.Header)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set(wire.HeaderIdempotency, key)
	req.Header.Set(wire.HeaderCall, key)
	if protocol, ok := b.protocol.Load().(string); ok && m.Method != "initialize" {
		req.Header.Set("Mcp-Protocol-Version", protocol)
	}
	res, err := conn.Exchange(req)
	if err != nil {
		return message{}, err
	}
	defer res.Body.Close()
	if !strings.HasPrefix(res.Header.Get("Content-Type"), "text/event-stream") {
		body, err := io.ReadAll(res.Body)
		if err != nil {
			return message{}, &client.Unreachable{URL: conn.URL, Cause: err}
		}
		if answer := parse(body); answer.ID != nil {
			return answer, nil
		}
		return message{}, errors.New(conn.URL + " does not answer like a board; check the URL")
	}
	for event := range client.Events(res.Body) {
		if sent := parse(event.Data); sent.Method != "" {
			b.send(json.RawMessage(sent.raw))
		} else if sent.ID != nil {
			// Drain the body so that the connection can be reused.
			_, _ = io.Copy(io.Discard, res.Body)
			return sent, nil
		}
	}
	return message{}, &client.Unreachable{URL: conn.URL, Cause: io.ErrUnexpectedEOF}
}
