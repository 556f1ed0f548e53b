package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func handoverCommands() *cobra.Command {
	offer := &cobra.Command{
		Use: "offer HANDLE PERSON", Short: "Offer your agent, with its private threads, to another person",
		Args: namedArgs("HANDLE", "PERSON"), ValidArgsFunction: completeWith(actorNames),
	}
	return group("handover", "Hand an agent to another person, who must accept it",
		apiCommand(offer, func(ctx context.Context, c *client.Client, args []string) (*wire.OneHandover, error) {
			return c.OfferAgent(ctx, args[0], args[1])
		}, func(a *wire.OneHandover) string { return showHandover(a.Handover) + " Accepting ends its tokens." }),
		apiCommand(&cobra.Command{Use: "list", Short: "List the open offers from you and to you"},
			func(ctx context.Context, c *client.Client, _ []string) (*wire.Handovers, error) {
				return c.Handovers(ctx)
			}, func(a *wire.Handovers) string { return cmp.Or(render.Each(a.Handovers, showHandover), "No offers.") }),
		apiCommand(actorCommand("accept", "Take an agent that was offered to you, which ends its tokens"),
			func(ctx context.Context, c *client.Client, args []string) (*wire.OneActor, error) {
				return c.AcceptAgent(ctx, args[0])
			}, func(a *wire.OneActor) string {
				return fmt.Sprintf("@%s is yours, and has no token. In its repository, "+
					"run `aboard setup CLIENT --rejoin --handle %[1]s`.", a.Actor.Handle)
			}),
		apiCommand(actorCommand("cancel", "Withdraw your offer, or decline another's"),
			func(ctx context.Context, c *client.Client, args []string) (*wire.Done, error) {
				return c.EndHandover(ctx, args[0])
			}, fixedText[wire.Done]("The offer has ended.")))
}

func showHandover(h wire.Handover) string {
	return fmt.Sprintf("@%s offers @%s to @%s, until %s.", h.From, h.Agent, h.To, render.Time(h.ExpiresAt))
}
