package webhook

import (
	"net/netip"
	"slices"
	"syscall"

	"code.dny.dev/ssrf"

	"aboard/internal/fault"
)

// Guard keeps webhooks off the server's own networks. With open sign-up, anyone can be an admin.
type Guard struct {
	allowed []netip.Prefix
	public  *ssrf.Guardian
}

// NewGuard returns a guard that allows public addresses, and these ranges.
func NewGuard(allowed []netip.Prefix) *Guard { return &Guard{allowed: allowed, public: ssrf.New()} }

func (g *Guard) allows(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return slices.ContainsFunc(g.allowed, func(p netip.Prefix) bool { return p.Contains(addr) }) ||
		g.public.SafeAddr(addr) == nil
}

// checkHost judges a host that is an address. A name can change its mind, so it is judged when it is dialled.
func (g *Guard) checkHost(host string) error {
	if addr, err := netip.ParseAddr(host); err == nil && !g.allows(addr) {
		return fault.New(fault.Invalid,
			"%s is a private, loopback or reserved address. "+
				"To send webhooks there, start the server with --webhook-allow %[1]s.",
			addr.Unmap().WithZone(""))
	}
	return nil
}

// control runs for each address that a name resolved to, just before it is connected to.
func (g *Guard) control(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !g.allows(target.Addr()) {
		// The address is left out: it would tell an admin how the server's network names its machines.
		return fault.New(fault.Invalid,
			"The host resolves to a private, loopback or reserved address. "+
				"To send webhooks there, start the server with it in --webhook-allow.")
	}
	return nil
}
