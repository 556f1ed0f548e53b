package board

import (
	"context"
	"slices"
	"strings"
	"sync"

	"aboard/internal/board/actor"
	"aboard/internal/board/auth"
	"aboard/internal/board/channel"
	"aboard/internal/board/hand"
	"aboard/internal/board/inbox"
	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

// maxOpaque bounds an id that a client makes up.
const maxOpaque = 128

func checkOpaque(name, id string) error {
	if len(id) > maxOpaque || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.New(fault.BadRequest, "%s must be 1 to %d visible ASCII characters, with no spaces.", name, maxOpaque)
	}
	return nil
}

// Claim is what a request says about who makes it.
type Claim struct {
	Credential string // a token or a sign-in session
	Ticket     string // in place of a credential, for a stream
	Hand       string
	Board      string // picks among a person's boards
	Actor      string // who the sender takes itself to be
	Call       string // names the request, the same in each try of it
	SinceOff   bool
}

// Caller is who makes a request, as Authenticate found.
type Caller struct {
	ActorID      string
	BoardID      string
	CredentialID string
	Handle       string

	person    string
	admin     bool
	scopes    auth.Scopes
	expiresAt int64
	hand      string // the id that handKey gives
	handKey   string
	call      inbox.Call
	quiet     bool // no model reads the answer
	lingering bool // the request began earlier, so this is no new sign of life
}

// Human reports whether the caller is a signed-in person.
func (c Caller) Human() bool { return c.person != "" }

// Admin reports whether the caller is a signed-in person who may run the board.
func (c Caller) Admin() bool { return c.admin }

// Quiet returns the caller with since off: its calls move no cursor, and show and handle nothing.
func (c Caller) Quiet() Caller {
	c.quiet = true
	return c
}

// WithHand returns the caller as the hand that a connection names. The empty
// key names the default hand, which is the only one that a person has.
func (c Caller) WithHand(key string) (Caller, error) {
	if err := checkOpaque(wire.HeaderHand, key); err != nil {
		return c, err
	}
	if c.Human() {
		key = ""
	}
	c.hand, c.handKey = hand.ID(c.ActorID, key), key
	return c, nil
}

func (c Caller) sharesHand() bool { return !c.Human() && c.hand == hand.ID(c.ActorID, "") }

func (c Caller) viewer() channel.Viewer {
	return channel.Viewer{Actor: c.ActorID, Human: c.Human(), Reads: c.scopes.Has(auth.Read), Threads: c.scopes.Has(auth.DM)}
}

func errUnauthorized() error {
	return fault.New(fault.Unauthorized,
		"The credential is missing, unknown or revoked. Send Authorization: Bearer with an agent's token, or sign in again.")
}

// Authenticate finds who makes a request, and counts it against their rate limit.
func (core *Core) Authenticate(ctx context.Context, claim Claim) (c Caller, err error) {
	if claim.Credential == "" && claim.Ticket != "" {
		c, err = core.redeemTicket(ctx, claim.Ticket)
	} else if c, err = core.identify(ctx, claim); err == nil {
		c, err = c.WithHand(claim.Hand)
	}
	if err != nil {
		return Caller{}, err
	}
	if claim.Board != "" && !strings.EqualFold(claim.Board, c.BoardID) {
		return Caller{}, fault.New(fault.NotFound, "You are on no board with that id. GET /v1/boards lists the ids that X-Aboard-Board takes.")
	}
	if claim.Actor != "" && !strings.EqualFold(claim.Actor, c.ActorID) {
		return Caller{}, fault.New(fault.Unauthorized, "Someone else has signed in here since, so nothing was done.")
	}
	c.quiet, c.call = claim.SinceOff, inbox.CallNamed(claim.Call)
	now := core.Now()
	core.seen.Touch(c.ActorID, now.UnixMicro())
	return c, core.limits.requests.take(c.ActorID, now)
}

func (core *Core) identify(ctx context.Context, claim Claim) (c Caller, err error) {
	if claim.Credential == "" {
		return c, errUnauthorized()
	}
	hash := secret.Hash(claim.Credential)
	c, age, found := core.tokens.get(hash)
	if found && !c.expired(core.micros()) {
		return c, nil
	}
	err = core.store.Read(ctx, func(tx *db.Tx) error {
		credential := auth.Find(tx, claim.Credential, core.micros())
		if credential != nil && credential.Kind == auth.Key {
			return fault.New(fault.Unauthorized, "The boarding key can only join. POST /v1/join with it, and use the token in the answer.")
		}
		c, err = holder(tx, credential, strings.ToLower(claim.Board))
		return err
	})
	if err == nil && !c.Human() {
		core.tokens.put(hash, c, age)
	}
	return c, err
}

// holder returns who a token or a session stands for. A session opens each of
// its person's boards: the one asked for, or else the one it was made for, or else any.
func holder(tx *db.Tx, credential *auth.Credential, board string) (Caller, error) {
	var a *actor.Actor
	switch {
	case credential == nil:
	case credential.Kind == auth.Token:
		a = actor.Get(ledger.Get(tx, credential.Board), credential.Actor)
	case credential.Kind == auth.Session:
		all := actor.Of(tx, credential.Person)
		for _, want := range []string{board, credential.Board} {
			if i := slices.IndexFunc(all, func(a *actor.Actor) bool { return a.Board == want }); i >= 0 {
				a = all[i]
				break
			}
		}
		if a == nil && len(all) > 0 {
			a = all[0]
		}
	}
	if a == nil || !a.Active() {
		return Caller{}, errUnauthorized()
	}
	return Caller{
		ActorID: a.ID, BoardID: a.Board, CredentialID: credential.ID, Handle: a.Handle,
		person: a.Person, admin: a.Admin(), scopes: credential.Scopes, expiresAt: credential.ExpiresAt,
	}, nil
}

// stillValid checks, inside an operation, that a credential has not been
// revoked. Revoking a token restamps its board; a session belongs to no one board.
func (c Caller) stillValid(b *ledger.Board, now int64) bool {
	check := func() bool { return auth.Get(b.Tx, c.CredentialID, now) != nil }
	if c.Human() {
		return check()
	}
	return !c.expired(now) && ledger.Cached(b, "token", c.CredentialID, check)
}

func (c Caller) expired(now int64) bool { return c.expiresAt != 0 && c.expiresAt <= now }

// tokenCache spares an agent's request one transaction. Any revocation empties
// it, and each operation checks its caller again, so it never grants anything.
type tokenCache struct {
	mu      sync.RWMutex
	callers map[string]Caller
	age     int
}

const maxCachedTokens = 20_000

func (t *tokenCache) get(hash string) (c Caller, age int, found bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	c, found = t.callers[hash]
	return c, t.age, found
}

func (t *tokenCache) put(hash string, c Caller, age int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.callers == nil || len(t.callers) >= maxCachedTokens {
		t.callers = map[string]Caller{}
	}
	if age == t.age {
		t.callers[hash] = c
	}
}

func (t *tokenCache) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.callers = nil
	t.age++
}
