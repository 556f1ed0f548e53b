package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func inboundCommands() *cobra.Command {
	var hook wire.NewInboundHook
	add := &cobra.Command{Use: "add NAME", Short: "Make an inbound hook, and print its URL", Args: namedArgs("NAME")}
	add.Flags().StringVar(&hook.Channel, "channel", "", "post a summary of each delivery here")
	add.Flags().String("secret", "",
		"take only deliveries that are signed with this, or carry it as GitLab's token; - reads standard input")
	return group("inbound", "Let CI and other systems write to the board",
		apiCommand(add, func(ctx context.Context, c *client.Client, args []string) (_ *wire.OpenedHook, err error) {
			hook.Name = args[0]
			hook.Secret, err = readSecretFlag(add, "secret")
			if err != nil {
				return nil, err
			}
			return c.AddInboundHook(ctx, hook)
		}, func(a *wire.OpenedHook) string {
			return render.Lines(showInbound(a.Hook), "Keep its URL secret. "+shownOnceNote+a.URL)
		}),
		apiCommand(&cobra.Command{Use: "list", Short: "List the inbound hooks"},
			func(ctx context.Context, c *client.Client, _ []string) (*wire.InboundHooks, error) {
				return c.InboundHooks(ctx)
			}, func(a *wire.InboundHooks) string {
				return cmp.Or(render.Each(a.Hooks, showInbound), "No inbound hooks.")
			}),
		apiCommand(idCommand("remove", "End an inbound hook's URL; what it wrote stays"),
			func(ctx context.Context, c *client.Client, args []string) (*wire.Done, error) {
				return c.RemoveInboundHook(ctx, args[0])
			}, fixedText[wire.Done]("The inbound hook is removed.")))
}

func showInbound(h wire.InboundHook) string {
	last := "no delivery yet"
	if h.ReceivedAt != nil {
		last = "last delivery " + render.Time(*h.ReceivedAt)
	}
	return render.Join(h.ID, render.Line(h.Name), render.If(h.Channel != "", "into "+render.ChannelName(h.Channel)),
		render.If(h.Archived, "(archived, so it only keeps notes)"), render.If(h.Signed, "(signed)"),
		"by @"+h.By+":", last)
}
