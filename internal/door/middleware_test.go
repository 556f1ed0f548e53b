package door

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func testMiddleware(log io.Writer) *Middleware {
	return &Middleware{
		URL:     &url.URL{Scheme: "https", Host: "board.example"},
		Hosts:   []string{"node-1"},
		Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")},
		Log:     slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
}

func TestOnlyOwnHostsAndOriginsAreAdmitted(t *testing.T) {
	for _, c := range []struct {
		method, host, origin, site, mode string
		admitted                         bool
	}{
		{"POST", "board.example", "", "", "", true},
		{"POST", "BOARD.example.:443", "", "", "", true},
		{"POST", "localhost:7420", "http://localhost:7420", "", "", true},
		{"POST", "[::1]:7420", "", "", "", true},
		{"POST", "192.0.2.7:7420", "", "", "", true},
		{"POST", "node-1:7420", "https://board.example", "", "", true},
		{"POST", "board.example", "null", "same-origin", "navigate", true},
		{"GET", "board.example", "", "cross-site", "navigate", true},
		{"GET", "evil.example", "", "", "", false},
		{"GET", "localhost.evil.example", "", "", "", false},
		{"POST", "evil.example", "http://evil.example", "same-origin", "cors", false},
		{"GET", "board.example", "https://evil.example", "", "", false},
		{"POST", "localhost:7420", "http://localhost:3000", "same-site", "cors", false},
		{"POST", "board.example", "null", "", "", false},
		{"POST", "board.example", "", "cross-site", "navigate", false},
		{"GET", "board.example", "", "cross-site", "no-cors", false},
	} {
		r := httptest.NewRequest(c.method, "/", nil)
		r.Host = c.host
		r.Header = http.Header{"Origin": {c.origin}, "Sec-Fetch-Site": {c.site}, "Sec-Fetch-Mode": {c.mode}}
		reached, w := false, httptest.NewRecorder()
		handler := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })
		testMiddleware(io.Discard).Wrap(handler).ServeHTTP(w, r)
		if reached != c.admitted || !reached && w.Code != http.StatusForbidden {
			t.Errorf("%+v: reached=%t, status %d", c, reached, w.Code)
		}
	}
}

func TestForwardedAddressesAreBelievedOnlyFromTrustedProxies(t *testing.T) {
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:9", "198.51.100.1", "192.0.2.1"},
		{"10.0.0.1:9", "", "10.0.0.1"},
		{"10.0.0.1:9", "198.51.100.1", "198.51.100.1"},
		{"10.0.0.1:9", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1"},
		{"10.0.0.1:9", "198.51.100.1, nonsense", "10.0.0.1"},
		{"[::ffff:10.0.0.1]:9", "2001:db8::1", "2001:db8::1"},
	} {
		r := httptest.NewRequest(http.MethodGet, "http://localhost/", nil)
		r.RemoteAddr = c.peer
		r.Header.Set("X-Forwarded-For", c.forwarded)
		got := ""
		handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = Addr(r) })
		testMiddleware(io.Discard).Wrap(handler).ServeHTTP(httptest.NewRecorder(), r)
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAFailureIsLoggedUnderItsRequestIDAndKeptFromTheCaller(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"error": func(w http.ResponseWriter, r *http.Request) {
			WriteProblem(w, r, Problem(r.Context(), errors.New("disk on fire")))
		},
		"panic": func(http.ResponseWriter, *http.Request) { panic("disk on fire") },
	} {
		var log bytes.Buffer
		w := httptest.NewRecorder()
		r := httptest.NewRequest(http.MethodGet, "http://localhost/hooks/hush?ticket=hush", nil)
		testMiddleware(&log).Wrap(handler).ServeHTTP(w, r)
		if w.Code != http.StatusInternalServerError || strings.Contains(w.Body.String(), "fire") {
			t.Errorf("%s: answered %d %s", name, w.Code, w.Body)
		}
		id := w.Header().Get(HeaderRequestID)
		text := log.String()
		if id == "" || !strings.Contains(text, "id="+id+" error=") ||
			strings.Count(text, "disk on fire") != 1 || strings.Contains(text, "hush") {
			t.Errorf("%s: request %q logged %s", name, id, text)
		}
	}
}

func TestTheCookieIsSecureWhenThePublicAddressIs(t *testing.T) {
	for scheme, want := range map[string]bool{"http": false, "https": true} {
		middleware, w := testMiddleware(io.Discard), httptest.NewRecorder()
		middleware.URL.Scheme = scheme
		r := httptest.NewRequest(http.MethodGet, "http://localhost/", nil)
		middleware.Wrap(http.HandlerFunc(ClearSession)).ServeHTTP(w, r)
		if cookie := w.Header().Get("Set-Cookie"); strings.Contains(cookie, "Secure") != want {
			t.Errorf("%s: %s", scheme, cookie)
		}
	}
}
