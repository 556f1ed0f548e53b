package webhook

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"aboard/internal/wire"
)

// Nothing here opens a socket: the guard is asked as the dialler would ask it.
func TestTheGuardJudgesAnAddressAlikeAtCreationAndAtDialling(t *testing.T) {
	strict := newAddressGuard(nil)
	lenient := newAddressGuard([]netip.Prefix{
		netip.MustParsePrefix("192.168.1.0/24"), netip.MustParsePrefix("::1/128"),
		netip.MustParsePrefix("fe80::/64"),
	})
	for address, want := range map[string]struct{ strict, lenient bool }{
		"93.184.215.14": {true, true}, "172.32.0.1": {true, true}, "100.128.0.1": {true, true},
		"2606:4700::1": {true, true}, "::ffff:93.184.215.14": {true, true},

		"192.168.1.7": {false, true}, "::ffff:192.168.1.7": {false, true}, "::1": {false, true},
		"fe80::1%eth0": {false, true},

		"127.0.0.1": {}, "127.255.255.254": {}, "0.0.0.0": {}, "10.0.0.1": {}, "172.16.0.1": {}, "172.31.255.255": {},
		"192.168.2.7": {}, "169.254.169.254": {}, "100.64.0.1": {}, "198.18.0.1": {}, "224.0.0.1": {},
		"255.255.255.255": {},
		"::":              {}, "fc00::1": {}, "fd00:ec2::254": {}, "ff02::1": {},
		"::ffff:127.0.0.1": {}, "::ffff:a9fe:a9fe": {},
		"::127.0.0.1": {}, "64:ff9b::a00:1": {}, "2002:7f00:1::": {}, "2001::1": {}, "2002:7f00:1::%eth0": {},
	} {
		for guard, allowed := range map[*addressGuard]bool{strict: want.strict, lenient: want.lenient} {
			target := net.JoinHostPort(address, "8443")
			_, created := newHook(wire.NewWebhook{
				URL:    "https://" + strings.ReplaceAll(target, "%", "%25") + "/in",
				Events: []string{wire.EventMessageFlagged},
			}, guard)
			verdicts := map[string]error{"creation": created, "dialling": guard.control("tcp", target, nil)}
			for when, err := range verdicts {
				if (err == nil) != allowed || err != nil && !strings.Contains(err.Error(), "--webhook-allow") {
					t.Errorf("%s at %s, with %v allowed: got %v, want allowed %v", address, when, guard.allowed, err,
						allowed)
				}
			}
		}
	}
}
