// Package door holds the HTTP code that the doors (rest, mcp, memoryapi and window) share.
//
// Wrap the server's mux in a [Middleware]. A handler then reads its request with [Credentials] and
// [ReadJSON], and responds with [WriteJSON], [WriteProblem] or [ServeSSE]. Before it loads a long list, it
// calls [Reserve].
//
// Behind the middleware every request has an id and an allowed Host and Origin, and a panic becomes a 500.
// The cause of an internal error is logged once under the request's id, and is never sent to the client.
package door

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// HeaderRequestID is the response header that carries the id under which a request is logged.
const HeaderRequestID = "X-Request-Id"

// Middleware holds the settings of the checks and the logging that every request passes through.
type Middleware struct {
	// URL is the address at which people reach the server.
	URL *url.URL
	// Hosts are further names that the server answers to.
	Hosts []string
	// Proxies are the peers whose X-Forwarded-For is trusted.
	Proxies []netip.Prefix
	Log     *slog.Logger
	// Observe, if set, is called after every request. Route is the pattern that matched.
	Observe func(route string, status int, took time.Duration)

	// chunkTimeout is the constant of that name, except in tests.
	chunkTimeout time.Duration
}

// requestState wraps a ResponseWriter to record the status and set deadlines.
// It is also stored in the request's context.
type requestState struct {
	http.ResponseWriter
	middleware *Middleware
	id         string
	status     int
	actorID    string // empty until the request is authenticated

	http2, hijacked, writeFailed bool

	budgets   *budgets
	reserving sync.Mutex
	reserved  atomic.Pointer[share]
	// inParts is whether the answer is encoded while it is written, so that it needs its whole reservation throughout.
	inParts bool
}

type stateKey struct{}

// stateOf returns the request's state, or defaults if the request did not pass through a Middleware.
func stateOf(ctx context.Context) *requestState {
	if s, ok := ctx.Value(stateKey{}).(*requestState); ok {
		return s
	}
	return &requestState{middleware: &Middleware{URL: &url.URL{}, Log: slog.Default()}, budgets: newBudgets()}
}

func (s *requestState) WriteHeader(status int) {
	s.status = status
	s.ResponseWriter.WriteHeader(status)
}

func (s *requestState) Unwrap() http.ResponseWriter { return s.ResponseWriter }

// Wrap gives each request an id, refuses a foreign Host or Origin, and logs and counts the rest.
func (m *Middleware) Wrap(next http.Handler) http.Handler {
	m.chunkTimeout = cmp.Or(m.chunkTimeout, chunkTimeout)
	shared := newBudgets()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := strconv.FormatUint(rand.Uint64(), 36) //nolint:gosec // An id is a label, not a secret.
		s := &requestState{
			ResponseWriter: w, middleware: m, id: id, status: http.StatusOK, http2: r.ProtoMajor == 2, budgets: shared,
		}
		r = r.WithContext(context.WithValue(r.Context(), stateKey{}, s))
		header := w.Header()
		header[HeaderRequestID] = []string{s.id}
		header["X-Content-Type-Options"] = noSniff
		defer s.startDeadline() // For what net/http sends after the handler returns.
		defer s.drainBody(r)
		defer Release(r)
		defer s.finish(r, time.Now())
		if err := m.checkRequest(r); err != nil {
			WriteProblem(s, r, err)
			return
		}
		next.ServeHTTP(s, r)
	})
}

var noSniff = []string{"nosniff"}

// PanicError turns a recovered value into an error that carries the stack. Call it from the deferred function.
func PanicError(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }

// finish recovers a panic, and then reports the request to Observe and the log. It must be deferred.
// It logs the route and never the URL, which may contain a ticket or a hook's secret.
func (s *requestState) finish(r *http.Request, start time.Time) {
	cause := recover()
	if cause == http.ErrAbortHandler { //nolint:errorlint // A panic's value is not wrapped.
		panic(cause)
	}
	if cause != nil {
		WriteProblem(s, r, PanicError(cause))
	}
	took := time.Since(start)
	if s.middleware.Observe != nil {
		s.middleware.Observe(r.Pattern, s.status, took)
	}
	level := slog.LevelDebug
	if s.status == http.StatusUnauthorized || s.status == http.StatusForbidden {
		level = slog.LevelInfo
	}
	if s.middleware.Log.Enabled(r.Context(), level) {
		s.middleware.Log.Log(r.Context(), level, "request",
			"id", s.id, "route", r.Pattern, "status", s.status, "addr", Addr(r), "took", took)
	}
}
