package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

var errUnresponsive = errors.New("it gave no sign of life")

// watch returns a context for one request, which is cancelled if the board is unresponsive for c.Timeout.
//
// A fixed deadline would be wrong, since a long poll, an export or a redaction can take minutes. Instead, /healthz is
// polled while the request is in flight, and each success resets the timer.
func (c *Client) watch(ctx context.Context) (_ context.Context, done func()) {
	if c.Timeout == 0 {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	httpClient := cmp.Or(c.HTTP, defaultHTTPClient)
	address := strings.TrimRight(c.URL, "/") + "/healthz"
	limit := c.Timeout
	go func() {
		timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("%w for %s", errUnresponsive, limit)) })
		defer timer.Stop()
		for Sleep(ctx, limit/3) {
			probe, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
			if err != nil {
				continue
			}
			res, err := httpClient.Do(probe)
			if err != nil {
				continue
			}
			_ = res.Body.Close()
			// A 5xx may come from a proxy whose board is down.
			if res.StatusCode < http.StatusInternalServerError {
				timer.Reset(limit)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// watchedBody ends the watch on its request when it is closed.
type watchedBody struct {
	io.ReadCloser
	done func()
}

func (b *watchedBody) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}
