package cli

import (
	"context"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/plain"
	"aboard/internal/wire"
)

func personCommands() *cobra.Command {
	var invite wire.Invite
	cmd := &cobra.Command{Use: "invite EMAIL", Short: "Invite a person, who is sent a sign-in link", Args: takes("EMAIL")}
	cmd.Flags().StringVar(&invite.Handle, "handle", "", "their handle, made from the address by default")
	cmd.Flags().StringVar(&invite.Role, "role", "", "admin, or member by default")
	invited := actorIs("is invited. `aboard admin person list` says whether their link went out.")
	role := &cobra.Command{
		Use: "role HANDLE ROLE", Short: "Make a person an admin or a member", Args: takes("HANDLE", "ROLE"),
		ValidArgsFunction: completing(actorNames),
	}
	return group("person", "Invite, list, promote and remove people",
		calling(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneActor, error) {
			invite.Email = args[0]
			return c.Invite(ctx, invite)
		}, invited),
		calling(onActor("resend", "Send a new link to someone who has not yet signed in"),
			func(ctx context.Context, c *client.Client, args []string) (*wire.OneActor, error) {
				return c.Resend(ctx, args[0])
			}, invited),
		calling(&cobra.Command{Use: "list", Short: "List the people, and how each invitation has fared"},
			func(ctx context.Context, c *client.Client, _ []string) (*wire.People, error) {
				return c.People(ctx)
			}, func(a *wire.People) string { return plain.Each(a.People, showPerson) }),
		endingActor(role, func(a wire.Actor) string {
			return "now " + plain.If(a.Role == "admin", "an admin") + plain.If(a.Role != "admin", "a member")
		},
			func(ctx context.Context, c *client.Client, args []string, dryRun bool) (*wire.OneActor, error) {
				return c.SetRole(ctx, args[0], wire.RoleChange{Role: args[1], DryRun: dryRun})
			}),
		endingActor(onActor("remove", "Take a person off the board"), func(wire.Actor) string { return "removed" },
			func(ctx context.Context, c *client.Client, args []string, dryRun bool) (*wire.OneActor, error) {
				return c.RemovePerson(ctx, args[0], dryRun)
			}))
}

func showPerson(p wire.Person) string {
	line := plain.Words("@"+p.Handle, p.Role, plain.Line(p.Email), plain.If(p.Invited, "(invited)"))
	if letter := p.Invitation; letter != nil {
		return plain.Lines(line, "  "+plain.Words("The link of", plain.Time(letter.At)+":", letter.State+".", letter.Problem))
	}
	return line
}
