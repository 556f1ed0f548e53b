package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"aboard/internal/kit/connect"
	"aboard/internal/kit/plain"
	"aboard/internal/kit/saved"
)

func addBoardingFlags(cmd *cobra.Command, b *connect.Boarding) {
	cmd.Flags().StringVar(&b.URL, "url", "", "the board's address (ABOARD_URL); by default that of this repository's agents, or "+connect.DefaultURL)
	cmd.Flags().StringVar(&b.Key, "key", "", "the boarding key (ABOARD_KEY)")
	cmd.Flags().StringVar(&b.Project, "project", "", "the project, whose channel the agent follows")
	cmd.Flags().BoolVar(&b.Rejoin, "rejoin", false, "take over the agent that has this handle, which ends its other tokens")
	addJSONFlag(cmd)
}

func joinCommand() *cobra.Command {
	b := connect.Boarding{Client: saved.Shell}
	cmd := &cobra.Command{
		Use:   "join HANDLE",
		Short: "Put a script or an agent aboard, for shell commands only",
		Long: "Join the board with its boarding key. The token is saved for this repository in your\n" +
			"config directory, and printed only under --json. For a coding agent, use `aboard setup`.",
		Args:              takes("HANDLE"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			var raw json.RawMessage
			b.Handle, b.Repo, b.Echo = args[0], saved.Checkout("."), func(body []byte) { raw = body }
			former, replaced, _ := saved.Credential{Client: b.Client, Repository: b.Repo.Main}.Load()
			joined, credential, err := b.Board(cmd.Context())
			if errors.Is(err, connect.ErrNoKey) {
				return misuse(cmd, "%w", err)
			}
			if err != nil {
				return refused(cmd, err)
			}
			if replaced && former.Handle != credential.Handle {
				// Its token was shown once, and would otherwise be lost.
				former.Client = saved.Shell + "-" + former.Handle
				if err := former.Save(); err != nil {
					return err
				}
			}
			if err := (saved.Credential{Client: saved.Shell + "-" + credential.Handle, Repository: b.Repo.Main}).Forget(); err != nil {
				return err
			}
			return report(cmd, raw, plain.Lines(
				fmt.Sprintf("@%s is aboard %s.", credential.Handle, credential.URL),
				plain.Boarding(joined.Subject),
				"Its token is in "+credential.Path(),
				plain.If(replaced && former.Handle != credential.Handle, "Commands here now speak as it; --as "+former.Handle+" picks the earlier agent.")))
		},
	}
	addBoardingFlags(cmd, &b)
	return cmd
}
