package cli

import (
	"context"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func personCommands() *cobra.Command {
	var invite wire.Invite
	cmd := &cobra.Command{
		Use:   "invite EMAIL",
		Short: "Invite a person, who is sent a sign-in link",
		Args:  namedArgs("EMAIL"),
	}
	cmd.Flags().StringVar(&invite.Handle, "handle", "", "their handle, made from the address by default")
	cmd.Flags().StringVar(&invite.Role, "role", "", "admin, or member by default")
	invited := actorIs("is invited. `aboard admin person list` says whether their link went out.")
	role := &cobra.Command{
		Use: "role HANDLE ROLE", Short: "Make a person an admin or a member", Args: namedArgs("HANDLE", "ROLE"),
		ValidArgsFunction: completeWith(actorNames),
	}
	return group("person", "Invite, list, promote and remove people",
		apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneActor, error) {
			invite.Email = args[0]
			return c.Invite(ctx, invite)
		}, invited),
		apiCommand(actorCommand("resend", "Send a new link to someone who has not yet signed in"),
			func(ctx context.Context, c *client.Client, args []string) (*wire.OneActor, error) {
				return c.Resend(ctx, args[0])
			}, invited),
		apiCommand(&cobra.Command{Use: "list", Short: "List the people, and how each invitation has fared"},
			func(ctx context.Context, c *client.Client, _ []string) (*wire.People, error) {
				return c.People(ctx)
			}, func(a *wire.People) string { return render.Each(a.People, showPerson) }),
		actorCommandWithDryRun(role, func(a wire.Actor) string {
			return "now " + render.If(a.Role == "admin", "an admin") + render.If(a.Role != "admin", "a member")
		},
			func(ctx context.Context, c *client.Client, args []string, dryRun bool) (*wire.OneActor, error) {
				return c.SetRole(ctx, args[0], wire.RoleChange{Role: args[1], DryRun: dryRun})
			}),
		actorCommandWithDryRun(actorCommand("remove", "Take a person off the board"),
			func(wire.Actor) string { return "removed" },
			func(ctx context.Context, c *client.Client, args []string, dryRun bool) (*wire.OneActor, error) {
				return c.RemovePerson(ctx, args[0], dryRun)
			}))
}

func showPerson(p wire.Person) string {
	line := render.Join("@"+p.Handle, p.Role, render.Line(p.Email), render.If(p.Invited, "(invited)"))
	if invitation := p.Invitation; invitation != nil {
		state := render.Join("The link of", render.Time(invitation.At)+":", invitation.State+".", invitation.Problem)
		return render.Lines(line, "  "+state)
	}
	return line
}
