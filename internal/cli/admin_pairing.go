package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

var pairingCode = regexp.MustCompile(`^\w{4}-?\w{4}$`)

func approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve LINK [CODE]",
		Short: "Approve an `aboard setup` that is waiting; with no CODE, show what it asks for",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && pairingCode.MatchString(args[0]) {
				return errors.New("give the link that setup printed first, and then the code")
			}
			return namedArgs("LINK", "[CODE]")(cmd, args)
		},
	}
	decline := cmd.Flags().Bool("decline", false, "refuse it")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OnePairing, error) {
		id := path.Base(strings.TrimSpace(args[0]))
		switch {
		case *decline:
			return c.DeclinePairing(ctx, id)
		case len(args) == 1:
			return c.Pairing(ctx, id)
		}
		return c.ApprovePairing(ctx, id, args[1])
	}, func(a *wire.OnePairing) string { return showPairing(a.Pairing) })
}

func showPairing(p wire.Pairing) string {
	asks := fmt.Sprintf("A request from %s says that it is on the machine %q, in the repository %q, and asks for @%s.",
		p.Address, p.Host, p.Repository, p.Asked)
	switch {
	case p.State == wire.PairingDeclined:
		return render.Lines(asks, "It is declined.")
	case p.State != wire.PairingWaiting:
		return render.Lines(asks, cmp.Or(p.Problem, "It is approved, as your agent @"+p.Handle+"."))
	case p.Problem != "":
		return render.Lines(asks, "You cannot approve it. "+p.Problem)
	case p.Rejoin:
		asks += "\nIt would take over your agent @" + p.Handle + ", with its private threads, and end its tokens."
	default:
		asks += "\nIt would board as your agent @" + p.Handle + "."
	}
	return render.Lines(asks, "If you ran that setup yourself, run this again with the code that it shows.")
}
