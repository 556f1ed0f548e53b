package rest

import (
	"net/http"

	"aboard/internal/door"
	"aboard/internal/wire"
)

func (a *api) pairing() {
	route(a, op{
		Route: "POST /v1/pairings", ID: "startPairing", Summary: "Ask for a person to approve a join",
		Status: http.StatusCreated, Access: anyone,
	}, func(c *call, in wire.NewPairing) (*wire.PairingStarted, error) {
		return a.services.Accounts.StartPairing(c.ctx, door.Addr(c.r), in)
	})

	route(a, op{
		Route: "POST /v1/pairings/collect", ID: "collectPairing", Access: anyone,
		Summary: "Collect the token of an approved pairing, once",
	}, func(c *call, in wire.PairingSecret) (*wire.Collected, error) {
		return a.services.Accounts.CollectPairing(c.ctx, door.Addr(c.r), in.Secret)
	})

	route(a, op{Route: "POST /v1/pairings/cancel", ID: "cancelPairing", Summary: "Withdraw a pairing", Access: anyone},
		func(c *call, in wire.PairingSecret) (*wire.OK, error) {
			return &wire.OK{OK: true}, a.services.Accounts.CancelPairing(c.ctx, door.Addr(c.r), in.Secret)
		})

	route(a, op{Route: "GET /v1/pairings/{id}", ID: "getPairing", Summary: "Show a person what a pairing asks for"},
		func(c *call, _ none) (*wire.OnePairing, error) {
			return a.services.Accounts.Pairing(c.ctx, c.Caller, c.path("id"))
		})

	route(a, op{
		Route: "POST /v1/pairings/{id}/approve", ID: "approvePairing",
		Summary: "Approve a pairing with its code, as the person whose agent it will be",
	}, func(c *call, in wire.PairingCode) (*wire.OnePairing, error) {
		return a.services.Accounts.ApprovePairing(c.ctx, c.Caller, c.path("id"), in.Code)
	})

	route(a, op{Route: "POST /v1/pairings/{id}/decline", ID: "declinePairing", Summary: "Decline a pairing"},
		func(c *call, _ none) (*wire.OnePairing, error) {
			return a.services.Accounts.DeclinePairing(c.ctx, c.Caller, c.path("id"))
		})
}
