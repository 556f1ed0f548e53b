package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"aboard/internal/kit/connect"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
)

func addJoinFlags(cmd *cobra.Command, j *connect.Joiner) {
	cmd.Flags().StringVar(&j.URL, "url", "",
		"the board's address (ABOARD_URL); by default that of this repository's agents, of your sign-in, or "+
			connect.DefaultURL)
	cmd.Flags().StringVar(&j.Key, "key", "", "the boarding key (ABOARD_KEY)")
	cmd.Flags().StringVar(&j.Board, "board", "", "if you are signed in to several boards, the id of one (ABOARD_BOARD)")
	cmd.Flags().StringVar(&j.Project, "project", "", "the project, whose channel the agent follows")
	cmd.Flags().BoolVar(&j.Rejoin, "rejoin", false,
		"take over the agent that has this handle, which ends its other tokens")
	addJSONFlag(cmd)
}

func joinCommand() *cobra.Command {
	j := connect.Joiner{Client: saved.ShellClient}
	cmd := &cobra.Command{
		Use:   "join HANDLE",
		Short: "Put a script or an agent aboard, for shell commands only",
		Long: "Join the board with its boarding key, or else with the sign-in that `aboard login` saved.\n" +
			"The token is saved for this repository in your config directory, and printed only under --json.\n" +
			"For a coding agent, use `aboard setup`.",
		Args:              namedArgs("HANDLE"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			j.Handle = args[0]
			j.Repo = saved.Checkout(".")
			former, replaced, _ := saved.Credential{Client: j.Client, Repository: j.Repo.Main}.Load()
			joined, credential, err := j.Run(cmd.Context())
			if errors.Is(err, connect.ErrNoKey) {
				return usageErrorf(cmd, "%w", err)
			}
			if err != nil {
				return reportProblem(cmd, err)
			}
			if replaced && former.Handle != credential.Handle {
				// Keep the former agent's token under another name, since the board cannot show it again.
				former.Client = saved.ShellClient + "-" + former.Handle
				if err := former.Save(); err != nil {
					return err
				}
			}
			superseded := saved.Credential{Client: saved.ShellClient + "-" + credential.Handle, Repository: j.Repo.Main}
			if err := superseded.Delete(); err != nil {
				return err
			}
			return printResult(cmd, joined, render.Lines(
				fmt.Sprintf("@%s is aboard %s.", credential.Handle, credential.URL),
				render.ProjectChannel(joined.Subject),
				"Its token is in "+credential.Path(),
				render.If(replaced && former.Handle != credential.Handle,
					"Commands here now speak as it; --as "+former.Handle+" picks the earlier agent.")))
		},
	}
	addJoinFlags(cmd, &j)
	return cmd
}
