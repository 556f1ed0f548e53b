package cli

import (
	"io"

	"github.com/spf13/cobra"
)

func downloadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "download FILE",
		Short: "Save all of the board that you may read, as JSON Lines",
		Long: `Save all of the board that you may read, as JSON Lines. FILE may be - for standard output.
It is for reading and keeping. To move or restore a board, see "aboard admin export".`,
		Args: namedArgs("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			conn, err := open(cmd)
			if err != nil {
				return err
			}
			return save(cmd, args[0], func(out io.Writer) error { return conn.Export(cmd.Context(), out) })
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}
	addConnectionFlags(cmd)
	return withOverwriteFlag(cmd)
}
