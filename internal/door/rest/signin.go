package rest

import (
	"net/http"

	"aboard/internal/account"
	"aboard/internal/door"
	"aboard/internal/wire"
)

func (a *api) signIn() {
	route(a, op{
		Route: "POST /v1/auth/request", ID: "requestLink", Summary: "Ask for a sign-in link",
		Status: http.StatusAccepted, Access: anyone,
	}, func(c *call, in wire.Email) (*wire.OK, error) {
		return &wire.OK{OK: true}, a.services.Accounts.RequestLink(c.ctx, door.Addr(c.r), in.Email)
	})

	route(a, op{
		Route: "POST /v1/auth/verify", ID: "verify", Summary: "Trade a link's code for a session", Access: anyone,
	}, func(c *call, in wire.Verify) (*wire.SignedIn, error) {
		if in.Bearer {
			return a.services.Accounts.Verify(c.ctx, door.Addr(c.r), in.Code, "")
		}
		signedIn, err := a.services.Accounts.Verify(c.ctx, door.Addr(c.r), in.Code, door.Session(c.r))
		if err == nil && signedIn.Session != "" {
			door.SetSession(c.w, c.r, signedIn.Session, account.SessionLife)
			signedIn.Session = ""
		}
		return signedIn, err
	})

	route(a, op{Route: "POST /v1/auth/link", ID: "ownLink", Summary: "Get a link that signs this person in elsewhere"},
		func(c *call, _ none) (*wire.SignInLink, error) { return a.services.Accounts.OwnLink(c.ctx, c.Caller) })

	route(a, op{Route: "POST /v1/auth/logout", ID: "logout", Summary: "End this session"},
		func(c *call, _ none) (*wire.OK, error) {
			err := a.services.Accounts.Logout(c.ctx, c.Caller)
			if err == nil && door.Bearer(c.r) == "" {
				door.ClearSession(c.w, c.r)
			}
			return &wire.OK{OK: true}, err
		})

	route(a, op{
		Route: "POST /v1/auth/logout-others", ID: "logoutOthers",
		Summary: "End this person's other sessions and unused links",
	}, func(c *call, _ none) (*wire.OK, error) { return a.services.Accounts.EndOtherSessions(c.ctx, c.Caller) })

	route(a, op{Route: "PATCH /v1/me", ID: "changeEmail", Summary: "Send a link that changes this person's address"},
		func(c *call, in wire.Email) (*wire.Done, error) {
			return a.services.Accounts.ChangeEmail(c.ctx, c.Caller, in.Email)
		})

	route(a, op{Route: "GET /v1/boards", ID: "listBoards", Summary: "List this person's boards"},
		func(c *call, _ none) (*wire.Boards, error) { return a.services.Directory.Boards(c.ctx, c.Caller) })
}
