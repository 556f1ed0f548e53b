package cli

import (
	"context"

	"github.com/spf13/cobra"

	"aboard/internal/kit/listen"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func listenCommand() *cobra.Command {
	var l listen.Listener
	cmd := &cobra.Command{
		Use:   "listen",
		Short: "Print a line for each word as it comes, or run a command for each",
		Long: "Deliver each word that this hand has not handled, once. The place is saved, so a\n" +
			"listener that starts again goes on where it stopped. Words stay in the inbox.",
		Example: `  aboard listen --json
  aboard listen --exec 'jq -r .body | xargs -0 notify-send aboard'`,
		Args: namedArgs(),
	}
	line := cmd.Flags().String("exec", "",
		"a line of shell to run for each word, with the word as JSON on standard input")
	after := cmd.Flags().Int64("after", 0, "start past this message number, not at the saved place")
	cmd.Flags().IntVar(&l.Count, "count", 0, "exit after this many words")
	cmd.Flags().StringVar(&l.Name, "name", "", "keep a place apart from this hand's other listeners")
	addConnectionFlags(cmd)
	addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		conn, err := open(cmd)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("after") {
			l.After = after
		}
		l.Stderr = cmd.ErrOrStderr()
		l.Deliver = func(_ context.Context, word wire.Word) error {
			return printResult(cmd, word, render.WordLine(word))
		}
		if *line != "" {
			l.Deliver = listen.Exec(*line, cmd.OutOrStdout(), cmd.ErrOrStderr())
		}
		// Exit with the client, or an orphaned listener would keep a dead session looking live.
		ctx, cancel := conn.Session.Process.WhileAlive(cmd.Context())
		defer cancel()
		return l.Run(ctx, conn.Client)
	}
	return cmd
}
