package rest

import (
	"net/http"

	"aboard/internal/wire"
)

// leadChange uses a pointer to distinguish a missing field from false.
type leadChange struct {
	Lead *bool `json:"lead" nullable:"false"`
}

type auditQuery struct {
	Before int64 `query:"before" doc:"Entries before this seq."`
	Limit  *int  `query:"limit" doc:"1 to 200."`
}

func (a *api) admin() {
	a.people()
	a.agents()
	a.handovers()
	a.credentials()

	route(a, op{
		Route: "POST /v1/channels/{channel}/archive", ID: "archive", Summary: "Archive a channel", Access: admins,
	}, func(c *call, in wire.DryRun) (*wire.OneChannel, error) {
		return a.services.Directory.Archive(c.ctx, c.Caller, c.path("channel"), in.DryRun)
	})

	route(a, op{
		Route: "POST /v1/channels/{channel}/restore", ID: "restore", Summary: "Restore an archived channel",
		Access: admins,
	}, func(c *call, in wire.Restore) (*wire.OneChannel, error) {
		return a.services.Directory.Restore(c.ctx, c.Caller, c.path("channel"), in.Name)
	})

	route(a, op{Route: "GET /v1/audit", ID: "audit", Summary: "Read the audit log, newest first", Access: admins},
		func(c *call, q auditQuery) (*wire.Audit, error) {
			return a.services.Accounts.Audit(c.ctx, c.Caller, q.Before, q.Limit)
		})
}

func (a *api) people() {
	route(a, op{
		Route: "GET /v1/people", ID: "listPeople", Summary: "List the people, with their invitations", Access: admins,
	}, func(c *call, _ none) (*wire.People, error) { return a.services.Accounts.People(c.ctx, c.Caller) })

	route(a, op{
		Route: "POST /v1/invites", ID: "invite", Summary: "Invite a person", Status: http.StatusCreated, Access: admins,
	}, func(c *call, in wire.Invite) (*wire.OneActor, error) {
		return a.services.Accounts.Invite(c.ctx, c.Caller, in)
	})

	route(a, op{
		Route: "POST /v1/invites/{actor}/resend", ID: "resendInvite", Summary: "Send an invitation again",
		Access: admins,
	}, func(c *call, _ none) (*wire.OneActor, error) {
		return a.services.Accounts.Resend(c.ctx, c.Caller, c.path("actor"))
	})

	route(a, op{
		Route: "PATCH /v1/people/{actor}", ID: "setRole", Summary: "Make a person an admin or a member", Access: admins,
	}, func(c *call, in wire.RoleChange) (*wire.OneActor, error) {
		return a.services.Accounts.SetRole(c.ctx, c.Caller, c.path("actor"), in)
	})

	route(a, op{Route: "DELETE /v1/people/{actor}", ID: "removePerson", Summary: "Remove a person", Access: admins},
		func(c *call, q wire.DryRun) (*wire.OneActor, error) {
			return a.services.Accounts.RemovePerson(c.ctx, c.Caller, c.path("actor"), q.DryRun)
		})
}

func (a *api) agents() {
	route(a, op{
		Route: "POST /v1/agents", ID: "boardAgent", Summary: "Board or re-key an agent of one's own",
		Status: http.StatusCreated, Access: owners, Idempotent: true,
	}, func(c *call, in wire.NewAgent) (*wire.Boarded, error) {
		return a.services.Accounts.BoardAgent(c.ctx, c.Caller, in, c.idempotencyKey())
	})

	route(a, op{
		Route: "PATCH /v1/agents/{actor}", ID: "setLead", Summary: "Make an agent a lead, or end that", Access: admins,
	}, func(c *call, in leadChange) (*wire.OneActor, error) {
		if in.Lead == nil {
			return nil, required("lead")
		}
		return a.services.Accounts.SetLead(c.ctx, c.Caller, c.path("actor"), *in.Lead)
	})

	route(a, op{Route: "DELETE /v1/agents/{actor}", ID: "retire", Summary: "Retire an agent", Access: owners},
		func(c *call, q wire.DryRun) (*wire.OneActor, error) {
			return a.services.Accounts.Retire(c.ctx, c.Caller, c.path("actor"), q.DryRun)
		})

	route(a, op{
		Route: "DELETE /v1/actors/{actor}/hands/{name}", ID: "closeOtherHand", Summary: "Close another's hand",
		Access: owners,
	}, func(c *call, _ none) (*wire.Done, error) {
		return a.services.Accounts.CloseOtherHand(c.ctx, c.Caller, c.path("actor"), c.path("name"))
	})
}

func (a *api) credentials() {
	route(a, op{
		Route: "POST /v1/agents/{actor}/tokens", ID: "issueToken", Summary: "Issue a token for one's own agent",
		Status: http.StatusCreated, Access: owners, Idempotent: true,
	}, func(c *call, in wire.NewToken) (*wire.Issued, error) {
		return a.services.Accounts.IssueToken(c.ctx, c.Caller, c.path("actor"), in, c.idempotencyKey())
	})

	route(a, op{
		Route: "GET /v1/agents/{actor}/tokens", ID: "listTokens", Summary: "List an agent's working tokens",
		Access: owners,
	}, func(c *call, _ none) (*wire.Tokens, error) {
		return a.services.Accounts.Tokens(c.ctx, c.Caller, c.path("actor"))
	})

	route(a, op{Route: "DELETE /v1/tokens/{id}", ID: "revokeToken", Summary: "Revoke a token", Access: owners},
		func(c *call, _ none) (*wire.Done, error) {
			return a.services.Accounts.RevokeToken(c.ctx, c.Caller, c.path("id"))
		})

	route(a, op{
		Route: "POST /v1/boarding-key", ID: "mintKey", Summary: "Mint a boarding key, ending the old one",
		Status: http.StatusCreated, Access: admins,
	}, func(c *call, in wire.NewKey) (*wire.Minted, error) {
		return a.services.Accounts.MintKey(c.ctx, c.Caller, in)
	})

	route(a, op{
		Route: "GET /v1/boarding-key", ID: "getKey", Summary: "Say whether there is a boarding key", Access: admins,
	}, func(c *call, _ none) (*wire.KeyState, error) { return a.services.Accounts.Key(c.ctx, c.Caller) })

	route(a, op{Route: "DELETE /v1/boarding-key", ID: "revokeKey", Summary: "End the boarding key", Access: admins},
		func(c *call, _ none) (*wire.Done, error) { return a.services.Accounts.RevokeKey(c.ctx, c.Caller) })
}
