// Package account is who is on a board and how they prove it: signing in, joining, pairing, agents and
// their owners, tokens, boarding keys, invitations, stream tickets and the audit log.
//
// A door calls Authenticate for a board.Caller, which every other operation takes.
package account

import (
	"context"
	"fmt"
	"strings"
	"time"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/ratelimit"
	"aboard/internal/store"
)

// burstSeconds is how many seconds' worth of requests an actor can make at once.
const burstSeconds = 5

// Options configures a Service.
type Options struct {
	ClientNames []string // more prefixes of <client>-<project> handles
	OpenSignup  bool
	RateLimit   int // requests a second for each actor; 0 turns every rate limit off
	// SendEmail delivers a link, and must not block.
	SendEmail func(Email)
}

// Service has the package's operations.
type Service struct {
	core    *board.Core
	options Options

	requests *ratelimit.Limiter // by actor
	failures *ratelimit.Limiter // of sign-ins and joins, by address
	emails   *ratelimit.Limiter // by address, by email address and by actor
	pairings *ratelimit.Limiter // by address
	codes    *ratelimit.Limiter // typed for pairings, by person
}

// New returns the service.
func New(core *board.Core, o Options) *Service {
	s := &Service{core: core, options: o}
	if o.SendEmail == nil {
		s.options.SendEmail = func(Email) {}
	}
	if o.RateLimit > 0 {
		s.requests = ratelimit.New(time.Second/time.Duration(o.RateLimit), burstSeconds*o.RateLimit,
			fmt.Sprintf("An actor can make %d requests a second", o.RateLimit))
		s.failures = ratelimit.NewForFailures()
		s.emails = ratelimit.New(30*time.Second, 20, "Too many links have been asked for")
		s.pairings = ratelimit.New(30*time.Second, 20, "Too many pairings have been asked for from this address")
		s.codes = ratelimit.New(30*time.Second, 20, "Too many codes have been typed")
	}
	return s
}

// Feature is the package's part in the kernel's work.
func (*Service) Feature() board.Feature {
	return board.Feature{
		Name: "account",
		Tables: []store.Table{
			{Name: "pairings", NotExported: "it holds the hashes of secrets", NotRedacted: "a row lasts ten minutes"},
			{Name: "handovers", NotExported: store.Bookkeeping, NotRedacted: store.NoText},
		},
		Exports: []board.Export{{Tables: []string{"audit"}, Page: exportAudit}},
		Sweeps: []board.Sweep{
			{Tables: []string{"credentials"}, Global: (*store.GlobalTx).DeleteExpiredCredentials},
			{Tables: []string{"pairings"}, Global: deleteExpiredPairings},
			{Tables: []string{"handovers"}, Global: deleteExpiredHandovers},
		},
	}
}

// Credentials is what a request says about who makes it.
type Credentials struct {
	Credential string // a token or a sign-in session
	Ticket     string // in place of a credential, for a stream
	Hand       string
	Board      string // picks among a person's boards
	Actor      string // who the sender takes itself to be
	Call       string // names the request, the same in each try of it
	Where      string // where its session runs
	SinceOff   bool
}

// Authenticate finds who makes a request, and counts it against their rate limit.
func (s *Service) Authenticate(ctx context.Context, given Credentials) (board.Caller, error) {
	c, err := s.identify(ctx, given)
	switch {
	case err != nil:
		return board.Caller{}, err
	case given.Board != "" && !strings.EqualFold(given.Board, c.BoardID):
		return board.Caller{}, fault.New(fault.NotFound,
			"You are on no board with that id. GET /v1/boards lists the ids that X-Aboard-Board takes.")
	case given.Actor != "" && !strings.EqualFold(given.Actor, c.ActorID):
		return board.Caller{}, fault.New(fault.Unauthorized,
			"Someone else has signed in here since, so nothing was done.")
	}
	if given.SinceOff {
		c = c.Quiet()
	}
	c.Call = store.CallNamed(given.Call)
	s.core.Store.Touch(c.ActorID)
	return c, s.requests.Take(c.ActorID, s.core.Now())
}

func (s *Service) identify(ctx context.Context, given Credentials) (c board.Caller, err error) {
	if given.Credential == "" && given.Ticket != "" {
		return s.redeemTicket(ctx, given.Ticket)
	}
	if given.Credential == "" {
		return c, board.ErrUnauthorized()
	}
	id, err := s.core.Store.Identify(ctx, given.Credential, strings.ToLower(given.Board))
	if err != nil {
		return c, err
	}
	if id.Credential.Kind == store.Key {
		return c, fault.New(fault.Unauthorized,
			"The boarding key can only join. POST /v1/join with it, and use the token in the answer.")
	}
	c, err = board.NewCaller(id)
	if err != nil {
		return c, err
	}
	c, err = c.WithWhere(given.Where)
	if err != nil {
		return c, err
	}
	return c.WithHand(given.Hand)
}

// findCredential returns the working credential of a kind that has this secret, or else refusal.
func (s *Service) findCredential(
	ctx context.Context, text string, kind store.CredentialKind, refusal error,
) (found *store.Credential, err error) {
	err = s.core.Store.ReadGlobal(ctx, func(g *store.GlobalTx) error {
		found = g.FindCredential(text)
		if found == nil || found.Kind != kind {
			return refusal
		}
		return nil
	})
	return found, err
}
