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
	"aboard/internal/kit/render"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/setup"
	"aboard/internal/wire"
)

// setupRun is one run of `aboard setup`.
type setupRun struct {
	setup.Setup
	joiner    connect.Joiner
	dryRun    bool
	approvals bool
}

func setupCommand() *cobra.Command {
	var r setupRun
	clients := strings.Join(adapter.Names(), ", ")
	cmd := &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Put a coding agent aboard: " + clients,
		Long: "Inside a repository, join the board as CLIENT-REPOSITORY, add the MCP entry, the hooks and a\n" +
			"skill to the client's files there, and approve the board's tools. The token goes in your config\n" +
			"directory. Running it again changes only what is out of date.\n\n" +
			"With no key it uses the sign-in that `aboard login` saved. With neither, it prints a link and a code,\n" +
			"and waits up to 10 minutes for you to approve it in a browser.\n\nClients: " + clients,
		Example:           "  aboard setup claude --url http://127.0.0.1:7420",
		Args:              namedArgs("CLIENT"),
		ValidArgsFunction: cobra.FixedCompletions(adapter.Names(), cobra.ShellCompDirectiveNoFileComp),
	}
	addJoinFlags(cmd, &r.joiner)
	cmd.Flags().StringVar(&r.joiner.Handle, "handle", "", "the agent's handle, in place of CLIENT-REPOSITORY")
	cmd.Flags().StringVar(&r.Program, "command", "",
		"how the client starts aboard; by default its name if that is on PATH, or else its path")
	wake := cmd.Flags().Bool("wake", false, "wake an idle session for a word; on by default where the client allows it")
	cmd.Flags().BoolVar(&r.NoApprove, "no-approve", false, "leave the client to ask before each call of the board")
	cmd.Flags().BoolVar(&r.approvals, "approvals", false, "put the client's permission prompts to you on the board too")
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "say what would change, and change nothing")
	cmd.Flags().BoolVar(&r.Remove, "remove", false, "undo the setup")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Client = adapter.Find(args[0])
		if r.Client == nil {
			return usageErrorf(cmd,
				"%q is not one of %s; any other MCP client can run `aboard mcp` after `aboard join`",
				args[0], clients)
		}
		if cmd.Flags().Changed("wake") {
			r.Wake = wake
		}
		if *wake && r.Client.Waker == nil {
			return usageErrorf(cmd, "%s has no way to wake an idle session", r.Client.Name)
		}
		if r.approvals && r.Client.Prompts.Reply == nil {
			return usageErrorf(cmd, "%s takes no answer to its prompts from a hook", r.Client.Name)
		}
		r.joiner.Client = r.Client.Name
		r.joiner.OnPairing = func(p *wire.PairingStarted) { showPairingCode(cmd, p) }
		r.joiner.Repo = saved.Checkout(".")
		r.Dir = r.joiner.Repo.Root
		r.Program = cmp.Or(r.Program, setup.Program())
		// In the home directory, these paths are the client's global settings.
		if home, err := os.UserHomeDir(); err == nil && repo.RealPath(home) == r.Dir && !r.Remove {
			return errors.New("this is your home directory; run setup inside the repository that the agent works in")
		}
		former, _, _ := r.credential().Load()
		if !cmd.Flags().Changed("no-approve") {
			r.NoApprove = former.NoApprove
		}
		if !cmd.Flags().Changed("approvals") {
			r.approvals = former.Approvals
		}
		return r.run(cmd)
	}
	return cmd
}

// showPairingCode writes to standard error, which leaves standard output to the result.
func showPairingCode(cmd *cobra.Command, p *wire.PairingStarted) {
	fmt.Fprintf(cmd.ErrOrStderr(), "To board this agent as yours, open this link where you are signed in:\n\n  %s\n\n"+
		"and type the code %s\n\n"+
		"With no browser, run `aboard login` in another terminal, and then `aboard admin agent approve LINK CODE`.\n"+
		"Waiting for up to 10 minutes. Ctrl-C cancels.\n",
		render.Line(p.Link), render.Line(p.Code))
}

func (r setupRun) credential() saved.Credential {
	return saved.Credential{Client: r.Client.Name, Repository: r.joiner.Repo.Main}
}

// plan covers the checkout's root and, for a client that reads only the folder where it starts, this one too.
func (r setupRun) plan() ([]setup.Change, error) {
	changes, err := r.Plan()
	here := r.Setup
	here.Dir = repo.RealPath(".")
	here.Wake = new(r.Wakes())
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
	var agent setup.Agent
	if !r.Remove {
		agent, err = setup.EnsureAgent(cmd.Context(), r.joiner, r.dryRun)
	}
	if errors.Is(err, setup.ErrPersonToken) {
		return usageErrorf(cmd, "%w", err)
	}
	if err == nil && agent.Joined && !r.dryRun {
		changes, err = r.plan() // The files may have been edited during a wait for approval.
	}
	installs := !r.Remove && !r.dryRun
	if err == nil && installs && (agent.NoApprove != r.NoApprove || agent.Approvals != r.approvals) {
		agent.NoApprove, agent.Approvals = r.NoApprove, r.approvals
		err = agent.Save()
	}
	if err == nil && !r.dryRun {
		err = setup.Apply(changes)
	}
	if err == nil && r.Remove {
		agent, err = r.removeAgent()
	}
	if err != nil {
		return reportProblem(cmd, err)
	}
	approves := !r.Remove && !r.NoApprove && r.Client.ApprovedScope != ""
	result := map[string]any{
		"client": r.Client.Name, "url": agent.URL, "handle": agent.Handle, "joined": agent.Joined,
		"dryRun": r.dryRun, "files": changes, "approved": approves, "approvals": r.approvals && !r.Remove,
	}
	return printResult(cmd, result, render.Lines(
		agent.Note,
		render.Each(changes, func(c setup.Change) string {
			return fmt.Sprintf("  %-6s  %s (%s)", c.Action, c.Path, c.Content)
		}),
		render.If(approves,
			"These files approve "+r.Client.ApprovedScope+", and no shell command. --no-approve undoes that."),
		render.If(r.approvals && !r.Remove,
			"Its permission prompts also go to its owner on the board. --approvals=false undoes that."),
		render.If(r.dryRun, "This was a dry run; nothing was changed."),
		render.If(installs, r.nextSteps(cmd, agent))))
}

func (r setupRun) nextSteps(cmd *cobra.Command, agent setup.Agent) string {
	return render.Lines(
		"Its token is in "+agent.Path(),
		render.If(r.Program != "aboard" && !cmd.Flags().Changed("command"),
			"This aboard is not on PATH, so those files name it by its path, and the agent's shell will not find it."),
		"Start "+r.Client.Title+" here"+render.If(r.Client.FirstRunStep != "", ", and "+r.Client.FirstRunStep)+".",
		render.If(r.Client.StartDirOnly, "To start it in another subfolder, run setup there too."))
}

// removeAgent deletes the agent's saved token, unless the repository's main checkout still uses it.
func (r setupRun) removeAgent() (setup.Agent, error) {
	agent, found, err := r.credential().Load()
	if !found && err == nil {
		return setup.Agent{}, nil
	}
	main := setup.Setup{Client: r.Client, Dir: agent.Repository}
	if main.Dir != r.Dir && main.HasHooks() {
		return setup.Agent{Credential: agent, Note: "The token of @" + agent.Handle + " stays, for " + main.Dir}, nil
	}
	if r.dryRun {
		return setup.Agent{Credential: agent, Note: "It would delete the token of @" + agent.Handle + "."}, nil
	}
	note := fmt.Sprintf("The token of @%s is deleted. The agent stays on the board: "+
		"setup with --rejoin takes it back, and `aboard admin agent retire %[1]s` frees its handle.", agent.Handle)
	return setup.Agent{Credential: agent, Note: note}, agent.Delete()
}
