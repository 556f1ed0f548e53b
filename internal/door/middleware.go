// Package door holds what every door shares: the checks at the edge, reading
// credentials and JSON, and writing answers, problems and event streams.
package door

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"strconv"
	"time"
)

// HeaderRequestID names a request, in its answer and in the log.
const HeaderRequestID = "X-Request-Id"

// Middleware stands before every door.
type Middleware struct {
	// URL is the address at which people reach the server.
	URL *url.URL
	// Hosts are further names that the server answers to.
	Hosts []string
	// Proxies are the peers whose X-Forwarded-For is believed.
	Proxies []netip.Prefix
	Log     *slog.Logger
	// Observe, if set, is told of every finished request. Route is the pattern that matched.
	Observe func(route string, status int, took time.Duration)
}

// Edge is the former name of Middleware, which package server still uses.
type Edge = Middleware

// requestState is one request as the edge sees it.
type requestState struct {
	http.ResponseWriter
	middleware *Middleware
	id         string
	status     int
}

type stateKey struct{}

func stateOf(ctx context.Context) *requestState {
	if s, ok := ctx.Value(stateKey{}).(*requestState); ok {
		return s
	}
	return &requestState{middleware: &Middleware{URL: &url.URL{}, Log: slog.Default()}}
}

func (s *requestState) WriteHeader(status int) {
	s.status = status
	s.ResponseWriter.WriteHeader(status)
}

func (s *requestState) WriteString(text string) (int, error) {
	return io.WriteString(s.ResponseWriter, text)
}

// Flush serves code that looks for an http.Flusher.
func (s *requestState) Flush() { _ = s.FlushError() }

func (s *requestState) FlushError() error {
	return http.NewResponseController(s.ResponseWriter).Flush()
}

func (s *requestState) Unwrap() http.ResponseWriter { return s.ResponseWriter }

// Wrap gives each request an id, refuses a foreign Host or Origin, and logs and counts the rest.
func (m *Middleware) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s := &requestState{ResponseWriter: w, middleware: m, id: strconv.FormatUint(rand.Uint64(), 36), status: http.StatusOK} //nolint:gosec // An id is a label, not a secret.
		r = r.WithContext(context.WithValue(r.Context(), stateKey{}, s))
		header := w.Header()
		header[HeaderRequestID] = []string{s.id}
		header["X-Content-Type-Options"] = noSniff
		defer s.drainBody(r)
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

// finish logs the route and never the URL, which may hold a ticket or a hook's secret.
func (s *requestState) finish(r *http.Request, start time.Time) {
	if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // A panic's value is not wrapped.
		panic(cause)
	} else if cause != nil {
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
		s.middleware.Log.Log(r.Context(), level, "request", "id", s.id, "route", r.Pattern, "status", s.status, "addr", Addr(r), "took", took)
	}
}
