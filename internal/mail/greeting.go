package mail

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

const loopbackLiteral = "[127.0.0.1]"

var fullHostName = regexp.MustCompile(`^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$`)

// greeting returns the name for EHLO: the board's host, which an email's link has, or else the machine's.
// RFC 5321 asks for a full host name or an address literal, and strict servers refuse a bare name.
func greeting(link, machine string) string {
	board := ""
	if u, err := url.Parse(link); err == nil {
		board = u.Hostname()
	}
	for _, host := range []string{board, machine} {
		host = strings.TrimSuffix(host, ".")
		addr, _ := netip.ParseAddr(host) // A name gives an address that is neither kind.
		switch {
		case addr.IsLoopback(), addr.IsUnspecified(), strings.HasPrefix(host, "localhost."):
		case addr.Is4():
			return "[" + host + "]"
		case addr.Is6():
			return "[IPv6:" + addr.WithZone("").String() + "]"
		case fullHostName.MatchString(host):
			return host
		}
	}
	return loopbackLiteral
}
