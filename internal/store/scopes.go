package store

import (
	"slices"
	"strings"
)

// Scopes is a set of scopes, separated by spaces.
type Scopes string

// What a token can be granted.
const (
	ScopeRead = "read"
	ScopePost = "post"
	ScopeDM   = "dm"
	// ScopeAdmin gives nothing: admin actions need a person.
	ScopeAdmin = "admin"
	// DefaultScopes is what a join grants.
	DefaultScopes Scopes = ScopeRead + " " + ScopePost + " " + ScopeDM
)

const (
	// ScopeRejoin lets a boarding key re-key an agent.
	ScopeRejoin = "rejoin"
	// ScopeNewAddress marks a code that confirms a new email address.
	ScopeNewAddress = "address"
)

// Has reports whether scope is in the set.
func (s Scopes) Has(scope string) bool {
	for have := range strings.FieldsSeq(string(s)) {
		if have == scope {
			return true
		}
	}
	return false
}

// List returns the scopes one by one.
func (s Scopes) List() []string { return append([]string{}, strings.Fields(string(s))...) }

// Within returns those of the scopes that limit has too.
func (s Scopes) Within(limit Scopes) Scopes {
	return Scopes(strings.Join(slices.DeleteFunc(s.List(), func(scope string) bool { return !limit.Has(scope) }), " "))
}
