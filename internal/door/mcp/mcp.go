// Package mcp serves the board's tools to agents, by the Model Context Protocol over streamable HTTP.
//
// Mount the handler that [New] returns at /mcp. It authenticates each request and passes it to the
// official SDK. To add a tool, write a struct for its arguments and list a newTool in tools.
//
// The server stores no session. A session id is only the key of a hand, so any node can serve any
// request, also after a restart. A result is one text block of compact JSON, and an error from the board
// is a tool error whose text is the problem.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aboard/internal/board"
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

const headerSession = "Mcp-Session-Id"

// maxBatch bounds a JSON-RPC batch, whose calls all run at once and count as one request.
const maxBatch = 10

// sessionVersions are the protocol versions that have a session id. 2026-07-28 is the first without one.
var sessionVersions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

type handler struct {
	services *door.Services
	tools    map[string]tool
	info     *sdk.Implementation
	// streamed and plain are the SDK's handlers, which respond with an event stream and with JSON.
	streamed, plain http.Handler
}

// New returns the handler for /mcp.
func New(services *door.Services, version string) http.Handler {
	h := &handler{
		services: services,
		tools:    map[string]tool{},
		info:     &sdk.Implementation{Name: "aboard", Version: version},
	}
	for _, t := range tools(services) {
		h.tools[t.Name] = t
	}
	withSessions, withAll := h.server(sessionVersions), h.server(nil)
	protocol := func(plain bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
			if offersSessionless(r) {
				return withAll
			}
			return withSessions
		}, &sdk.StreamableHTTPOptions{
			Stateless:                    true,
			JSONResponse:                 plain,
			PropagateRequestCancellation: true,
			StreamKeepAlive:              15 * time.Second,
			// door.Middleware checks Host. Unlike the SDK's check, it allows a proxy on the same machine.
			DisableLocalhostProtection: true,
		})
	}
	h.streamed, h.plain = protocol(false), protocol(true)
	return h
}

// offersSessionless reports whether to offer the protocol versions that have no session id. Clients upgrade
// whenever they can, and without a hand header the session id is all that identifies their hand.
func offersSessionless(r *http.Request) bool {
	return r.Header.Get(wire.HeaderHand) != "" || r.URL.Query().Has("sessionless")
}

func (h *handler) server(versions []string) *sdk.Server {
	server := sdk.NewServer(h.info, &sdk.ServerOptions{
		Instructions:              instructions,
		SupportedProtocolVersions: versions,
		Capabilities:              &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(h.suggestTools, shortenList)
	for _, t := range h.tools {
		server.AddTool(t.Tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			x, _ := ctx.Value(exchangeKey{}).(*exchange)
			meta, err := json.Marshal(req.Params.Meta)
			if err != nil {
				return nil, err
			}
			text, refused := h.call(x, t, req.Params.Arguments, meta)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: refused}, nil
		})
	}
	return server
}

// exchange is one authenticated HTTP request.
type exchange struct {
	r      *http.Request
	caller board.Caller
	// message is empty for a batch, and for a body that is not JSON-RPC.
	message  message
	batch    bool
	response response
}

// exchangeKey carries the exchange through the SDK to a tool.
type exchangeKey struct{}

// message is what this door reads of a JSON-RPC message.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		RequestID json.RawMessage `json:"requestId"`
	} `json:"params"`
}

// cancelKey identifies a request across all nodes. It includes the credential, the hand and the session,
// so that only the request's sender can cancel it.
func (x *exchange) cancelKey(id json.RawMessage) string {
	hand, session := x.r.Header.Get(wire.HeaderHand), x.r.Header.Get(headerSession)
	return x.caller.CredentialID + " " + hand + " " + session + " " + string(id)
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h.serve(w, r); err != nil {
		door.WriteProblem(w, r, err)
	}
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request) error {
	credentials := door.Credentials(r)
	credentials.Credential, credentials.Hand = door.Bearer(r), cmp.Or(credentials.Hand, r.Header.Get(headerSession))
	caller, err := h.services.Authenticate(r.Context(), credentials)
	if err != nil {
		return err
	}
	switch r.Method {
	case http.MethodPost:
		return h.receive(w, &exchange{r: r, caller: caller})
	case http.MethodDelete:
		// Close only a hand that the session id names. One that the header names outlives its sessions.
		if credentials.Hand != "" && r.Header.Get(wire.HeaderHand) == "" {
			if _, err := h.services.Core.CloseHand(r.Context(), caller); err != nil {
				return err
			}
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	default:
		w.Header().Set("Allow", "POST, DELETE")
		return fault.New(fault.WrongMethod, "This is an MCP endpoint (streamable HTTP). Send JSON-RPC by POST.")
	}
}

func (h *handler) receive(w http.ResponseWriter, x *exchange) error {
	body, err := door.ReadBody(w, x.r, door.MaxBody)
	if err != nil {
		return err
	}
	if json.Unmarshal(body, &x.message) != nil {
		if !json.Valid(body) {
			return fault.New(fault.BadRequest, "The body is not valid JSON. Send one JSON-RPC message.")
		}
		var batch []json.RawMessage
		x.message, x.batch = message{}, json.Unmarshal(body, &batch) == nil
		if len(batch) > maxBatch {
			return fault.New(fault.TooLarge, "A batch has at most %d messages. Send fewer.", maxBatch)
		}
	}
	switch x.message.Method {
	case "initialize":
		w.Header().Set(headerSession, rand.Text())
	case "notifications/cancelled":
		h.services.Streams.Cancel(x.r.Context(), x.cancelKey(x.message.Params.RequestID))
	}
	r := x.r.WithContext(context.WithValue(x.r.Context(), exchangeKey{}, x))
	r.Body = io.NopCloser(bytes.NewReader(body))
	protocol := h.plain
	// A tool sends nothing before its result, so its answer needs no event stream.
	if x.message.Method != "tools/call" && acceptsEvents(r) {
		protocol = h.streamed
	}
	// The SDK refuses a client that does not accept both kinds of answer.
	r.Header.Set("Accept", "application/json, text/event-stream")
	x.response.ResponseWriter, x.response.r = w, r
	protocol.ServeHTTP(&x.response, r)
	return nil
}

func acceptsEvents(r *http.Request) bool {
	accepts := strings.Join(r.Header.Values("Accept"), ",")
	return strings.Contains(accepts, "text/event-stream") || strings.Contains(accepts, "*/*")
}

// call runs a tool as the hand that the request names, and gives its result's text.
func (h *handler) call(x *exchange, t tool, arguments, meta json.RawMessage) (text string, refused bool) {
	var buf bytes.Buffer
	result, err := h.run(x, t, arguments, meta)
	if long, ok := result.(longResult); ok {
		return x.response.placeholderFor(long), false
	}
	if err == nil {
		err = door.Encode(&buf, result)
	}
	if err != nil {
		problem := *door.Problem(x.r.Context(), err)
		problem.Title = ""
		_ = door.Encode(&buf, problem) // A problem always encodes.
	}
	return string(bytes.TrimSpace(buf.Bytes())), err != nil
}

func (h *handler) run(x *exchange, t tool, arguments, meta json.RawMessage) (result any, err error) {
	// The SDK runs a tool on a goroutine of its own, where a panic would end the process.
	defer func() {
		if cause := recover(); cause != nil {
			err = door.PanicError(cause)
		}
	}()
	// Use the HTTP request's context. Unlike the SDK's, it ends when the client disconnects.
	c := &call{Caller: x.caller, ctx: x.r.Context(), exchange: x}
	if x.r.Header.Get(wire.HeaderHand) == "" {
		if hand := wire.ConversationHand(meta); hand != "" {
			c.Caller, err = c.WithHand(hand)
			if err != nil {
				return nil, err
			}
		}
	}
	return t.run(c, arguments)
}
