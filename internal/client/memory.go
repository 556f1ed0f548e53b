package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"aboard/internal/wire"
)

// Remember saves a fact or a page.
func (c *Client) Remember(ctx context.Context, r wire.Remember) (*wire.Remembered, error) {
	return Do[wire.Remembered](ctx, c, Request{Method: http.MethodPost, Path: Path("memory"), Body: r})
}

// ImportPages saves a markdown file as pages.
func (c *Client) ImportPages(ctx context.Context, r wire.ImportPages) (*wire.ImportedPages, error) {
	return Do[wire.ImportedPages](ctx, c, Request{Method: http.MethodPost, Path: Path("memory", "import"), Body: r})
}

// Revise rewrites a fact or a page.
func (c *Client) Revise(ctx context.Context, id string, r wire.Revise) (*wire.OneMemory, error) {
	return Do[wire.OneMemory](ctx, c, Request{Method: http.MethodPatch, Path: Path("memory", id), Body: r})
}

// Recall lists memories, best first, or newest first with no question.
func (c *Client) Recall(ctx context.Context, q wire.RecallQuery) (*wire.Memories, error) {
	query := pageQuery(q.Limit, q.Offset, map[string]string{
		"q": q.Q, "title": q.Title, "kind": q.Kind, "scope": q.Scope, "channel": q.Channel, "shelf": q.Shelf,
	})
	return Do[wire.Memories](ctx, c, Request{Method: http.MethodGet, Path: Path("memory"), Query: query})
}

// Memory returns one memory.
func (c *Client) Memory(ctx context.Context, id string) (*wire.OneMemory, error) {
	return Do[wire.OneMemory](ctx, c, Request{Method: http.MethodGet, Path: Path("memory", id)})
}

// Forget takes a memory off the board.
func (c *Client) Forget(ctx context.Context, id string) (*wire.OneMemory, error) {
	return Do[wire.OneMemory](ctx, c, Request{Method: http.MethodDelete, Path: Path("memory", id)})
}

// Versions lists every save of a memory.
func (c *Client) Versions(ctx context.Context, id string) (*wire.Versions, error) {
	return Do[wire.Versions](ctx, c, Request{Method: http.MethodGet, Path: Path("memory", id, "versions")})
}

// Search asks a plain question of the transcript.
func (c *Client) Search(ctx context.Context, q wire.SearchQuery) (*wire.Found, error) {
	query := pageQuery(q.Limit, q.Offset, map[string]string{"q": q.Q, "channel": q.Channel, "from": q.From})
	return Do[wire.Found](ctx, c, Request{Method: http.MethodGet, Path: Path("search"), Query: query})
}

// Redact masks a text.
func (c *Client) Redact(ctx context.Context, r wire.Redaction) (*wire.Redacted, error) {
	return Do[wire.Redacted](ctx, c, Request{Method: http.MethodPost, Path: Path("redactions"), Body: r})
}

// pageQuery makes a query of a page's bounds and the filters that are set.
func pageQuery(limit *int, offset int, filters map[string]string) url.Values {
	query := IntQuery(map[string]int64{"offset": int64(offset)})
	if limit != nil {
		query.Set("limit", strconv.Itoa(*limit))
	}
	for name, value := range filters {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}
