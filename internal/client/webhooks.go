package client

import (
	"context"
	"net/http"

	"aboard/internal/wire"
)

// AddWebhook subscribes a URL to events.
func (c *Client) AddWebhook(ctx context.Context, hook wire.NewWebhook) (*wire.Subscribed, error) {
	return Do[wire.Subscribed](ctx, c, Request{Method: http.MethodPost, Path: Path("webhooks"), Body: hook})
}

// Webhooks lists the board's webhooks.
func (c *Client) Webhooks(ctx context.Context) (*wire.Webhooks, error) {
	return Do[wire.Webhooks](ctx, c, Request{Method: http.MethodGet, Path: Path("webhooks")})
}

// EnableWebhook turns a webhook on or off.
func (c *Client) EnableWebhook(ctx context.Context, id string, on bool) (*wire.OneWebhook, error) {
	return Do[wire.OneWebhook](ctx, c, Request{
		Method: http.MethodPatch, Path: Path("webhooks", id), Body: wire.WebhookChange{Enabled: &on},
	})
}

// RemoveWebhook ends a webhook.
func (c *Client) RemoveWebhook(ctx context.Context, id string) (*wire.Done, error) {
	return Do[wire.Done](ctx, c, Request{Method: http.MethodDelete, Path: Path("webhooks", id)})
}

// TestWebhook sends a test event, and says how it went.
func (c *Client) TestWebhook(ctx context.Context, id string) (*wire.OneDelivery, error) {
	return Do[wire.OneDelivery](ctx, c, Request{Method: http.MethodPost, Path: Path("webhooks", id, "test")})
}

// Deliveries returns a page of a webhook's log. Zero leaves before or limit to the server.
func (c *Client) Deliveries(ctx context.Context, id, before string, limit int) (*wire.Deliveries, error) {
	query := IntQuery(map[string]int64{"limit": int64(limit)})
	if before != "" {
		query.Set("before", before)
	}
	return Do[wire.Deliveries](ctx, c, Request{
		Method: http.MethodGet, Path: Path("webhooks", id, "deliveries"), Query: query,
	})
}

// Replay sends a delivery again, and says how it went.
func (c *Client) Replay(ctx context.Context, id, delivery string) (*wire.OneDelivery, error) {
	return Do[wire.OneDelivery](ctx, c, Request{
		Method: http.MethodPost, Path: Path("webhooks", id, "deliveries", delivery, "replay"),
	})
}

// AddInboundHook makes a URL at which another system can write to the board.
func (c *Client) AddInboundHook(ctx context.Context, hook wire.NewInboundHook) (*wire.OpenedHook, error) {
	return Do[wire.OpenedHook](ctx, c, Request{Method: http.MethodPost, Path: Path("inbound-hooks"), Body: hook})
}

// InboundHooks lists the board's inbound hooks.
func (c *Client) InboundHooks(ctx context.Context) (*wire.InboundHooks, error) {
	return Do[wire.InboundHooks](ctx, c, Request{Method: http.MethodGet, Path: Path("inbound-hooks")})
}

// RemoveInboundHook ends an inbound hook's URL.
func (c *Client) RemoveInboundHook(ctx context.Context, id string) (*wire.Done, error) {
	return Do[wire.Done](ctx, c, Request{Method: http.MethodDelete, Path: Path("inbound-hooks", id)})
}
