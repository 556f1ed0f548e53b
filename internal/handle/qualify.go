package handle

import (
	"slices"
	"strings"
)

// maxQualifier is the most characters of an owner's or a host's name that go into a handle.
const maxQualifier = 16

// Qualifiers lists the endings that tell an agent from its namesake, best first. The host may be "".
// An owner's name comes first, unless the namesake has that owner too.
func Qualifiers(owner, host string, sameOwner bool) []string {
	owner = truncate(owner, maxQualifier)
	host, _, _ = strings.Cut(host, ".")
	host = truncate(Slug(host), maxQualifier)
	switch {
	case host == "" || host == "localhost" || host == owner:
		return []string{owner}
	case sameOwner:
		return []string{host, owner}
	}
	return []string{owner, host}
}

// Qualify returns the first of name-qualifier that is not taken, and else the best of them with a number.
func Qualify(name string, qualifiers []string, taken func(string) bool) string {
	with := func(qualifier string) string { return truncate(name, MaxLength-len(qualifier)-1) + "-" + qualifier }
	for _, qualifier := range qualifiers {
		if !taken(with(qualifier)) {
			return with(qualifier)
		}
	}
	return Free(with(qualifiers[0]), taken)
}

// Unqualify undoes [Qualify]: it returns the taken name that name could have been suggested for, or else name.
func Unqualify(name string, qualifiers []string, taken func(string) bool) string {
	unnumbered := strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "-")
	for _, form := range slices.Compact([]string{name, unnumbered}) {
		for _, qualifier := range qualifiers {
			if base, found := strings.CutSuffix(form, "-"+qualifier); found && taken(base) {
				return base
			}
		}
	}
	return name
}
