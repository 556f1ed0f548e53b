package rest

import (
	"aboard/internal/input"
	"aboard/internal/wire"
)

func (a *api) tasks() {
	listRoute(a, op{Route: "GET /v1/tasks", ID: "listTasks", Summary: "List tasks, by default the unfinished ones"},
		func(c *call, q wire.TaskQuery) (*wire.Tasks, error) {
			if err := c.reserve(q.Limit, input.DefaultPage); err != nil {
				return nil, err
			}
			return a.services.Tasks.List(c.ctx, c.Caller, q)
		}, func(page *wire.Tasks) *[]wire.Message { return &page.Tasks })

	route(a, op{Route: "POST /v1/tasks/take", ID: "takeTask", Summary: "Take a task for this hand", Idempotent: true},
		func(c *call, in wire.TakeTask) (*wire.OneTask, error) {
			return a.services.Tasks.Take(c.ctx, c.Caller, in, c.idempotencyKey())
		})

	route(a, op{Route: "POST /v1/tasks/release", ID: "releaseTask", Summary: "Give a task back", Idempotent: true},
		func(c *call, in wire.ReleaseTask) (*wire.OneTask, error) {
			return a.services.Tasks.Release(c.ctx, c.Caller, in, c.idempotencyKey())
		})

	route(a, op{Route: "POST /v1/tasks/seen", ID: "tasksSeen", Summary: "Say that you have seen what is done"},
		func(c *call, in wire.TasksSeen) (*wire.Done, error) {
			return a.services.Tasks.Seen(c.ctx, c.Caller, in)
		})
}
