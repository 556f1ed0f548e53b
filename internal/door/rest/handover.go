package rest

import "aboard/internal/wire"

func (a *api) handovers() {
	route(a, op{
		Route: "GET /v1/handovers", ID: "listHandovers", Summary: "List the agents offered by or to this person",
		Items: rosterItems,
	}, func(c *call, _ none) (*wire.Handovers, error) { return a.services.Accounts.Handovers(c.ctx, c.Caller) })

	route(a, op{
		Route: "PUT /v1/agents/{actor}/handover", ID: "offerAgent", Summary: "Offer one's own agent to another person",
	}, func(c *call, in wire.NewHandover) (*wire.OneHandover, error) {
		if in.To == "" {
			return nil, required("to")
		}
		return a.services.Accounts.OfferAgent(c.ctx, c.Caller, c.path("actor"), in.To)
	})

	route(a, op{
		Route: "DELETE /v1/agents/{actor}/handover", ID: "endHandover", Summary: "Withdraw or decline an offer",
	}, func(c *call, _ none) (*wire.Done, error) {
		return a.services.Accounts.EndHandover(c.ctx, c.Caller, c.path("actor"))
	})

	route(a, op{
		Route: "POST /v1/agents/{actor}/handover/accept", ID: "acceptAgent",
		Summary: "Accept an offered agent, which ends its tokens",
	}, func(c *call, _ none) (*wire.OneActor, error) {
		return a.services.Accounts.AcceptAgent(c.ctx, c.Caller, c.path("actor"))
	})
}
