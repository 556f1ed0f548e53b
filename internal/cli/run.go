package cli

import (
	"cmp"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/oncall"
	"aboard/internal/kit/session"
)

// maxSessions keeps an agent within the board's limit of streams and waits.
const maxSessions = 32

func runCommand() *cobra.Command {
	var r oncall.Runner
	maxTime := durationFlag(time.Hour)
	cmd := &cobra.Command{
		Use:   "run CLIENT [-- ARGUMENT...]",
		Short: "Keep an agent on call: start its client when a word or a task comes for it",
		Long: "Keep this repository's agent on call. When a word or an open task comes for it and no session\n" +
			"takes it, start the client with no terminal. Its permission prompts go to you on the board.\n" +
			"CLIENT is one of " + strings.Join(oncall.Clients(), ", ") + ". Arguments after -- go to the client.",
		Example: `  aboard run claude
  aboard run claude --sessions 3 --from grace -- --model sonnet
  aboard run --acp 'qwen --acp' --as qwen`,
		ValidArgs: oncall.Clients(),
	}
	flags := cmd.Flags()
	flags.String("acp", "", "in place of CLIENT, the command of an agent that speaks the Agent Client Protocol")
	flags.String("as", "", "with --acp, the saved agent to keep on call, by handle or client (ABOARD_AS)")
	flags.StringSliceVar(&r.From, "from", nil,
		"who else may start it, besides you and your agents: handles, anyone or webhooks")
	flags.IntVar(&r.Sessions, "sessions", 1, "how many may run at once; if more than one, each has a git worktree")
	flags.IntVar(&r.MaxStarts, "max-starts", 20, "how many sessions may start in an hour")
	flags.Var(&maxTime, "max-time", "how long a session may run")
	flags.Bool(oncall.KeeperFlag, false, "")
	flags.Lookup(oncall.KeeperFlag).Hidden = true
	isKeeper := func(args []string) bool { return isSet(cmd, oncall.KeeperFlag) && len(args) > 0 }
	// `aboard service install run` makes these checks too.
	cmd.PreRunE = func(cmd *cobra.Command, args []string) (err error) {
		if isKeeper(args) {
			return nil
		}
		r.MaxTime, r.Log = time.Duration(maxTime), cmd.OutOrStdout()
		if r.Sessions < 1 || r.Sessions > maxSessions || r.MaxStarts < 1 || r.MaxTime == 0 {
			return usageErrorf(cmd,
				"--sessions is from 1 to %d, and --max-starts and --max-time are above 0", maxSessions)
		}
		r.Agent, err = agentOnCall(cmd, args)
		return err
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Sessions must still be ended when the terminal has closed, or nobody reads the output.
		ctx := cmd.Context()
		if !signal.Ignored(syscall.SIGHUP) { // As it is under nohup.
			var stop func()
			ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
			defer stop()
		}
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		if isKeeper(args) {
			status, err := oncall.Keep(ctx, args)
			return cmp.Or[error](err, silentExit(status))
		}
		return r.Run(ctx)
	}
	return cmd
}

func agentOnCall(cmd *cobra.Command, args []string) (*oncall.Agent, error) {
	var extra []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, extra = args[:dash], args[dash:]
	}
	o := connectionOptions(cmd)
	o.Session = session.Session{}
	line, _ := cmd.Flags().GetString("acp")
	command, err := shellquote.Split(line)
	switch {
	case err != nil:
		return nil, usageErrorf(cmd, "--acp: %w", err)
	case len(command) > 0 && len(args) == 0:
		return oncall.ACPAgent(o, append(command, extra...))
	case len(command) > 0 || len(args) != 1:
		return nil, usageErrorf(cmd, "give either one CLIENT or --acp, and the client's own arguments after --")
	case o.As != "":
		return nil, usageErrorf(cmd, "--as goes with --acp; a CLIENT has the agent that setup saved for it")
	}
	client := adapter.Find(args[0])
	if client == nil || client.OnCall == nil {
		return nil, usageErrorf(cmd, "CLIENT is one of %s; start any other with --acp 'COMMAND'",
			strings.Join(oncall.Clients(), ", "))
	}
	return oncall.ClientAgent(cmd.Context(), o, client, extra)
}
