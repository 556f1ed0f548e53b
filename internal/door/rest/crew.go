package rest

import (
	"net/http"

	"aboard/internal/door"
	"aboard/internal/input"
	"aboard/internal/wire"
)

// rosterItems is what a list of all channels or actors reserves. On the largest boards it is about as big as a page.
const rosterItems = input.DefaultPage

type whoamiQuery struct {
	Map bool `query:"map" doc:"Give the map again."`
}

func (a *api) crew() {
	a.pairing()

	route(a, op{
		Route: "POST /v1/join", ID: "join", Summary: "Join the board with its boarding key",
		Status: http.StatusCreated, Access: keyHolder,
	}, func(c *call, in wire.Join) (*wire.Joined, error) {
		return a.services.Accounts.Join(c.ctx, door.Addr(c.r), door.Bearer(c.r), in)
	})

	route(a, op{Route: "GET /v1/whoami", ID: "whoami", Summary: "Say who is calling"},
		func(c *call, q whoamiQuery) (*wire.Whoami, error) {
			return a.services.Directory.Whoami(c.ctx, c.Caller, q.Map)
		})

	route(a, op{Route: "DELETE /v1/hand", ID: "closeHand", Summary: "Close this hand, ending its status and holds"},
		func(c *call, _ none) (*wire.Done, error) { return a.services.Core.CloseHand(c.ctx, c.Caller) })

	route(a, op{
		Route: "GET /v1/actors", ID: "listActors", Summary: "List people and agents, with their hands",
		Items: rosterItems,
	}, func(c *call, _ none) (*wire.Actors, error) { return a.services.Directory.Actors(c.ctx, c.Caller) })

	route(a, op{
		Route: "GET /v1/directory", ID: "directory", Summary: "List channels, threads and actors in one answer",
		Items: rosterItems,
	}, func(c *call, _ none) (*wire.Directory, error) { return a.services.Directory.Directory(c.ctx, c.Caller) })
}
