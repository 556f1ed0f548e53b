package board

import (
	"net/url"
	"strings"
	"unicode"

	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/pubsub"
	"aboard/internal/secret"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// maxWherePart is the most characters kept of a host, a branch or a worktree.
const maxWherePart = 120

// Caller is who makes a request.
type Caller struct {
	ActorID      string
	BoardID      string
	CredentialID string
	Handle       string
	PersonID     string // "" for an agent
	Scopes       store.Scopes
	HandID       string
	Call         store.Call

	admin     bool
	expiresAt int64
	handKey   string
	where     wire.Where
	quiet     bool // no model reads the answer
	waiting   bool // the request began earlier, so this is no new sign of life
}

// NewCaller returns the caller for an identity, with its default hand.
func NewCaller(id store.Identity) (Caller, error) {
	a := id.Actor
	if a.ID == "" {
		return Caller{}, ErrUnauthorized()
	}
	return Caller{
		ActorID: a.ID, BoardID: a.Board, CredentialID: id.Credential.ID, Handle: a.Handle, PersonID: a.Person,
		Scopes: id.Credential.Scopes, admin: a.Admin(), expiresAt: id.Credential.ExpiresAt,
	}.WithHand("")
}

// ErrUnauthorized refuses a credential.
func ErrUnauthorized() error {
	return fault.New(fault.Unauthorized, "The credential is missing, unknown or revoked. "+
		"Send Authorization: Bearer with an agent's token, or sign in again.")
}

// Human reports whether the caller is a signed-in person.
func (c Caller) Human() bool { return c.PersonID != "" }

// Admin reports whether the caller is a signed-in person who may run the board.
func (c Caller) Admin() bool { return c.admin }

// Quiet returns the caller with since off: its calls move no cursor, and show and handle nothing.
func (c Caller) Quiet() Caller {
	c.quiet = true
	return c
}

// Waiting returns the caller in a wait that began earlier, whose later checks are no new sign of life.
func (c Caller) Waiting() Caller {
	c.waiting = true
	return c
}

// IsQuiet reports whether since is off.
func (c Caller) IsQuiet() bool { return c.quiet }

// WithHand returns the caller as the hand that a connection names. The empty
// key names the default hand, which is the only one that a person has.
func (c Caller) WithHand(key string) (Caller, error) {
	if err := input.Opaque(wire.HeaderHand, key); err != nil {
		return c, err
	}
	if c.Human() {
		key = ""
	}
	c.HandID, c.handKey = store.HandID(c.ActorID, key), key
	return c, nil
}

// WithWhere returns the caller as running where an X-Aboard-Where header says. A person is in no one place.
func (c Caller) WithWhere(header string) (Caller, error) {
	if header == "" || c.Human() {
		return c, nil
	}
	parts, err := url.ParseQuery(header)
	if err != nil {
		return c, fault.New(fault.Invalid,
			"%s must be a query string, such as host=laptop&branch=main&worktree=~/shop.", wire.HeaderWhere)
	}
	// No model chose these, so a call is not refused for them.
	c.where = wire.Where{Host: parts.Get("host"), Branch: parts.Get("branch"), Worktree: parts.Get("worktree")}.
		Map(func(part string) string {
			return Shorten(secret.Mask(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(part, "?"),
				func(r rune) bool { return !unicode.IsPrint(r) }), " ")), maxWherePart)
		})
	return c, nil
}

// SharesHand reports whether the caller is an agent's default hand.
func (c Caller) SharesHand() bool { return !c.Human() && c.HandID == store.HandID(c.ActorID, "") }

// Viewer returns what the caller may see.
func (c Caller) Viewer() store.Viewer {
	return store.Viewer{
		Actor: c.ActorID, Human: c.Human(), Reads: c.Scopes.Has(store.ScopeRead), Threads: c.Scopes.Has(store.ScopeDM),
	}
}

// Expired reports whether the caller's credential has run out.
func (c Caller) Expired(now int64) bool { return c.expiresAt != 0 && c.expiresAt <= now }

// Revocations lists the signals after which the caller may have lost its access.
func (c Caller) Revocations() []pubsub.Signal {
	return []pubsub.Signal{{Kind: pubsub.Revoked, Subject: c.CredentialID}, {Kind: pubsub.Revoked, Subject: c.ActorID}}
}

// Admits reports whether a caller still has its access.
func (tx *Tx) Admits(c Caller) bool {
	if a := tx.Actor(c.ActorID); a == nil || !a.Active() {
		return false
	}
	if c.Human() {
		return tx.Credential(c.CredentialID) != nil
	}
	return !c.Expired(tx.Now) && tx.TokenExists(c.CredentialID)
}

// Access says who may make a call, by refusing the others.
type Access func(Caller) error

// Anyone admits every actor.
func Anyone(Caller) error { return nil }

// Readers admits a caller with the read scope.
func Readers(c Caller) error { return c.need(store.ScopeRead) }

// Posters admits a caller with the post scope.
func Posters(c Caller) error { return c.need(store.ScopePost) }

// People admits a signed-in person.
func People(c Caller) error {
	if !c.Human() {
		return fault.New(fault.PersonRequired,
			"Only a signed-in person can do that, whatever scopes a token has. Ask your human.")
	}
	return nil
}

// Agents admits an agent that can read.
func Agents(c Caller) error {
	if c.Human() {
		return fault.New(fault.Forbidden, "That is for an agent's session. Use an agent's token.")
	}
	return Readers(c)
}

// Admins admits a signed-in admin.
func Admins(c Caller) error {
	if c.Human() && !c.admin {
		return fault.New(fault.Forbidden, "Only an admin of this board can do that.")
	}
	return People(c)
}

func (c Caller) need(scope string) error {
	if !c.Scopes.Has(scope) {
		return fault.New(fault.MissingScope, "This token lacks the %s scope. Ask an admin for one that has it.", scope)
	}
	return nil
}
