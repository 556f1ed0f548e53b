package cli

import (
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"aboard/internal/kit/hold"
	"aboard/internal/kit/saved"
)

func holdCommand() *cobra.Command {
	var h hold.Hold
	var wait durationFlag
	ttl := durationFlag(time.Minute)
	cmd := &cobra.Command{
		Use:   "hold KEY... -- COMMAND...",
		Short: "Hold a key while a command runs",
		Long: "Take the keys, run the command, renew the keys while it runs, and release them.\n" +
			"The exit status is the command's. If another hand holds a key, the command is not run.\n" +
			"The command finds the keys in " + hold.KeysEnvVar + ", a line each, with any NAME-1+ numbered.",
		Example: "  aboard hold deploy-staging --wait 10m -- make deploy",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash < 1 || dash == len(args) {
				return usageErrorf(cmd, "give a key, then --, then the command")
			}
			if ttl.seconds() < 1 {
				return usageErrorf(cmd, "--ttl must be a second or more")
			}
			conn, err := open(cmd)
			if err != nil {
				return err
			}
			h.Keys, err = saved.AgentCheckout(".").ResolveKeys(".", args[:dash])
			if err != nil {
				return err
			}
			h.Command = args[dash:]
			h.TTL = time.Duration(ttl.seconds()) * time.Second
			h.Wait = time.Duration(wait)
			h.Stdin = cmd.InOrStdin()
			h.Stdout = cmd.OutOrStdout()
			h.Stderr = cmd.ErrOrStderr()
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
			defer stop()
			status, err := h.Run(ctx, conn)
			if err != nil {
				exitStatus(reportProblem(cmd, err), cmd.ErrOrStderr())
			}
			return exitWith(status)
		},
	}
	cmd.Flags().Var(&wait, "wait", "wait this long for a key that is held")
	cmd.Flags().Var(&ttl, "ttl", "how long the keys stay held if this process is killed")
	cmd.Flags().StringVar(&h.Text, "status", "", "the status line that others see")
	addConnectionFlags(cmd)
	addJSONFlag(cmd)
	return cmd
}
