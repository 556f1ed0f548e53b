// Package client is the typed HTTP client for a board.
//
// Create a [Client] with [New] and call its methods, or use [Do] for any other route. An error response is returned as
// a *fault.Problem, and a network failure as an *[Unreachable]. A request is retried only if it is idempotent or the
// board cannot have processed it. A Client is safe for concurrent use as long as its fields are not changed.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

// Client is one caller of one board. Copy it to change a setting for a few calls.
type Client struct {
	// URL is the server's base address, such as https://board.example.
	URL string
	// Credential is a token, a sign-in session or, for Join, the boarding key.
	Credential string
	// Hand names the caller's hand. Empty means the actor's default hand.
	Hand string
	// Where is where that hand runs, if it is known.
	Where wire.Where
	// Board picks among a person's boards.
	Board string
	// SinceOff leaves the cursor alone, for responses that no model will read.
	SinceOff bool
	// RetryFor is how long to keep retrying a request that is safe to repeat. Zero means one attempt.
	RetryFor time.Duration
	// Timeout is how long the board may fail health checks during a request before it is
	// cancelled. Zero means no limit.
	Timeout time.Duration
	// HTTP sends the requests. Nil means a shared default client.
	HTTP *http.Client
	// OnResponse, if set, receives the raw body of every successful response.
	OnResponse func(body []byte)
}

// Request is one call of the API.
type Request struct {
	Method string
	// Path starts at the server's root. Build it with Path, which escapes names.
	Path  string
	Query url.Values
	// Body is sent as JSON unless it is nil.
	Body any
	// Raw, if set, is sent as the body as it is, from its start at each try.
	Raw *io.SectionReader
	// Key is an idempotency key. It makes a POST safe to repeat.
	Key string
	// Safe says that a POST with no key does no harm when it is repeated.
	Safe bool
	// Call identifies the request across retries, so that the board repeats the words of a lost response. Do sets it.
	Call string
}

// Redirects are not followed: one would turn a POST into a GET that looks like success.
var defaultHTTPClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// New returns a client that retries through a short outage, such as a restart.
func New(baseURL, credential string) *Client {
	return &Client{URL: baseURL, Credential: credential, RetryFor: 3 * time.Second, Timeout: 10 * time.Second}
}

// Path joins segments under /v1, so that a name stays one segment whatever it holds.
func Path(segments ...string) string {
	var path strings.Builder
	path.WriteString("/v1")
	for _, segment := range segments {
		if strings.Trim(segment, ".") == "" {
			segment = strings.Repeat("%2E", len(segment))
		} else {
			segment = url.PathEscape(segment)
		}
		path.WriteString("/" + segment)
	}
	return path.String()
}

// Do sends a request and decodes its response.
func Do[T any](ctx context.Context, c *Client, r Request) (*T, error) {
	var body []byte
	r.Call = cmp.Or(r.Call, rand.Text())
	err := c.retry(ctx, r, func() error {
		res, err := c.send(ctx, r)
		if err != nil {
			return err
		}
		defer res.Body.Close()
		body, err = io.ReadAll(res.Body)
		if err != nil {
			return &Unreachable{URL: c.URL, Cause: err}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	answer := new(T)
	if err := json.Unmarshal(body, answer); err != nil {
		return nil, fmt.Errorf("%s does not answer like a board; check the URL: %w", c.URL, err)
	}
	if c.OnResponse != nil {
		c.OnResponse(body)
	}
	return answer, nil
}

// Open sends a request and returns the successful response unread, for an
// answer that is streamed. The caller closes its body.
func (c *Client) Open(ctx context.Context, r Request) (io.ReadCloser, error) {
	var body io.ReadCloser
	err := c.retry(ctx, r, func() error {
		res, err := c.send(ctx, r) //nolint:bodyclose // The caller closes it.
		if err == nil {
			body = res.Body
		}
		return err
	})
	return body, err
}

// HasWarning reports whether a response has a warning with this code.
func HasWarning(t wire.Tail, code string) bool {
	return slices.ContainsFunc(t.Warnings, func(w wire.Warning) bool { return w.Code == code })
}

// SetHeaders sets the headers that identify the caller.
func (c *Client) SetHeaders(h http.Header) {
	if c.Credential != "" {
		h.Set("Authorization", "Bearer "+c.Credential)
	}
	if c.Hand != "" {
		h.Set(wire.HeaderHand, c.Hand)
	}
	if c.Where != (wire.Where{}) {
		h.Set(wire.HeaderWhere, c.Where.Header())
	}
	if c.Board != "" {
		h.Set(wire.HeaderBoard, c.Board)
	}
	if c.SinceOff {
		h.Set(wire.HeaderSince, "off")
	}
}

func (c *Client) send(ctx context.Context, r Request) (*http.Response, error) {
	var body bytes.Buffer
	if r.Body != nil {
		// An escaped HTML character takes six bytes, which would count against the size limit of metadata.
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r.Body); err != nil {
			return nil, fmt.Errorf("encode the request: %w", err)
		}
	}
	target := strings.TrimRight(c.URL, "/") + r.Path
	if len(r.Query) > 0 {
		target += "?" + r.Query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, r.Method, target, &body)
	if err != nil {
		return nil, fmt.Errorf("make the request: %w", err)
	}
	c.SetHeaders(req.Header)
	if r.Body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if r.Raw != nil {
		req.Body, req.GetBody = io.NopCloser(io.NewSectionReader(r.Raw, 0, r.Raw.Size())), nil
		req.ContentLength = r.Raw.Size()
		req.Header.Set("Content-Type", "application/octet-stream")
	}
	if r.Key != "" {
		req.Header.Set(wire.HeaderIdempotency, r.Key)
	}
	if r.Call != "" {
		req.Header.Set(wire.HeaderCall, r.Call)
	}
	return c.Exchange(req)
}

// Exchange sends req once, unmodified, and returns an error for any response other than a success.
func (c *Client) Exchange(req *http.Request) (*http.Response, error) {
	if strings.ContainsFunc(c.Credential+c.Hand, unicode.IsControl) {
		return nil, errors.New("the token, key or hand holds a line break or another control character; paste it again")
	}
	ctx, done := c.watch(req.Context())
	res, err := cmp.Or(c.HTTP, defaultHTTPClient).Do(req.WithContext(ctx))
	if err != nil {
		done()
		return nil, &Unreachable{URL: c.URL, Cause: err}
	}
	res.Body = &watchedBody{res.Body, done}
	if res.StatusCode < http.StatusMultipleChoices {
		return res, nil
	}
	defer res.Body.Close()
	return nil, c.responseError(res)
}

func (c *Client) responseError(res *http.Response) error {
	problem := new(fault.Problem)
	if json.NewDecoder(io.LimitReader(res.Body, 1<<20)).Decode(problem) == nil && problem.Code != "" {
		seconds, _ := strconv.Atoi(res.Header.Get("Retry-After"))
		problem.RetryAfter = time.Duration(seconds) * time.Second
		return problem
	}
	if res.StatusCode >= http.StatusBadGateway {
		return &Unreachable{URL: c.URL, Cause: fmt.Errorf("a proxy answered %s", res.Status)}
	}
	if location := res.Header.Get("Location"); location != "" {
		return fmt.Errorf("%s redirects to %s; use the address that it redirects to", c.URL, location)
	}
	return fmt.Errorf("%s answered %s, and not like a board; check the URL", c.URL, res.Status)
}
