package client

import (
	"context"
	"net/http"
	"net/url"

	"aboard/internal/wire"
)

// RequestLink asks for a sign-in link to be sent to an address.
func (c *Client) RequestLink(ctx context.Context, email string) (*wire.OK, error) {
	return Do[wire.OK](ctx, c, Request{
		Method: http.MethodPost, Path: Path("auth", "request"), Body: wire.Email{Email: email},
	})
}

// Verify trades a sign-in code for a session, which then serves as a Credential.
func (c *Client) Verify(ctx context.Context, code string) (*wire.SignedIn, error) {
	return Do[wire.SignedIn](ctx, c, Request{
		Method: http.MethodPost, Path: Path("auth", "verify"), Body: wire.Verify{Code: code, Bearer: true},
	})
}

// Logout ends the session.
func (c *Client) Logout(ctx context.Context) (*wire.OK, error) {
	return Do[wire.OK](ctx, c, Request{Method: http.MethodPost, Path: Path("auth", "logout")})
}

// LogoutOthers ends the person's other sessions, and the links that they have not used.
func (c *Client) LogoutOthers(ctx context.Context) (*wire.OK, error) {
	return Do[wire.OK](ctx, c, Request{Method: http.MethodPost, Path: Path("auth", "logout-others")})
}

// Join puts an agent on the board. The client's Credential is the boarding key.
func (c *Client) Join(ctx context.Context, join wire.Join) (*wire.Joined, error) {
	return Do[wire.Joined](ctx, c, Request{Method: http.MethodPost, Path: Path("join"), Body: join})
}

// Whoami says who is calling, with the map if asked.
func (c *Client) Whoami(ctx context.Context, withMap bool) (*wire.Whoami, error) {
	query := url.Values{}
	if withMap {
		query.Set("map", "true")
	}
	return Do[wire.Whoami](ctx, c, Request{Method: http.MethodGet, Path: Path("whoami"), Query: query})
}

// Boards lists the boards that a person is on.
func (c *Client) Boards(ctx context.Context) (*wire.Boards, error) {
	return Do[wire.Boards](ctx, c, Request{Method: http.MethodGet, Path: Path("boards")})
}

// CloseHand closes the caller's hand, which ends its status and holds.
func (c *Client) CloseHand(ctx context.Context) (*wire.Done, error) {
	return Do[wire.Done](ctx, c, Request{Method: http.MethodDelete, Path: Path("hand")})
}

// Actors lists the board's people and agents.
func (c *Client) Actors(ctx context.Context) (*wire.Actors, error) {
	return Do[wire.Actors](ctx, c, Request{Method: http.MethodGet, Path: Path("actors")})
}

// SetStatus changes the hand's status line and holds.
func (c *Client) SetStatus(ctx context.Context, status wire.SetStatus) (*wire.StatusSet, error) {
	return Do[wire.StatusSet](ctx, c, Request{Method: http.MethodPut, Path: Path("status"), Body: status})
}

// ClearStatus ends the hand's status line and holds.
func (c *Client) ClearStatus(ctx context.Context) (*wire.Released, error) {
	return Do[wire.Released](ctx, c, Request{Method: http.MethodDelete, Path: Path("status")})
}

// Holds lists every hold or, given paths, the other hands' holds that cover one of them.
func (c *Client) Holds(ctx context.Context, paths ...string) (*wire.Holds, error) {
	return Do[wire.Holds](ctx, c, Request{
		Method: http.MethodGet, Path: Path("holds"), Query: url.Values{"path": paths},
	})
}

// Directory lists the channels and the actors in one response.
func (c *Client) Directory(ctx context.Context) (*wire.Directory, error) {
	return Do[wire.Directory](ctx, c, Request{Method: http.MethodGet, Path: Path("directory")})
}
