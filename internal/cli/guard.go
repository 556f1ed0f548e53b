package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"aboard/internal/kit/connect"
	"aboard/internal/kit/guard"
	"aboard/internal/kit/hook"
	"aboard/internal/kit/render"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
)

const guardTimeout = 3 * time.Second

func guardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "guard",
		Short: "Refuse a commit of files that another hand holds",
		Long: "Check the staged files against other hands' holds, and exit 1 if one is held.\n" +
			"The commit goes through when the board is down, or no agent is aboard here.",
		Args: namedArgs(),
	}
	install := cmd.Flags().Bool("install", false, "add the check to this repository's hooks for commits and merges")
	remove := cmd.Flags().Bool("remove", false, "take the check out of the hooks")
	cmd.MarkFlagsMutuallyExclusive("install", "remove")
	addConnectionFlags(cmd)
	addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if repo.Find(".").GitDir == "" {
			return errors.New("this directory is not in a git repository")
		}
		if !*install && !*remove {
			return guardCommit(cmd)
		}
		hooks, err := guard.FindHooks(cmd.Context(), repo.Find("."))
		if err != nil {
			return err
		}
		change := hooks.Install
		done := render.Lines("The guard is in "+hooks.File(), hooks.Caveat())
		if *remove {
			change = hooks.Remove
			done = "The guard is out of " + hooks.File()
		}
		if err := change(cmd.Context()); err != nil {
			return err
		}
		return printResult(cmd, map[string]string{"hook": hooks.File()}, done)
	}
	return cmd
}

func guardCommit(cmd *cobra.Command) error {
	conflicts, err := stagedConflicts(cmd)
	if err != nil && !errors.Is(err, connect.ErrNotAboard) {
		fmt.Fprintf(cmd.ErrOrStderr(), "aboard: the commit was not checked: %s\n", render.Text(err.Error()))
	}
	if isSet(cmd, "json") {
		result := map[string]any{"holds": append([]guard.Conflict{}, conflicts...), "checked": err == nil}
		if err := printJSON(cmd, result); err != nil {
			return err
		}
	}
	if len(conflicts) == 0 {
		return nil
	}
	return fmt.Errorf("another hand holds files in this commit.\n%s\n"+
		"Ask the holder, or unstage them. `git commit --no-verify` overrides this", guard.Describe(conflicts))
}

func stagedConflicts(cmd *cobra.Command) ([]guard.Conflict, error) {
	o := connectionOptions(cmd)
	// Paths are relative to this repository, so use one of its agents, wherever the session began. Any of them will do.
	o.Session.Dir = ""
	o.NoFallback = true
	conn, err := connect.Open(o)
	checkout := saved.AgentCheckout(o.Dir)
	if agents, _ := saved.Agents(checkout); errors.Is(err, connect.ErrNotAboard) && o.As == "" && len(agents) > 0 {
		o.As = agents[0].Handle
		conn, err = connect.Open(o)
	}
	if err != nil {
		return nil, err
	}
	paths, err := guard.Staged(cmd.Context(), checkout)
	if err != nil {
		return nil, err
	}
	conn.SinceOff = true
	conn.RetryFor = 0
	ctx, cancel := context.WithTimeout(cmd.Context(), hook.Timeout(guardTimeout))
	defer cancel()
	return guard.Check(ctx, conn.Client, paths)
}
