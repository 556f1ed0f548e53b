package window

import (
	"context"
	"slices"

	"aboard/internal/fault"
	"aboard/internal/wire"
)

func webhookPages() []page {
	return []page{
		{
			path: "/admin/webhooks", title: "Webhooks", template: "admin-webhooks",
			load: loadWebhooks, admin: true, tab: true,
		},
		{
			path: "/admin/webhooks/{id}", title: "Deliveries", template: "admin-webhook",
			load: loadWebhook, live: true, admin: true,
		},
		{
			path: "/admin/inbound", title: "Inbound hooks", template: "admin-inbound",
			load: loadInbound, admin: true, tab: true,
		},
	}
}

func loadWebhooks(ctx context.Context, v *pageContext) (any, error) {
	return v.services.Webhooks.List(ctx, v.caller)
}

func loadInbound(ctx context.Context, v *pageContext) (any, error) {
	return v.services.Webhooks.ListInbound(ctx, v.caller)
}

func loadWebhook(ctx context.Context, v *pageContext) (any, error) {
	list, err := v.services.Webhooks.List(ctx, v.caller)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(list.Webhooks, func(h wire.Webhook) bool { return h.ID == v.request.PathValue("id") })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "This board has no such webhook. It may have been removed.")
	}
	log, err := v.services.Webhooks.Deliveries(ctx, v.caller, list.Webhooks[i].ID, v.Query("before"), nil)
	if err != nil {
		return nil, err
	}
	older := ""
	if log.More {
		older = v.With("before", log.Deliveries[len(log.Deliveries)-1].ID)
	}
	return object("Hook", list.Webhooks[i], "Deliveries", log.Deliveries, "Older", older), nil
}
