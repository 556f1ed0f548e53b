package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"aboard/internal/client"
)

// completeWith returns a shell completion that fetches candidates for the first argument from the board.
func completeWith(list func(context.Context, *client.Client) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		conn, err := open(cmd)
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		conn.SinceOff = true
		conn.RetryFor = 0
		ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
		defer cancel()
		return list(ctx, conn.Client), cobra.ShellCompDirectiveNoFileComp
	}
}

func channelNames(ctx context.Context, c *client.Client) (names []string) {
	if list, err := c.Channels(ctx, false); err == nil {
		for _, channel := range append(list.Channels, list.Threads...) {
			names = append(names, channel.Name)
		}
	}
	return names
}

func actorNames(ctx context.Context, c *client.Client) (names []string) {
	if list, err := c.Actors(ctx); err == nil {
		for _, actor := range list.Actors {
			names = append(names, actor.Handle)
		}
	}
	return names
}
