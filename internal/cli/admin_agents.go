package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

const shownOnceNote = "It is shown this once: "

// group returns a parent command for the given subcommands.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	return cmd
}

// actorCommand is a command whose one argument is a handle.
func actorCommand(verb, short string) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " HANDLE",
		Short:             short,
		Args:              namedArgs("HANDLE"),
		ValidArgsFunction: completeWith(actorNames),
	}
}

func actorIs(state string) func(*wire.OneActor) string {
	return func(a *wire.OneActor) string { return render.Join("@"+a.Actor.Handle, state) }
}

// actorCommandWithDryRun builds a command that changes an actor and may end other things as a side effect.
// With --dry-run it only lists them.
func actorCommandWithDryRun(cmd *cobra.Command, state func(wire.Actor) string,
	do func(ctx context.Context, c *client.Client, args []string, dryRun bool) (*wire.OneActor, error),
) *cobra.Command {
	dryRun := addDryRunFlag(cmd)
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneActor, error) {
		return do(ctx, c, args, *dryRun)
	}, func(a *wire.OneActor) string {
		return showEnds("@"+a.Actor.Handle+" is "+state(a.Actor)+".", a.Ends, *dryRun)
	})
}

func addDryRunFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("dry-run", false, "say what else would end, and change nothing")
}

func showEnds(done string, ends []string, dryRun bool) string {
	list := render.Each(ends, func(what string) string { return "  " + render.Line(what) })
	switch {
	case dryRun && list == "":
		return "Nothing changed. Nothing else would end."
	case dryRun:
		return "Nothing changed. This would also end:\n" + list
	case list == "":
		return done
	}
	return done + "\nThis also ended:\n" + list
}

func addScopesFlag(cmd *cobra.Command, scopes *[]string) {
	cmd.Flags().StringSliceVar(scopes, "scopes", nil, "any of read, post and dm; all three by default")
}

func agentCommands() *cobra.Command {
	var agent wire.NewAgent
	add := &cobra.Command{
		Use:   "add HANDLE",
		Short: "Board an agent of your own by hand, and print its token",
		Args:  namedArgs("HANDLE"),
	}
	add.Flags().StringVar(&agent.Project, "project", "", "the project, whose channel the agent follows")
	addScopesFlag(add, &agent.Scopes)
	lead := actorCommand("lead", "Make an agent a lead, whom every message in general addresses")
	stop := lead.Flags().Bool("stop", false, "end its being a lead")
	return group("agent", "Board, hand over, retire and promote agents; `aboard directory` lists them",
		approveCommand(), handoverCommands(),
		apiCommand(add, func(ctx context.Context, c *client.Client, args []string) (*wire.Boarded, error) {
			agent.Handle = args[0]
			return c.BoardAgent(ctx, agent)
		}, func(a *wire.Boarded) string {
			return render.Lines(
				"@"+a.Actor.Handle+" is aboard.",
				render.ProjectChannel(a.Subject),
				"Keep its token. "+shownOnceNote+a.Token)
		}),
		apiCommand(lead, func(ctx context.Context, c *client.Client, args []string) (*wire.OneActor, error) {
			return c.SetLead(ctx, args[0], !*stop)
		}, func(a *wire.OneActor) string { return actorIs("is " + render.If(!a.Actor.Lead, "not ") + "a lead.")(a) }),
		actorCommandWithDryRun(actorCommand("retire", "Retire an agent, which ends its tokens and frees its handle"),
			func(wire.Actor) string { return "retired" },
			func(ctx context.Context, c *client.Client, args []string, dryRun bool) (*wire.OneActor, error) {
				return c.Retire(ctx, args[0], dryRun)
			}))
}

func tokenCommands() *cobra.Command {
	var token wire.NewToken
	issue := actorCommand("issue", "Give an agent another token")
	addScopesFlag(issue, &token.Scopes)
	return group("token", "Issue, list and revoke agents' tokens",
		apiCommand(issue, func(ctx context.Context, c *client.Client, args []string) (*wire.Issued, error) {
			return c.IssueToken(ctx, args[0], token)
		}, func(a *wire.Issued) string { return "The token's id is " + a.ID + ".\n" + shownOnceNote + a.Token }),
		apiCommand(actorCommand("list", "List an agent's working tokens"),
			func(ctx context.Context, c *client.Client, args []string) (*wire.Tokens, error) {
				return c.Tokens(ctx, args[0])
			}, func(a *wire.Tokens) string {
				return cmp.Or(render.Each(a.Tokens, func(t wire.Token) string {
					return render.Join(t.ID, strings.Join(t.Scopes, ","), "issued", render.Time(t.CreatedAt),
						render.If(t.By != "", "by @"+t.By))
				}), "No tokens.")
			}),
		apiCommand(&cobra.Command{Use: "revoke ID", Short: "End a token at once", Args: namedArgs("ID")},
			func(ctx context.Context, c *client.Client, args []string) (*wire.Done, error) {
				return c.RevokeToken(ctx, args[0])
			}, fixedText[wire.Done]("The token is revoked.")))
}

func handCommands() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "close HANDLE:HAND",
		Short: "Close a hand of your agent, or as an admin anyone's, which frees what it holds",
		Args:  namedArgs("HANDLE:HAND"),
	}
	return group("hand", "Close a hand that is stuck",
		apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Done, error) {
			actor, hand, _ := strings.Cut(args[0], ":")
			if actor == "" || hand == "" {
				return nil, usageErrorf(cmd, "name the hand as `aboard holds` does, such as claude-api:crows-nest")
			}
			return c.CloseOtherHand(ctx, actor, hand)
		}, fixedText[wire.Done]("The hand is closed.")))
}
