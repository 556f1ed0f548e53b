package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/plain"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/setup"
)

// setupRun is one run of `aboard setup`.
type setupRun struct {
	setup.Setup
	boarding connect.Boarding
	dryRun   bool
}

func setupCommand() *cobra.Command {
	var r setupRun
	clients := strings.Join(adapter.Names(), ", ")
	cmd := &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Put a coding agent aboard: " + clients,
		Long: "Inside a repository, join the board as CLIENT-REPOSITORY, add the MCP entry, the hooks and a\n" +
			"skill to the client's files there, and approve the board's tools. The token goes in your config\n" +
			"directory. Running it again changes only what is out of date.\n\nClients: " + clients,
		Example:           "  aboard setup claude --url http://127.0.0.1:7420 --key abk_…",
		Args:              takes("CLIENT"),
		ValidArgsFunction: cobra.FixedCompletions(adapter.Names(), cobra.ShellCompDirectiveNoFileComp),
	}
	addBoardingFlags(cmd, &r.boarding)
	cmd.Flags().StringVar(&r.boarding.Handle, "handle", "", "the agent's handle, in place of CLIENT-REPOSITORY")
	cmd.Flags().StringVar(&r.Program, "command", "",
		"how the client starts aboard; by default its name if that is on PATH, or else its path")
	wake := cmd.Flags().Bool("wake", false, "wake an idle session for a word; on by default where the client allows it")
	cmd.Flags().BoolVar(&r.NoApprove, "no-approve", false, "leave the client to ask before each call of the board")
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "say what would change, and change nothing")
	cmd.Flags().BoolVar(&r.Remove, "remove", false, "undo the setup")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Client = adapter.Find(args[0])
		if r.Client == nil {
			return misuse(cmd, "%q is not one of %s; any other MCP client can run `aboard mcp` after `aboard join`",
				args[0], clients)
		}
		if cmd.Flags().Changed("wake") {
			r.Wake = wake
		}
		if *wake && r.Client.Waker == nil {
			return misuse(cmd, "%s has no way to wake an idle session", r.Client.Name)
		}
		r.boarding.Client, r.boarding.Repo = r.Client.Name, saved.Checkout(".")
		r.Dir, r.Program = r.boarding.Repo.Root, cmp.Or(r.Program, setup.Program())
		// There, the same files are the client's settings for every project.
		if home, err := os.UserHomeDir(); err == nil && repo.Real(home) == r.Dir && !r.Remove {
			return errors.New("this is your home directory; run setup inside the repository that the agent works in")
		}
		if !cmd.Flags().Changed("no-approve") {
			former, _, _ := r.credential().Load()
			r.NoApprove = former.NoApprove
		}
		return r.run(cmd)
	}
	return cmd
}

func (r setupRun) credential() saved.Credential {
	return saved.Credential{Client: r.Client.Name, Repository: r.boarding.Repo.Main}
}

// plan covers the checkout's root and, for a client that reads only the folder where it starts, this one too.
func (r setupRun) plan() ([]setup.Change, error) {
	changes, err := r.Plan()
	here := r.Setup
	here.Dir, here.Wake = repo.Real("."), new(r.Wakes())
	if err != nil || !r.Client.StartDirOnly || here.Dir == r.Dir {
		return changes, err
	}
	more, err := here.Plan()
	return append(changes, more...), err
}

func (r setupRun) run(cmd *cobra.Command) error {
	changes, err := r.plan()
	if err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	var agent setup.Enlisted
	if !r.Remove {
		agent, err = setup.Enlist(cmd.Context(), r.boarding, r.dryRun)
	}
	if errors.Is(err, connect.ErrNoKey) {
		return misuse(cmd, "%w", err)
	}
	installs := !r.Remove && !r.dryRun
	if err == nil && installs && agent.NoApprove != r.NoApprove {
		agent.NoApprove = r.NoApprove
		err = agent.Save()
	}
	if err == nil && !r.dryRun {
		err = setup.Apply(changes)
	}
	if err == nil && r.Remove {
		agent, err = r.dismiss()
	}
	if err != nil {
		return refused(cmd, err)
	}
	approves := !r.Remove && !r.NoApprove && r.Client.Approves != ""
	result := map[string]any{
		"client": r.Client.Name, "url": agent.URL, "handle": agent.Handle, "joined": agent.Joined,
		"dryRun": r.dryRun, "files": changes, "approved": approves,
	}
	return report(cmd, result, plain.Lines(
		agent.Note,
		plain.Each(changes, func(c setup.Change) string { return fmt.Sprintf("  %-6s  %s (%s)", c.Action, c.Path, c.Holds) }),
		plain.If(approves, "These files approve "+r.Client.Approves+", and no shell command. --no-approve undoes that."),
		plain.If(r.dryRun, "This was a dry run; nothing was changed."),
		plain.If(installs, r.nextSteps(cmd, agent))))
}

func (r setupRun) nextSteps(cmd *cobra.Command, agent setup.Enlisted) string {
	return plain.Lines(
		"Its token is in "+agent.Path(),
		plain.If(r.Program != "aboard" && !cmd.Flags().Changed("command"),
			"This aboard is not on PATH, so those files name it by its path, and the agent's shell will not find it."),
		"Start "+r.Client.Title+" here"+plain.If(r.Client.FirstStart != "", ", and "+r.Client.FirstStart)+".",
		plain.If(r.Client.StartDirOnly, "To start it in another subfolder, run setup there too."))
}

// dismiss forgets the agent's token, unless other checkouts of the repository use it.
func (r setupRun) dismiss() (setup.Enlisted, error) {
	agent, found, err := r.credential().Load()
	if !found && err == nil {
		return setup.Enlisted{}, nil
	}
	main := setup.Setup{Client: r.Client, Dir: agent.Repository}
	if main.Dir != r.Dir && main.HasHooks() {
		return setup.Enlisted{Credential: agent, Note: "The token of @" + agent.Handle + " stays, for " + main.Dir}, nil
	}
	if r.dryRun {
		return setup.Enlisted{Credential: agent, Note: "It would delete the token of @" + agent.Handle + "."}, nil
	}
	note := fmt.Sprintf("The token of @%s is deleted. The agent stays on the board: "+
		"setup with --rejoin takes it back, and `aboard admin agent retire %[1]s` frees its handle.", agent.Handle)
	return setup.Enlisted{Credential: agent, Note: note}, agent.Forget()
}
