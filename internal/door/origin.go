package door

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"aboard/internal/fault"
)

// checkRequest refuses an unknown Host (DNS rebinding), a foreign Origin (cross-site requests),
// and a path that is not text.
func (m *Middleware) checkRequest(r *http.Request) error {
	if host := (&url.URL{Host: r.Host}).Hostname(); !m.allowsHost(host) {
		return fault.New(fault.Forbidden, "This server does not answer to the host %q. "+
			"Use the board's own address, or start it with that name in --url or --allow-host.", host)
	}
	if !m.allowsOrigin(r) {
		return fault.New(fault.Forbidden, "A page on another origin cannot call this board. "+
			"If this is the board's own address, start the server with it as --url.")
	}
	if !IsText(r.URL.Path) {
		return fault.New(fault.BadRequest, "The path must be UTF-8 text with no NUL.")
	}
	return nil
}

// allowsHost reports whether host is one of the server's names. Any IP address is allowed,
// since DNS rebinding needs a name.
func (m *Middleware) allowsHost(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	named := func(name string) bool { return strings.EqualFold(strings.TrimSuffix(host, "."), name) }
	return named("localhost") || named(m.URL.Hostname()) || slices.ContainsFunc(m.Hosts, named)
}

// allowsOrigin reports whether a request is same-origin, or not from a web page at all.
// Unlike http.CrossOriginProtection it checks a GET as well, because reading moves cursors.
func (m *Middleware) allowsOrigin(r *http.Request) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	switch {
	case site == "same-origin":
		return true
	case origin != "":
		from, err := url.Parse(origin)
		return err == nil && from.Host != "" &&
			(strings.EqualFold(from.Host, r.Host) || strings.EqualFold(from.Host, m.URL.Host))
	case site == "" || site == "none":
		return true
	default:
		// Another site may link to a page, and do nothing else.
		return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate"
	}
}

// Addr is the client's IP address: the peer, or behind trusted proxies the last hop that is not one.
func Addr(r *http.Request) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	addr := peer.Addr().Unmap()
	proxies := stateOf(r.Context()).middleware.Proxies
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = before.Unmap()
	}
	return addr.String()
}
