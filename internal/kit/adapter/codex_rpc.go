package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"path/filepath"

	"github.com/coder/websocket"

	"aboard/internal/kit/repo"
)

// codexServer is a connection to Codex's app server.
type codexServer struct {
	io.Closer
	requests *json.Encoder
	answers  *json.Decoder
	calls    int
}

func newCodexServer(r io.Reader, w io.WriteCloser) *codexServer {
	s := &codexServer{Closer: w, requests: json.NewEncoder(w), answers: json.NewDecoder(r)}
	// If this fails, so does the first call.
	_ = s.call("initialize", object{
		"clientInfo":   object{"name": "aboard", "version": "1"},
		"capabilities": object{"experimentalApi": true},
	}, nil)
	return s
}

// dialCodex connects to the daemon, which speaks over a WebSocket on a Unix socket.
func dialCodex(ctx context.Context) (*codexServer, error) {
	// The socket's own path is short enough to dial, and the link to it may not be.
	path := repo.Real(filepath.Join(codexHome(), "app-server-control", "app-server-control.sock"))
	carrier := &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		},
	}}
	//nolint:bodyclose // The library closes it.
	socket, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: carrier})
	if err != nil {
		return nil, err
	}
	conn := websocket.NetConn(ctx, socket, websocket.MessageText)
	return newCodexServer(conn, conn), nil
}

func (s *codexServer) call(method string, params object, result any) error {
	s.calls++
	if err := s.requests.Encode(object{"id": s.calls, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var answer struct {
			ID     int
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err := s.answers.Decode(&answer); {
		case err != nil:
			return err
		case answer.ID != s.calls:
		case answer.Error != nil:
			return errors.New(answer.Error.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(answer.Result, result)
		}
	}
}
