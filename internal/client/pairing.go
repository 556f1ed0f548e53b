package client

import (
	"context"
	"net/http"

	"aboard/internal/wire"
)

// StartPairing asks for a person to approve a join. It needs no credential.
func (c *Client) StartPairing(ctx context.Context, pairing wire.NewPairing) (*wire.PairingStarted, error) {
	return Do[wire.PairingStarted](ctx, c, Request{Method: http.MethodPost, Path: Path("pairings"), Body: pairing})
}

// CollectPairing gives the agent's token if the pairing has been approved.
func (c *Client) CollectPairing(ctx context.Context, secret string) (*wire.Collected, error) {
	return Do[wire.Collected](ctx, c, Request{
		Method: http.MethodPost, Path: Path("pairings", "collect"), Body: wire.PairingSecret{Secret: secret},
	})
}

// CancelPairing withdraws a pairing.
func (c *Client) CancelPairing(ctx context.Context, secret string) (*wire.OK, error) {
	return Do[wire.OK](ctx, c, Request{
		Method: http.MethodPost, Path: Path("pairings", "cancel"), Body: wire.PairingSecret{Secret: secret},
	})
}

// Pairing says what a pairing asks for.
func (c *Client) Pairing(ctx context.Context, id string) (*wire.OnePairing, error) {
	return Do[wire.OnePairing](ctx, c, Request{Method: http.MethodGet, Path: Path("pairings", id)})
}

// ApprovePairing approves a pairing with the code that its terminal shows.
func (c *Client) ApprovePairing(ctx context.Context, id, code string) (*wire.OnePairing, error) {
	return Do[wire.OnePairing](ctx, c, Request{
		Method: http.MethodPost, Path: Path("pairings", id, "approve"), Body: wire.PairingCode{Code: code},
	})
}

// DeclinePairing refuses a pairing.
func (c *Client) DeclinePairing(ctx context.Context, id string) (*wire.OnePairing, error) {
	return Do[wire.OnePairing](ctx, c, Request{Method: http.MethodPost, Path: Path("pairings", id, "decline")})
}
