package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

// webhookCommands returns the admin's commands for webhooks.
func webhookCommands() []*cobra.Command {
	replay := &cobra.Command{
		Use:   "replay ID DELIVERY",
		Short: "Send a delivery again, and say how it went",
		Args:  namedArgs("ID", "DELIVERY"),
	}
	return []*cobra.Command{
		group("webhook", "Send the board's events to a phone, a chat room or a program",
			addWebhookCommand(),
			apiCommand(&cobra.Command{Use: "list", Short: "List the webhooks, and how each is doing"},
				func(ctx context.Context, c *client.Client, _ []string) (*wire.Webhooks, error) {
					return c.Webhooks(ctx)
				},
				func(a *wire.Webhooks) string { return cmp.Or(render.Each(a.Webhooks, showWebhook), "No webhooks.") }),
			deliveryCommand(idCommand("test", "Send a test event, and say how it went"),
				func(ctx context.Context, c *client.Client, args []string) (*wire.OneDelivery, error) {
					return c.TestWebhook(ctx, args[0])
				}),
			deliveriesCommand(),
			deliveryCommand(replay,
				func(ctx context.Context, c *client.Client, args []string) (*wire.OneDelivery, error) {
					return c.Replay(ctx, args[0], args[1])
				}),
			enableCommand("enable", "Send to a disabled webhook again, from now on", true),
			enableCommand("disable", "Stop sending to a webhook, and keep it", false),
			apiCommand(idCommand("remove", "Remove a webhook, with all that it had not sent"),
				func(ctx context.Context, c *client.Client, args []string) (*wire.Done, error) {
					return c.RemoveWebhook(ctx, args[0])
				}, fixedText[wire.Done]("The webhook is removed."))),
		inboundCommands(),
	}
}

func idCommand(verb, short string) *cobra.Command {
	return &cobra.Command{Use: verb + " ID", Short: short, Args: namedArgs("ID")}
}

// formatByHost gives the default --format for well-known hosts.
var formatByHost = map[string]string{
	"ntfy.sh":         wire.FormatNtfy,
	"hooks.slack.com": wire.FormatSlack,
	"discord.com":     wire.FormatDiscord,
	"discordapp.com":  wire.FormatDiscord,
}

func addWebhookCommand() *cobra.Command {
	var hook wire.NewWebhook
	cmd := &cobra.Command{
		Use:     "add TARGET",
		Short:   "Subscribe a URL to events; a TARGET of - is read from standard input",
		Args:    namedArgs("TARGET"),
		Example: "  aboard admin webhook add https://ntfy.sh/your-secret-topic",
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&hook.Events, "events", []string{wire.EventMessageFlagged},
		"any of "+strings.Join(wire.WebhookEvents, ", "))
	flags.StringVar(&hook.Name, "name", "", "tells it from others to the same host")
	flags.StringVar(&hook.Format, "format", "",
		"json, ntfy, slack or discord; by default that of the service at TARGET, or else json")
	flags.StringVar(&hook.Channel, "channel", "", "leave out what happens in other channels")
	flags.StringVar(&hook.Actor, "actor", "",
		"narrow message.addressed and message.created to what addresses this actor")
	flags.StringVar(&hook.Token, "token", "",
		"a bearer token for the receiver, such as ntfy's tk_…; - reads standard input")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (_ *wire.Subscribed, err error) {
		if args[0] == "-" && hook.Token == "-" {
			return nil, usageErrorf(cmd, "only one of TARGET and --token can be read from standard input")
		}
		hook.URL, err = readText(cmd, args)
		if err != nil {
			return nil, err
		}
		hook.Token, err = readSecretFlag(cmd, "token")
		if err != nil {
			return nil, err
		}
		if target, err := url.Parse(strings.TrimSpace(hook.URL)); err == nil {
			hook.Format = cmp.Or(hook.Format, formatByHost[strings.ToLower(target.Hostname())])
		}
		return c.AddWebhook(ctx, hook)
	}, func(a *wire.Subscribed) string {
		return render.Lines(showWebhook(a.Webhook),
			render.If(a.Webhook.Format == wire.FormatJSON,
				"Verify its deliveries with this secret. "+shownOnceNote+a.Secret),
			"Try it: aboard admin webhook test "+a.Webhook.ID)
	})
}

// readSecretFlag reads a flag whose value may be - for standard input. It rejects an explicitly empty value, as from an
// unset variable, which would otherwise silently mean no secret.
func readSecretFlag(cmd *cobra.Command, name string) (string, error) {
	flag := cmd.Flags().Lookup(name)
	value, err := readText(cmd, []string{flag.Value.String()})
	if err == nil && flag.Changed && strings.TrimSpace(value) == "" {
		return "", usageErrorf(cmd, "--%s is empty", name)
	}
	return value, err
}

func enableCommand(verb, short string, on bool) *cobra.Command {
	cmd := idCommand(verb, short)
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneWebhook, error) {
		return c.EnableWebhook(ctx, args[0], on)
	}, func(a *wire.OneWebhook) string { return showWebhook(a.Webhook) })
}

func deliveriesCommand() *cobra.Command {
	cmd := idCommand("deliveries", "Read a webhook's log, newest first")
	before := cmd.Flags().String("before", "", "read what came before this delivery")
	limit := cmd.Flags().IntP("limit", "n", 20, "how many deliveries, up to 200")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Deliveries, error) {
		return c.Deliveries(ctx, args[0], *before, *limit)
	}, func(a *wire.Deliveries) string {
		log := cmp.Or(render.Each(a.Deliveries, showDelivery), "No deliveries.")
		if a.More && len(a.Deliveries) > 0 {
			log += "\nThere are older ones: --before " + a.Deliveries[len(a.Deliveries)-1].ID
		}
		return log
	})
}

// deliveryCommand is like apiCommand, but exits with a failure if the delivery did not succeed.
func deliveryCommand(cmd *cobra.Command, do action[wire.OneDelivery]) *cobra.Command {
	var failed bool
	run := apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneDelivery, error) {
		answer, err := do(ctx, c, args)
		failed = err == nil && answer.Delivery.State != wire.DeliveryDelivered
		return answer, err
	}, func(a *wire.OneDelivery) string { return showDelivery(a.Delivery) }).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := run(cmd, args); err != nil || !failed {
			return err
		}
		return silentExit(statusFailed)
	}
	return cmd
}

func showWebhook(h wire.Webhook) string {
	state := h.State
	if h.FailingSince != nil {
		state += ", with no success since " + render.Time(*h.FailingSince)
	}
	return render.Lines(
		render.Join(h.ID, render.Line(h.Name), h.Format, "to", render.Line(h.Host), "by @"+h.By+":", state,
			render.If(h.Pending > 0, fmt.Sprintf("(%d pending)", h.Pending))),
		"  "+render.Join(strings.Join(h.Events, ", "), render.If(h.Channel != "", "in "+render.ChannelName(h.Channel)),
			render.If(h.Archived, "(archived)"), render.If(h.Actor != "", "to @"+h.Actor),
			render.If(h.Retired, "(has left)")),
		render.If(h.Problem != "", "  "+h.Problem))
}

func showDelivery(d wire.Delivery) string {
	next := ""
	if d.NextAt != nil {
		next = "Next attempt: " + render.Time(*d.NextAt) + "."
	}
	return render.Lines(
		render.Join(d.ID, render.Time(d.CreatedAt), d.Event,
			render.If(d.Seq > 0, fmt.Sprintf("[%d]", d.Seq)), render.If(d.To != "", "to @"+d.To),
			d.State, render.If(d.Attempts > 1, fmt.Sprintf("(%d attempts)", d.Attempts))),
		render.If(d.Problem != "", "  "+render.Join(d.Problem, next)))
}
