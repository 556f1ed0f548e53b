package rest

import (
	"net/http"
	"reflect"

	"aboard/internal/door"
	"aboard/internal/webhook"
	"aboard/internal/wire"
)

type deliveriesQuery struct {
	Before string `query:"before" doc:"Deliveries before the one with this id."`
	Limit  *int   `query:"limit" doc:"1 to 200."`
}

func (a *api) webhooks() {
	route(a, op{
		Route: "POST /v1/webhooks", ID: "addWebhook", Summary: "Subscribe a URL to events",
		Status: http.StatusCreated, Access: admins, Idempotent: true,
	}, func(c *call, in wire.NewWebhook) (*wire.Subscribed, error) {
		return a.services.Webhooks.Add(c.ctx, c.Caller, in, c.idempotencyKey())
	})

	route(a, op{
		Route: "GET /v1/webhooks", ID: "listWebhooks", Summary: "List the webhooks, and how each is doing",
		Access: admins,
	}, func(c *call, _ none) (*wire.Webhooks, error) { return a.services.Webhooks.List(c.ctx, c.Caller) })

	route(a, op{
		Route: "PATCH /v1/webhooks/{id}", ID: "enableWebhook", Summary: "Turn a webhook on or off", Access: admins,
	}, func(c *call, in wire.WebhookChange) (*wire.OneWebhook, error) {
		if in.Enabled == nil {
			return nil, required("enabled")
		}
		return a.services.Webhooks.Enable(c.ctx, c.Caller, c.path("id"), *in.Enabled)
	})

	route(a, op{Route: "DELETE /v1/webhooks/{id}", ID: "removeWebhook", Summary: "Remove a webhook", Access: admins},
		func(c *call, _ none) (*wire.Done, error) {
			return a.services.Webhooks.Remove(c.ctx, c.Caller, c.path("id"))
		})

	route(a, op{
		Route: "POST /v1/webhooks/{id}/test", ID: "testWebhook", Summary: "Send a test event, and say how it went",
		Access: admins,
	}, func(c *call, _ none) (*wire.OneDelivery, error) {
		return a.services.Webhooks.Test(c.ctx, c.Caller, c.path("id"))
	})

	route(a, op{
		Route: "GET /v1/webhooks/{id}/deliveries", ID: "listDeliveries", Summary: "Read a webhook's log, newest first",
		Access: admins,
	}, func(c *call, q deliveriesQuery) (*wire.Deliveries, error) {
		return a.services.Webhooks.Deliveries(c.ctx, c.Caller, c.path("id"), q.Before, q.Limit)
	})

	route(a, op{
		Route: "POST /v1/webhooks/{id}/deliveries/{delivery}/replay", ID: "replay",
		Summary: "Send a delivery again, and say how it went", Access: admins,
	}, func(c *call, _ none) (*wire.OneDelivery, error) {
		return a.services.Webhooks.Replay(c.ctx, c.Caller, c.path("id"), c.path("delivery"))
	})

	a.inboundHooks()
}

func (a *api) inboundHooks() {
	route(a, op{
		Route: "POST /v1/inbound-hooks", ID: "addInboundHook",
		Summary: "Make a URL at which another system writes to the board",
		Status:  http.StatusCreated, Access: admins, Idempotent: true,
	}, func(c *call, in wire.NewInboundHook) (*wire.OpenedHook, error) {
		return a.services.Webhooks.AddInbound(c.ctx, c.Caller, in, c.idempotencyKey())
	})

	route(a, op{
		Route: "GET /v1/inbound-hooks", ID: "listInboundHooks", Summary: "List the inbound hooks", Access: admins,
	}, func(c *call, _ none) (*wire.InboundHooks, error) {
		return a.services.Webhooks.ListInbound(c.ctx, c.Caller)
	})

	route(a, op{
		Route: "DELETE /v1/inbound-hooks/{id}", ID: "removeInboundHook", Summary: "Remove an inbound hook",
		Access: admins,
	}, func(c *call, _ none) (*wire.Done, error) {
		return a.services.Webhooks.RemoveInbound(c.ctx, c.Caller, c.path("id"))
	})

	// The sender chooses the body and the query, so this route bypasses the strict decoding of route.
	receive := op{
		Route: "POST /v1/hooks/{credential}", ID: "receive",
		Summary: "Deliver JSON, a form or plain text to an inbound hook",
		Status:  http.StatusAccepted, Access: anyone,
		in: reflect.TypeFor[none](), out: reflect.TypeFor[wire.Received](),
	}
	a.ops = append(a.ops, receive)
	a.mux.HandleFunc(receive.Route, func(w http.ResponseWriter, r *http.Request) {
		received, err := a.services.Webhooks.Receive(r.Context(), webhook.InboundRequest{
			Credential: r.PathValue("credential"), Addr: door.Addr(r), Header: r.Header,
			Body: r.Body, Length: r.ContentLength,
		})
		if err != nil {
			door.WriteProblem(w, r, err)
			return
		}
		door.WriteJSON(w, r, receive.Status, received)
	})
}
