package client

import (
	"context"
	"net/http"

	"aboard/internal/wire"
)

// Handovers lists the open offers of agents from and to the caller.
func (c *Client) Handovers(ctx context.Context) (*wire.Handovers, error) {
	return Do[wire.Handovers](ctx, c, Request{Method: http.MethodGet, Path: Path("handovers")})
}

// OfferAgent offers the caller's agent to another person.
func (c *Client) OfferAgent(ctx context.Context, agent, to string) (*wire.OneHandover, error) {
	return Do[wire.OneHandover](ctx, c, Request{
		Method: http.MethodPut, Path: Path("agents", agent, "handover"), Body: wire.NewHandover{To: to},
	})
}

// EndHandover withdraws or declines the offer of an agent.
func (c *Client) EndHandover(ctx context.Context, agent string) (*wire.Done, error) {
	return Do[wire.Done](ctx, c, Request{Method: http.MethodDelete, Path: Path("agents", agent, "handover")})
}

// AcceptAgent makes an offered agent the caller's.
func (c *Client) AcceptAgent(ctx context.Context, agent string) (*wire.OneActor, error) {
	return Do[wire.OneActor](ctx, c, Request{
		Method: http.MethodPost, Path: Path("agents", agent, "handover", "accept"),
	})
}
