package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func showChannel(a *wire.OneChannel) string { return render.Channel(a.Channel) }

func channelsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "channels", Short: "List channels and direct threads"}
	archived := cmd.Flags().Bool("archived", false, "list archived channels too")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Channels, error) {
		return c.Channels(ctx, *archived)
	}, func(a *wire.Channels) string {
		return render.Lines(render.Each(a.Channels, render.Channel), render.Each(a.Threads, render.Channel),
			render.Section("Crew threads", render.Each(a.CrewThreads, render.Channel)))
	})
}

func followCommand(name, short, done string, on bool) *cobra.Command {
	cmd := &cobra.Command{
		Use:               name + " CHANNEL",
		Short:             short,
		Args:              namedArgs("CHANNEL"),
		ValidArgsFunction: completeWith(channelNames),
	}
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Following, error) {
		return c.Follow(ctx, args[0], on)
	}, fixedText[wire.Following](done))
}

func topicCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "topic CHANNEL TEXT",
		Short:             "Say what a channel is for; \"\" clears it",
		Args:              namedArgs("CHANNEL", "TEXT..."),
		ValidArgsFunction: completeWith(channelNames),
	}
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneChannel, error) {
		return c.SetTopic(ctx, args[0], strings.Join(args[1:], " "))
	}, showChannel)
}
