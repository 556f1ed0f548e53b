package rest

import (
	"net/http"

	"aboard/internal/door"
	"aboard/internal/wire"
)

// sessions adds the routes for programs that run beside an agent's session.
func (a *api) sessions() {
	route(a, op{Route: "PUT /v1/activity", ID: "setActivity", Summary: "Say what this hand's session is doing"},
		func(c *call, in wire.SetActivity) (*wire.Done, error) {
			return a.services.Core.SetActivity(c.ctx, c.Caller, in)
		})

	route(a, op{Route: "POST /v1/edits", ID: "reportEdits", Summary: "Report edits, and learn of overlaps"},
		func(c *call, in wire.Edits) (*wire.Overlaps, error) {
			return a.services.Overlaps.Report(c.ctx, c.Caller, in)
		})

	route(a, op{Route: "POST /v1/wake", ID: "wake", Summary: "Ask whether this idle session should start a turn"},
		func(c *call, in wire.Wake) (*wire.Woken, error) { return a.services.Wakes.Ask(c.ctx, c.Caller, in) })

	route(a, op{Route: "POST /v1/runs", ID: "nextRun", Summary: "Ask what to start a session for"},
		func(c *call, in wire.NextRun) (*wire.NextRunAnswer, error) {
			return a.services.Wakes.NextRun(c.ctx, c.Caller, in)
		})

	route(a, op{Route: "POST /v1/runs/{message}/end", ID: "endRun", Summary: "Say that a run's session has ended"},
		func(c *call, in wire.EndRun) (*wire.Done, error) {
			return a.services.Wakes.EndRun(c.ctx, c.Caller, c.path("message"), in)
		})
}

func (a *api) approvals() {
	route(a, op{
		Route: "POST /v1/approvals", ID: "askApproval", Summary: "Put a client's prompt to the agent's owner",
		Status: http.StatusCreated, Idempotent: true,
	}, func(c *call, in wire.AskApproval) (*wire.Approval, error) {
		return a.services.Approvals.Ask(c.ctx, c.Caller, in, c.idempotencyKey())
	})

	route(a, op{Route: "POST /v1/approvals/{message}/wait", ID: "awaitApproval", Summary: "Wait for a decision"},
		func(c *call, in wire.AwaitApproval) (*wire.Approval, error) {
			if in.Wait > 0 {
				if err := door.KeepOpen(c.ctx); err != nil {
					return nil, err
				}
			}
			return a.services.Approvals.Await(c.ctx, c.Caller, c.path("message"), in)
		})

	route(a, op{Route: "DELETE /v1/approvals/{message}", ID: "withdrawApproval", Summary: "Withdraw a request"},
		func(c *call, q wire.WithdrawApproval) (*wire.Approval, error) {
			return a.services.Approvals.Withdraw(c.ctx, c.Caller, c.path("message"), q.Reason)
		})
}
