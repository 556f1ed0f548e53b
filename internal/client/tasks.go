package client

import (
	"context"
	"crypto/rand"
	"net/http"
	"strconv"

	"aboard/internal/wire"
)

// Tasks returns a page of tasks.
func (c *Client) Tasks(ctx context.Context, q wire.TaskQuery) (*wire.Tasks, error) {
	query := IntQuery(map[string]int64{"after": q.After})
	if q.Limit != nil {
		query.Set("limit", strconv.Itoa(*q.Limit))
	}
	for name, value := range map[string]string{"channel": q.Channel, "state": q.State, "for": q.For} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return Do[wire.Tasks](ctx, c, Request{Method: http.MethodGet, Path: Path("tasks"), Query: query})
}

// TakeTask takes a task under a fresh idempotency key, so that a retry cannot take a second.
func (c *Client) TakeTask(ctx context.Context, take wire.TakeTask) (*wire.OneTask, error) {
	return Do[wire.OneTask](ctx, c,
		Request{Method: http.MethodPost, Path: Path("tasks", "take"), Body: take, Key: rand.Text()})
}

// ReleaseTask gives a task back.
func (c *Client) ReleaseTask(ctx context.Context, release wire.ReleaseTask) (*wire.OneTask, error) {
	return Do[wire.OneTask](ctx, c,
		Request{Method: http.MethodPost, Path: Path("tasks", "release"), Body: release, Key: rand.Text()})
}
