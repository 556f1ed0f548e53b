package connect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"aboard/internal/client"
	"aboard/internal/wire"
)

const (
	pollInterval = time.Second
	// maxOutage is how long a wait outlasts a board that does not answer. The request has expired by then.
	maxOutage = 10 * time.Minute
	// lastCallTimeout bounds a call that an interrupt must not cut short.
	lastCallTimeout = 10 * time.Second
)

var errInterrupted = errors.New("the wait for approval was interrupted")

// pair asks for a person's approval, and waits for it. The board makes no agent until the token is collected.
func (j Joiner) pair(ctx context.Context, address string) (*wire.Joined, error) {
	c := client.New(address, "")
	started, err := c.StartPairing(ctx, wire.NewPairing{Join: j.Join, Repository: shown(j.Repo.Main)})
	if err != nil {
		return nil, err
	}
	j.OnPairing(started)
	c.RetryFor = 0
	joined, err := awaitApproval(ctx, c, started.Secret)
	if errors.Is(err, errInterrupted) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCallTimeout)
		defer cancel()
		_, _ = c.CancelPairing(ctx, started.Secret) // If this fails, the request expires.
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nNothing was changed here. Run setup again for a new link", err)
	}
	return joined, nil
}

func awaitApproval(ctx context.Context, c *client.Client, secret string) (*wire.Joined, error) {
	for answered := time.Now(); client.Sleep(ctx, pollInterval); {
		// An answer that is on its way may hold the only copy of the token, so an interrupt waits for it.
		call, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCallTimeout)
		collected, err := c.CollectPairing(call, secret)
		cancel()
		switch {
		case err == nil && collected.Joined != nil:
			return collected.Joined, nil
		case err == nil:
			answered = time.Now()
		case !client.IsTransient(err) || time.Since(answered) > maxOutage:
			return nil, err
		}
	}
	return nil, errInterrupted
}
