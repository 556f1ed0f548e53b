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

// watch gives a context for one request, which ends if the board is silent for c.Timeout.
//
// A deadline would not do, since a wait, an export or a redaction may rightly take minutes.
// So while the request lasts, the board is asked now and then whether it is alive.
func (c *Client) watch(ctx context.Context) (_ context.Context, done func()) {
	if c.Timeout == 0 {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	httpClient, address, limit := cmp.Or(c.HTTP, defaultHTTPClient), strings.TrimRight(c.URL, "/")+"/healthz", c.Timeout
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
			// A proxy answers with a 5xx for a board that does not.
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
