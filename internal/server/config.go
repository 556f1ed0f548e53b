package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
)

// Defaults of the command line.
const (
	DefaultListen    = "127.0.0.1:7420"
	DefaultRateLimit = 100
	DefaultFileQuota = 1024
)

// Config is how a server is run. docs/configuration.md explains each setting under its flag's name.
type Config struct {
	// Data is the directory of the SQLite store. It is not used with Database, a PostgreSQL URL.
	Data, Database string
	Listen, URL    string
	// Email and Handle are those of the first board's owner.
	Email, Handle string
	SMTP          string
	OpenSignup    bool
	// RateLimit is an actor's requests a second. Zero is no limit.
	RateLimit int
	// FileQuota is how many MiB of files a board can have. Zero is the default.
	FileQuota int

	WebhookAllow, ClientNames  []string
	AllowHosts, TrustedProxies []string
	TLSCert, TLSKey            string
	MetricsListen              string
	// QuietStart keeps the boarding key and the first sign-in link off the console.
	QuietStart bool

	Version string
	Now     func() time.Time
	// Console receives output for the operator that must never be logged: links and keys.
	Console io.Writer
	Log     *slog.Logger
}

// DefaultData is the user's data directory for this program.
func DefaultData() string { return filepath.Join(xdg.DataHome, "aboard") }

// settings is a Config that has been checked and filled in.
type settings struct {
	Config
	// public is nil until the listener's address is known, unless URL is set.
	public                *url.URL
	proxies, webhookAllow []netip.Prefix
}

func (c Config) resolve() (settings, error) {
	c.Data = cmp.Or(c.Data, DefaultData())
	c.Listen = cmp.Or(c.Listen, DefaultListen)
	c.Version = cmp.Or(c.Version, "dev")
	c.Console = cmp.Or(c.Console, io.Discard)
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	if c.Now == nil {
		c.Now = time.Now
	}
	s := settings{Config: c}
	var urlErr, proxyErr, allowErr, rateErr, tlsErr error
	s.public, urlErr = publicURL(c.URL)
	s.proxies, proxyErr = parsePrefixes("--trusted-proxy", c.TrustedProxies)
	s.webhookAllow, allowErr = parsePrefixes("--webhook-allow", c.WebhookAllow)
	if c.FileQuota < 0 || c.FileQuota > 1<<30 {
		rateErr = errors.New("--file-quota takes the MiB of files that one board can have, up to 1073741824")
	}
	if c.RateLimit < 0 {
		rateErr = errors.New("--rate-limit takes requests a second, or 0 for no limit")
	}
	if (c.TLSCert == "") != (c.TLSKey == "") {
		tlsErr = errors.New("--tls-cert and --tls-key go together")
	}
	return s, errors.Join(urlErr, proxyErr, allowErr, rateErr, tlsErr)
}

func publicURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil ||
		u.Path+u.RawQuery+u.Fragment != "" {
		return nil, errors.New("--url takes a scheme and a host with no path, such as https://board.example.com")
	}
	// A browser leaves a default port out of Origin.
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}

// localURL is the address at which this machine reaches a listener.
func (s settings) localURL(listener net.Addr) *url.URL {
	host, _, _ := net.SplitHostPort(s.Listen)
	_, port, _ := net.SplitHostPort(listener.String())
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	u := &url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if s.TLSCert != "" {
		u.Scheme = "https"
	}
	return u
}

// parsePrefixes reads CIDR ranges, and single addresses as ranges of one.
func parsePrefixes(flag string, list []string) ([]netip.Prefix, error) {
	var prefixes []netip.Prefix
	for _, text := range list {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if addr, addrErr := netip.ParseAddr(text); addrErr == nil {
			prefix = netip.PrefixFrom(addr, addr.BitLen())
		} else if err != nil {
			return nil, fmt.Errorf("%s takes addresses or ranges, such as 10.0.0.0/8; %q is neither", flag, text)
		}
		prefixes = append(prefixes, prefix.Masked())
	}
	return prefixes, nil
}
