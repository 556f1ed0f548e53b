package boardtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

// M is a JSON object, written in place.
type M = map[string]any

// Caller is a credential and the headers that go with it. It never changes:
// Hand, Quiet, With and Via return another.
type Caller struct {
	Handle, ID string
	Token      string // a token, a sign-in session or a key

	board  *Board
	header http.Header
}

// With returns the caller, sending one more header. Host is one too.
func (c *Caller) With(name, value string) *Caller {
	with := *c
	with.header = c.header.Clone()
	with.header.Set(name, value)
	return &with
}

// Hand returns the caller as the hand with this key. The hand begins with its first call.
func (c *Caller) Hand(key string) *Caller { return c.With(wire.HeaderHand, key) }

// Quiet returns the caller as a program that moves no cursor.
func (c *Caller) Quiet() *Caller { return c.With(wire.HeaderSince, "off") }

// Via returns the caller, going through b's node and reporting to b's test.
func (c *Caller) Via(b *Board) *Caller {
	via := *c
	via.board = b
	return &via
}

// Do makes a request such as "GET /v1/whoami" and reads the whole answer. A
// string or []byte body is sent as it is, nil as none, anything else as JSON.
// It fails no test, so any goroutine may call it; the Response's methods do.
func (c *Caller) Do(route string, body any) *Response {
	ctx, cancel := context.WithTimeout(context.Background(), 2*WaitTimeout)
	defer cancel()
	return c.DoContext(ctx, route, body)
}

// DoContext is Do, abandoned when ctx ends.
func (c *Caller) DoContext(ctx context.Context, route string, body any) *Response {
	r := &Response{t: c.board.t, route: route}
	answer, err := c.send(ctx, route, body)
	if err != nil {
		r.Err = err
		return r
	}
	defer func() { _ = answer.Body.Close() }()
	r.Status, r.Header = answer.StatusCode, answer.Header
	r.Body, r.Err = io.ReadAll(answer.Body)
	return r
}

// Go makes a request in the background. The function that it returns waits for the answer.
func (c *Caller) Go(route string, body any) func() *Response {
	answer := make(chan *Response, 1)
	go func() { answer <- c.Do(route, body) }()
	return sync.OnceValue(func() *Response { return <-answer })
}

// Race makes n requests at once and returns their answers in order.
func Race(n int, request func(i int) *Response) []*Response {
	answers := make([]*Response, n)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			<-start
			answers[i] = request(i)
		})
	}
	close(start)
	wg.Wait()
	return answers
}

func (c *Caller) send(ctx context.Context, route string, body any) (*http.Response, error) {
	payload, err := encode(body)
	if err != nil {
		return nil, err
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.board.URL()+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header = c.header.Clone()
	request.Host = c.header.Get("Host")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	return c.board.node.client.Do(request)
}

func encode(body any) ([]byte, error) {
	switch body := body.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(body), nil
	case []byte:
		return body, nil
	default:
		return json.Marshal(body)
	}
}

// Response is a whole answer, or the error that came in its place.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	Err    error

	t     T
	route string
}

func (r *Response) String() string {
	if r.Err != nil {
		return fmt.Sprintf("%s failed: %v", r.route, r.Err)
	}
	return fmt.Sprintf("%.200s answered %d %.1500s", r.route, r.Status, bytes.TrimSpace(r.Body))
}

// OK requires a 2xx status.
func (r *Response) OK() *Response {
	r.t.Helper()
	if r.Err != nil || r.Status/100 != 2 {
		r.t.Fatalf("want success, but %s", r)
	}
	return r
}

// Is requires exactly this status.
func (r *Response) Is(status int) *Response {
	r.t.Helper()
	if r.Err != nil || r.Status != status {
		r.t.Fatalf("want %d, but %s", status, r)
	}
	return r
}

// Refused requires a well-formed problem with this status and code, and returns it.
func (r *Response) Refused(status int, code fault.Code) *fault.Problem {
	r.t.Helper()
	var p fault.Problem
	if r.Status != status || json.Unmarshal(r.Body, &p) != nil || p.Code != code {
		r.t.Fatalf("want %d %s, but %s", status, code, r)
	}
	kind := r.Header.Get("Content-Type")
	if p.Status != status || p.Detail == "" || !strings.HasPrefix(kind, "application/problem+json") {
		r.t.Fatalf("want a problem with its status and a detail, but %s as %s", r, kind)
	}
	return &p
}

// As requires success and decodes the answer.
func As[V any](r *Response) V {
	r.t.Helper()
	var v V
	if err := json.Unmarshal(r.OK().Body, &v); err != nil {
		r.t.Fatalf("%s, which is no %T: %v", r, v, err)
	}
	return v
}
