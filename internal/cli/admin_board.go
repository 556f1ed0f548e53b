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

func keyCommands() *cobra.Command {
	mint := &cobra.Command{Use: "mint", Short: "Make a boarding key, which ends the old one"}
	noRejoin := mint.Flags().Bool("no-rejoin", false, "the key cannot take over an agent that exists")
	rejoin := mint.Flags().Bool("rejoin", false, "the key can; with neither flag it is as the old key was")
	mint.MarkFlagsMutuallyExclusive("rejoin", "no-rejoin")
	return group("key", "Mint, check and revoke the boarding key",
		apiCommand(mint, func(ctx context.Context, c *client.Client, _ []string) (*wire.Minted, error) {
			var n wire.NewKey
			if *rejoin || *noRejoin {
				n.AllowRejoin = rejoin
			}
			return c.MintKey(ctx, n)
		}, func(a *wire.Minted) string { return "This is the new boarding key. " + shownOnceNote + a.Key }),
		apiCommand(&cobra.Command{Use: "show", Short: "Say whether the board has a boarding key"},
			func(ctx context.Context, c *client.Client, _ []string) (*wire.KeyState, error) {
				return c.Key(ctx)
			}, func(a *wire.KeyState) string {
				if !a.Active {
					return "The board has no boarding key."
				}
				return render.Join("The boarding key was minted by @"+a.By+", and",
					render.If(!a.AllowRejoin, "does not allow"), render.If(a.AllowRejoin, "allows"), "rejoining.")
			}),
		apiCommand(&cobra.Command{Use: "revoke", Short: "End the boarding key; agents that are aboard stay"},
			func(ctx context.Context, c *client.Client, _ []string) (*wire.Done, error) {
				return c.RevokeKey(ctx)
			}, fixedText[wire.Done]("The boarding key is revoked.")))
}

func channelCommands() *cobra.Command {
	var restore wire.Restore
	archive := &cobra.Command{
		Use:               "archive CHANNEL",
		Short:             "Archive a channel, which stays readable",
		Args:              namedArgs("CHANNEL"),
		ValidArgsFunction: completeWith(channelNames),
	}
	dryRun := addDryRunFlag(archive)
	restoreCmd := &cobra.Command{
		Use:   "restore CHANNEL",
		Short: "Bring an archived channel back",
		Args:  namedArgs("CHANNEL"),
	}
	restoreCmd.Flags().StringVar(&restore.Name, "name", "", "a new name, needed if the old one is taken")
	return group("channel", "Archive and restore channels",
		apiCommand(archive, func(ctx context.Context, c *client.Client, args []string) (*wire.OneChannel, error) {
			return c.Archive(ctx, args[0], *dryRun)
		}, func(a *wire.OneChannel) string {
			return showEnds(showChannel(a), a.Ends, *dryRun)
		}),
		apiCommand(restoreCmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneChannel, error) {
			return c.Restore(ctx, args[0], restore)
		}, showChannel))
}

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "Read the audit log, newest first"}
	before := cmd.Flags().Int64("before", 0, "read what came before this entry")
	limit := cmd.Flags().IntP("limit", "n", 50, "how many entries, up to 200")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Audit, error) {
		return c.Audit(ctx, *before, *limit)
	}, func(a *wire.Audit) string {
		entries := cmp.Or(render.Each(a.Entries, func(e wire.AuditEntry) string {
			return render.Join(fmt.Sprintf("[%d]", e.Seq), render.Time(e.At), "@"+e.By, e.Action, e.Target)
		}), "No entries.")
		if a.More && len(a.Entries) > 0 {
			entries += fmt.Sprintf("\nThere are older ones: --before %d", a.Entries[len(a.Entries)-1].Seq)
		}
		return entries
	})
}
