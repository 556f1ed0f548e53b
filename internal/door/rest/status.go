package rest

import "aboard/internal/wire"

type holdsQuery struct {
	Paths []string `query:"path" doc:"Give only the holds that a hold on one of these paths would conflict with."`
}

func (a *api) status() {
	route(a, op{Route: "PUT /v1/status", ID: "setStatus", Summary: "Set this hand's status, and claim keys"},
		func(c *call, in wire.SetStatus) (*wire.StatusSet, error) {
			return a.services.Core.SetStatus(c.ctx, c.Caller, in)
		})

	route(a, op{
		Route: "DELETE /v1/status", ID: "clearStatus", Summary: "Clear this hand's status, and release its keys",
	}, func(c *call, _ none) (*wire.Released, error) { return a.services.Core.ClearStatus(c.ctx, c.Caller) })

	route(a, op{Route: "GET /v1/holds", ID: "listHolds", Summary: "List claimed keys"},
		func(c *call, q holdsQuery) (*wire.Holds, error) {
			return a.services.Core.Holds(c.ctx, c.Caller, q.Paths)
		})
}
