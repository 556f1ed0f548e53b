package door

import (
	"cmp"
	"net/http"
	"strings"

	"aboard/internal/board"
	"aboard/internal/wire"
)

// Credentials reads who a request says it is from. The cookie counts only when there
// is no Authorization header, and the query string never does.
func Credentials(r *http.Request) board.Claim {
	credentials := board.Claim{
		Credential: Bearer(r),
		Hand:       r.Header.Get(wire.HeaderHand),
		Board:      r.Header.Get(wire.HeaderBoard),
		Actor:      r.Header.Get(wire.HeaderActor),
		Call:       r.Header.Get(wire.HeaderCall),
		// Nobody reads the answer to a HEAD.
		SinceOff: strings.EqualFold(r.Header.Get(wire.HeaderSince), "off") || r.Method == http.MethodHead,
	}
	if r.Header.Get("Authorization") == "" {
		credentials.Credential = Session(r)
	}
	return credentials
}

// StreamCredentials is Claim for an event stream. An EventSource cannot send headers,
// so the query may carry a ticket, and may pick among a person's boards.
func StreamCredentials(r *http.Request) board.Claim {
	credentials, query := Credentials(r), r.URL.Query()
	credentials.Board = cmp.Or(credentials.Board, query.Get("board"))
	if ticket := query.Get("ticket"); ticket != "" && Bearer(r) == "" {
		credentials.Credential, credentials.Ticket = "", ticket
	}
	return credentials
}
