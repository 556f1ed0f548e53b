package door

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/door/connlimit"
	"aboard/internal/wire"
)

// Credentials reads a request's credential and its X-Aboard headers, and verifies nothing.
// The cookie is used only when there is no Authorization header. The query string is never used.
func Credentials(r *http.Request) account.Credentials {
	credentials := account.Credentials{
		Credential: Bearer(r),
		Hand:       r.Header.Get(wire.HeaderHand),
		Board:      r.Header.Get(wire.HeaderBoard),
		Actor:      r.Header.Get(wire.HeaderActor),
		Call:       r.Header.Get(wire.HeaderCall),
		Where:      r.Header.Get(wire.HeaderWhere),
		// A HEAD response has no body, so it must move no cursor.
		SinceOff: strings.EqualFold(r.Header.Get(wire.HeaderSince), "off") || r.Method == http.MethodHead,
	}
	if r.Header.Get("Authorization") == "" {
		credentials.Credential = Session(r)
	}
	return credentials
}

// StreamCredentials is Credentials for an event stream. An EventSource cannot send headers,
// so the query may carry a ticket, and may pick among a person's boards.
func StreamCredentials(r *http.Request) account.Credentials {
	credentials, query := Credentials(r), r.URL.Query()
	credentials.Board = cmp.Or(credentials.Board, query.Get("board"))
	if ticket := query.Get("ticket"); ticket != "" && Bearer(r) == "" {
		credentials.Credential, credentials.Ticket = "", ticket
	}
	return credentials
}

// Authenticate finds who makes a request. From then on its connection is not closed in favour of an anonymous one.
func (s *Services) Authenticate(ctx context.Context, given account.Credentials) (board.Caller, error) {
	caller, err := s.Accounts.Authenticate(ctx, given)
	if caller.ActorID != "" {
		connlimit.Trust(ctx)
		stateOf(ctx).actorID = caller.ActorID
	}
	return caller, err
}
