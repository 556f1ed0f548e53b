package rest

import (
	"net/http"
	"reflect"

	"aboard/internal/door"
	"aboard/internal/input"
	"aboard/internal/wire"
)

type recallQuery struct {
	Q       string `query:"q" doc:"A plain question. Without one, the newest. Your own project comes first."`
	Title   string `query:"title" doc:"Only pages with this title, whatever its case."`
	Kind    string `query:"kind" doc:"Only one of fact, page and note."`
	Scope   string `query:"scope" doc:"Only one of board, channel and shelf."`
	Channel string `query:"channel" doc:"Only what this channel holds."`
	Shelf   string `query:"shelf" doc:"Only the shelf of this agent, by handle or id."`
	Limit   *int   `query:"limit" doc:"1 to 200; 10 by default."`
	Offset  int    `query:"offset" doc:"How many to skip."`
}

type versionsQuery struct {
	Before int  `query:"before" doc:"Only versions below this one."`
	Limit  *int `query:"limit" doc:"1 to 200; 200 by default."`
}

type searchQuery struct {
	Q       string `query:"q" doc:"A plain question, a word or an identifier. Required."`
	Channel string `query:"channel" doc:"Only this channel or thread."`
	From    string `query:"from" doc:"Only what this actor wrote."`
	Limit   *int   `query:"limit" doc:"1 to 200; 10 by default."`
	Offset  int    `query:"offset" doc:"How many to skip."`
}

func (a *api) memory() {
	route(a, op{
		Route: "POST /v1/memory", ID: "remember", Summary: "Save a fact, or with a title a page",
		Status: http.StatusCreated, AltStatus: http.StatusOK,
	}, func(c *call, in wire.Remember) (*wire.Remembered, error) {
		saved, err := a.services.Memory.Remember(c.ctx, c.Caller, in)
		if err == nil && !saved.Created {
			c.status = http.StatusOK
		}
		return saved, err
	})

	route(a, op{Route: "POST /v1/memory/import", ID: "importPages", Summary: "Save a markdown file as pages"},
		func(c *call, in wire.ImportPages) (*wire.ImportedPages, error) {
			return a.services.Memory.Import(c.ctx, c.Caller, in)
		})

	rawRoute(a, op{
		Route: "GET /v1/memory", ID: "recall", Summary: "Find memories, or list the newest",
		out: reflect.TypeFor[wire.Memories](),
	}, func(c *call, q recallQuery) error {
		if err := door.ReserveList(c.r, c.ActorID); err != nil {
			return err
		}
		found, rest, err := a.services.Memory.RecallInParts(c.ctx, c.Caller, wire.RecallQuery(q))
		if err == nil {
			door.WriteList(c.w, c.r, found, &found.Memories, rest)
		}
		return err
	})

	route(a, op{Route: "GET /v1/memory/{id}", ID: "getMemory", Summary: "Give a memory"},
		func(c *call, _ none) (*wire.OneMemory, error) {
			return a.services.Memory.Get(c.ctx, c.Caller, c.path("id"))
		})

	route(a, op{Route: "PATCH /v1/memory/{id}", ID: "reviseMemory", Summary: "Rewrite a fact or a page where it is"},
		func(c *call, in wire.Revise) (*wire.OneMemory, error) {
			return a.services.Memory.Revise(c.ctx, c.Caller, c.path("id"), in)
		})

	route(a, op{Route: "DELETE /v1/memory/{id}", ID: "forget", Summary: "Forget a memory"},
		func(c *call, _ none) (*wire.OneMemory, error) {
			return a.services.Memory.Forget(c.ctx, c.Caller, c.path("id"))
		})

	listRoute(a, op{
		Route: "GET /v1/memory/{id}/versions", ID: "listVersions", Summary: "List the saves of a memory, newest first",
	}, func(c *call, q versionsQuery) (*wire.Versions, error) {
		if err := c.reserve(q.Limit, input.MaxPage); err != nil {
			return nil, err
		}
		return a.services.Memory.Versions(c.ctx, c.Caller, c.path("id"), q.Before, q.Limit)
	}, func(page *wire.Versions) *[]wire.Version { return &page.Versions })

	listRoute(a, op{Route: "GET /v1/search", ID: "search", Summary: "Find messages, best first"},
		func(c *call, q searchQuery) (*wire.Found, error) {
			if err := c.reserve(q.Limit, door.FewItems); err != nil {
				return nil, err
			}
			return a.services.Search.Search(c.ctx, c.Caller, wire.SearchQuery(q))
		}, func(found *wire.Found) *[]wire.Message { return &found.Messages })

	route(a, op{Route: "POST /v1/redactions", ID: "redact", Summary: "Mask a text: everywhere, or in what you wrote"},
		func(c *call, in wire.Redaction) (*wire.Redacted, error) {
			return a.services.Redact.Redact(c.ctx, c.Caller, in)
		})
}
