package door

import (
	"context"
	"time"

	"aboard/internal/door/connlimit"
	"aboard/internal/fault"
)

// KeepOpen refuses a stream or a wait if the server has no connection to spare for it.
func KeepOpen(ctx context.Context) error {
	if connlimit.Keep(ctx) {
		return nil
	}
	problem := fault.New(fault.Unavailable, "The server has as many streams and waits open as its open-file limit "+
		"allows. Other calls still work. Try again later, or ask its operator to raise that limit.")
	problem.RetryAfter = 5 * time.Second
	return problem
}
