package mail

import (
	"cmp"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

const exampleURL = "smtp://user:password@host:587?from=aboard@example.com"

// relay is an SMTP server and the sender to present to it.
type relay struct {
	host    string
	options []gomail.Option
	from    *netmail.Address
}

// client returns a client that greets the server under a name.
func (r *relay) client(name string) (*gomail.Client, error) {
	return gomail.NewClient(r.host, append([]gomail.Option{gomail.WithHELO(name)}, r.options...)...)
}

// parseRelay reads an SMTP URL. Its errors never repeat the URL, which may
// hold a password.
func parseRelay(address string) (*relay, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || (u.Scheme != "smtp" && u.Scheme != "smtps") || len(u.Path) > 1 ||
		u.Fragment != "" {
		return nil, errors.New("the SMTP address must look like " + exampleURL +
			" (or smtps://), with any of / ? # % in the password percent-encoded")
	}
	query := u.Query()
	for name := range query {
		if name != "from" && name != "tls" {
			return nil, errors.New("the SMTP address takes only the options from and tls")
		}
	}
	from, err := sender(query.Get("from"), u)
	if err != nil {
		return nil, err
	}
	options, err := transport(u)
	if err != nil {
		return nil, err
	}
	r := &relay{host: u.Hostname(), options: options, from: from}
	if _, err := r.client(loopbackLiteral); err != nil {
		return nil, fmt.Errorf("the SMTP address: %w", err)
	}
	return r, nil
}

// sender prefers the login to a made-up address, since most providers relay
// only for the account that signed in.
func sender(given string, u *url.URL) (*netmail.Address, error) {
	if given == "" && strings.Contains(u.User.Username(), "@") {
		given = u.User.Username()
	}
	if given == "" && isLocal(u.Hostname()) {
		given = "aboard@localhost"
	}
	from, err := netmail.ParseAddress(given)
	if err != nil {
		return nil, errors.New("the SMTP address needs a sender, as in " + exampleURL)
	}
	from.Name = cmp.Or(from.Name, "aboard")
	return from, nil
}

// transport requires TLS by default for a server that is not on this machine, since an email contains a credential.
func transport(u *url.URL) ([]gomail.Option, error) {
	options := []gomail.Option{gomail.WithTimeout(20 * time.Second)}
	port, auth := "587", gomail.SMTPAuthAutoDiscover
	switch tls := strings.ToLower(u.Query().Get("tls")); {
	case tls != "" && (tls != "off" || u.Scheme == "smtps"):
		return nil, errors.New("the SMTP option tls can only be off, and only with smtp://")
	case u.Scheme == "smtps":
		port = "465"
		options = append(options, gomail.WithSSL())
	case tls == "off" || isLocal(u.Hostname()):
		port, auth = "25", gomail.SMTPAuthPlainNoEnc
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	}
	number, err := strconv.Atoi(cmp.Or(u.Port(), port))
	if err != nil {
		return nil, fmt.Errorf("the SMTP port: %w", err)
	}
	options = append(options, gomail.WithPort(number))
	if password, ok := u.User.Password(); ok {
		options = append(options, gomail.WithSMTPAuth(auth), gomail.WithUsername(u.User.Username()),
			gomail.WithPassword(password))
	}
	return options, nil
}

func isLocal(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
