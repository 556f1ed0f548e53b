package door

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

// The client here writes all of its request before it reads, as Python's does,
// and the body is more than the sockets' buffers hold.
func TestARefusalReachesAClientThatIsStillSending(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := ReadBody(w, r, MaxBody); err != nil {
			WriteProblem(w, r, err)
		}
	})
	server := httptest.NewServer(testMiddleware(io.Discard).Wrap(handler))
	defer server.Close()
	body := bytes.Repeat([]byte("x"), 16<<20)
	sized := fmt.Sprintf("Content-Length: %d\r\n\r\n", len(body))
	chunked := fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n", len(body))
	for name, c := range map[string]struct {
		parts  net.Buffers
		status int
	}{
		"too large":                  {net.Buffers{[]byte(sized), body}, 413},
		"chunked":                    {net.Buffers{[]byte(chunked), body, []byte("\r\n0\r\n\r\n")}, 413},
		"asks first, does not wait":  {net.Buffers{[]byte("Expect: 100-continue\r\n" + sized), body}, 413},
		"asks first, and waits":      {net.Buffers{[]byte("Expect: 100-continue\r\n" + sized)}, 413},
		"refused before it was read": {net.Buffers{[]byte("Origin: https://other.example\r\n" + sized), body}, 403},
	} {
		t.Run(name, func(t *testing.T) {
			conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			request := append(net.Buffers{[]byte("POST / HTTP/1.1\r\nHost: localhost\r\n")}, c.parts...)
			if _, err := request.WriteTo(conn); err != nil {
				t.Fatalf("send: %v", err)
			}
			answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
			if err != nil {
				t.Fatalf("read the answer: %v", err)
			}
			defer answer.Body.Close()
			if problem, err := io.ReadAll(answer.Body); err != nil || answer.StatusCode != c.status {
				t.Errorf("want %d, got %d %s (%v)", c.status, answer.StatusCode, problem, err)
			}
		})
	}
}
