package cli

import (
	"cmp"
	"errors"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"aboard/internal/kit/bridge"
	"aboard/internal/kit/connect"
	"aboard/internal/kit/repo"
	"aboard/internal/kit/saved"
	"aboard/internal/kit/session"
)

func mcpCommand() *cobra.Command {
	var name, dir string
	retryFor := durationFlag(15 * time.Second)
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the board's MCP tools on standard input and output",
		Long: "Relay MCP between an agent's client and the board, with the session's hand.\n" +
			"With ABOARD_KEY set and no agent saved for this repository, it joins first.",
		Args: namedArgs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The hand must still be closed when the client has hung up, or has stopped reading.
			signal.Ignore(syscall.SIGPIPE)
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			o := connectionOptions(cmd)
			// A client that does not expand ${workspaceFolder} passes it through literally.
			o.Dir = repo.RealPath(cmp.Or(strings.TrimPrefix(dir, "${workspaceFolder}"), o.Dir))
			o.Session = session.Session{Client: name, Hand: "opening"}
			o.NoFallback = name != ""
			_, err := connect.Open(o)
			if errors.Is(err, connect.ErrNotAboard) && o.As == "" && connect.Env("ABOARD_KEY") != "" {
				j := connect.Joiner{
					URL: o.URL, Client: cmp.Or(name, saved.ShellClient), Repo: saved.AgentCheckout(o.Dir),
				}
				if _, _, err := j.WithDefaults(ctx).Run(ctx); err != nil {
					return err
				}
			}
			b := &bridge.Bridge{
				Client: name, Options: o, RetryFor: time.Duration(retryFor),
				Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
			}
			return b.Run(ctx)
		},
	}
	cmd.Flags().StringVar(&name, "client", "", "the client that runs it, which picks among the repository's agents")
	cmd.Flags().StringVar(&dir, "dir", "", "the repository, if the client starts it elsewhere")
	cmd.Flags().Var(&retryFor, "patience", "how long a tool call waits for a board that is down")
	addConnectionFlags(cmd)
	addJSONAlways(cmd)
	return cmd
}

// addJSONAlways adds a hidden, no-op --json flag to a command whose output is always JSON.
func addJSONAlways(cmd *cobra.Command) {
	cmd.Flags().Bool("json", true, "")
	cmd.Flags().Lookup("json").Hidden = true
}
