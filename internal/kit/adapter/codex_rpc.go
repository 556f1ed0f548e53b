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

// codexConn is a connection to Codex's app server.
type codexConn struct {
	io.Closer
	requests  *json.Encoder
	responses *json.Decoder
	lastID    int
}

func newCodexConn(r io.Reader, w io.WriteCloser) *codexConn {
	s := &codexConn{Closer: w, requests: json.NewEncoder(w), responses: json.NewDecoder(r)}
	// If this fails, so does the first call.
	_ = s.call("initialize", object{
		"clientInfo":   object{"name": "aboard", "version": "1"},
		"capabilities": object{"experimentalApi": true},
	}, nil)
	return s
}

// dialCodex connects to the daemon, which speaks over a WebSocket on a Unix socket.
func dialCodex(ctx context.Context) (*codexConn, error) {
	// Resolve the symlink, whose own path may exceed the length limit of a socket address.
	path := repo.RealPath(filepath.Join(codexHome(), "app-server-control", "app-server-control.sock"))
	httpClient := &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		},
	}}
	//nolint:bodyclose // The library closes it.
	socket, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: httpClient})
	if err != nil {
		return nil, err
	}
	conn := websocket.NetConn(ctx, socket, websocket.MessageText)
	return newCodexConn(conn, conn), nil
}

// send makes a request, and does not wait for its response.
func (s *codexConn) send(method string, params object) error {
	s.lastID++
	return s.requests.Encode(object{"id": s.lastID, "method": method, "params": params})
}

func (s *codexConn) call(method string, params object, result any) error {
	if err := s.send(method, params); err != nil {
		return err
	}
	for {
		var response struct {
			ID     int
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		err := s.responses.Decode(&response)
		switch {
		case err != nil:
			return err
		case response.ID != s.lastID:
		case response.Error != nil:
			return errors.New(response.Error.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(response.Result, result)
		}
	}
}
