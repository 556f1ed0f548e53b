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

// Edge stands before every door.
type Edge struct {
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

// visit is one request as the edge sees it.
type visit struct {
	http.ResponseWriter
	edge   *Edge
	id     string
	status int
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit {
	if v, ok := ctx.Value(visitKey{}).(*visit); ok {
		return v
	}
	return &visit{edge: &Edge{URL: &url.URL{}, Log: slog.Default()}}
}

func (v *visit) WriteHeader(status int) {
	v.status = status
	v.ResponseWriter.WriteHeader(status)
}

func (v *visit) WriteString(s string) (int, error) { return io.WriteString(v.ResponseWriter, s) }

// Flush serves code that looks for an http.Flusher.
func (v *visit) Flush() { _ = v.FlushError() }

func (v *visit) FlushError() error { return http.NewResponseController(v.ResponseWriter).Flush() }

func (v *visit) Unwrap() http.ResponseWriter { return v.ResponseWriter }

// Wrap gives each request an id, refuses a foreign Host or Origin, and logs and counts the rest.
func (e *Edge) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{ResponseWriter: w, edge: e, id: strconv.FormatUint(rand.Uint64(), 36), status: http.StatusOK} //nolint:gosec // An id is a label, not a secret.
		r = r.WithContext(context.WithValue(r.Context(), visitKey{}, v))
		header := w.Header()
		header[HeaderRequestID] = []string{v.id}
		header["X-Content-Type-Options"] = noSniff
		defer v.linger(r)
		defer v.finish(r, time.Now())
		if err := e.admit(r); err != nil {
			WriteProblem(v, r, err)
			return
		}
		next.ServeHTTP(v, r)
	})
}

var noSniff = []string{"nosniff"}

// PanicError turns a recovered value into an error that carries the stack. Call it from the deferred function.
func PanicError(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }

// finish logs the route and never the URL, which may hold a ticket or a hook's secret.
func (v *visit) finish(r *http.Request, start time.Time) {
	if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // A panic's value is not wrapped.
		panic(cause)
	} else if cause != nil {
		WriteProblem(v, r, PanicError(cause))
	}
	took := time.Since(start)
	if v.edge.Observe != nil {
		v.edge.Observe(r.Pattern, v.status, took)
	}
	level := slog.LevelDebug
	if v.status == http.StatusUnauthorized || v.status == http.StatusForbidden {
		level = slog.LevelInfo
	}
	if v.edge.Log.Enabled(r.Context(), level) {
		v.edge.Log.Log(r.Context(), level, "request", "id", v.id, "route", r.Pattern, "status", v.status, "addr", Addr(r), "took", took)
	}
}
