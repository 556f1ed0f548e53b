package rest

import (
	"aboard/internal/fault"
	"aboard/internal/wire"
)

func (a *api) health() {
	route(a, op{Route: "GET /healthz", ID: "health", Summary: "Say that the process is up", Access: anyone},
		func(*call, none) (*wire.OK, error) { return &wire.OK{OK: true}, nil })

	route(a, op{
		Route: "GET /readyz", ID: "ready", Summary: "Say that the database answers and the server is not stopping",
		Access: anyone,
	}, func(c *call, _ none) (*wire.OK, error) {
		if err := a.services.Core.Ready(c.ctx); err != nil {
			return nil, fault.New(fault.Unavailable,
				"The server is stopping, or cannot reach its database. Try again shortly.").WithCause(err)
		}
		return &wire.OK{OK: true}, nil
	})
}
