package webhook

import (
	"net/netip"
	"slices"
	"syscall"

	"code.dny.dev/ssrf"

	"aboard/internal/fault"
)

// addressGuard keeps webhooks off the server's own networks. With open sign-up, anyone can be an admin.
type addressGuard struct {
	allowed []netip.Prefix
	public  *ssrf.Guardian
}

// newAddressGuard returns a guard that allows public addresses, and these ranges.
func newAddressGuard(allowed []netip.Prefix) *addressGuard {
	return &addressGuard{allowed: allowed, public: ssrf.New()}
}

func (g *addressGuard) allows(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return slices.ContainsFunc(g.allowed, func(p netip.Prefix) bool { return p.Contains(addr) }) ||
		g.public.SafeAddr(addr) == nil
}

// checkHost checks a host that is an IP address. DNS answers can change, so a name is checked when it is dialled.
func (g *addressGuard) checkHost(host string) error {
	if addr, err := netip.ParseAddr(host); err == nil && !g.allows(addr) {
		return fault.New(fault.Invalid,
			"%s is a private, loopback or reserved address. "+
				"To send webhooks there, start the server with --webhook-allow %[1]s.",
			addr.Unmap().WithZone(""))
	}
	return nil
}

// control runs for each address that a name resolved to, just before it is connected to.
func (g *addressGuard) control(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !g.allows(target.Addr()) {
		// The address is left out: it would tell an admin how the server's network names its machines.
		return fault.New(fault.Invalid,
			"The host resolves to a private, loopback or reserved address. "+
				"To send webhooks there, start the server with it in --webhook-allow.")
	}
	return nil
}
