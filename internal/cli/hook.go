package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"aboard/internal/kit/adapter"
	"aboard/internal/kit/hook"
)

func hookCommand() *cobra.Command {
	var call hook.Call
	cmd := &cobra.Command{
		Use:   "hook CLIENT EVENT",
		Short: "Answer a hook of an agent's client; `aboard setup` installs these",
		Long: fmt.Sprintf("Read a hook's JSON on standard input, and answer in the client's own form.\n\n"+
			"Clients: %v\nEvents:  %v", adapter.Names(), adapter.Events),
		// Clients treat exit status 2, the status of a usage error, as "block", so this command must never return one.
		Args:               cobra.ArbitraryArgs,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		ValidArgsFunction:  cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 {
				call.Client = adapter.Find(args[0])
				call.Event = adapter.Event(args[1])
			}
			if call.Client == nil || !slices.Contains(adapter.Events, call.Event) {
				return fmt.Errorf("hook takes a client, one of %v, and an event, one of %v",
					adapter.Names(), adapter.Events)
			}
			call.Stdin = pipedStdin(cmd)
			call.Stdout = cmd.OutOrStdout()
			call.Stderr = cmd.ErrOrStderr()
			return exitWith(call.Run(cmd.Context()))
		},
	}
	cmd.Flags().BoolVar(&call.SpawnWaiter, "wake", false, "leave a waiter behind, which wakes the idle session")
	cmd.Flags().BoolVar(&call.Approve, "approve", false,
		"before a tool, approve a call of the board other than retract")
	cmd.Flags().BoolVar(&call.Detached, "detached", false, "")
	cmd.Flags().Lookup("detached").Hidden = true
	addJSONAlways(cmd)
	return cmd
}

// pipedStdin returns standard input, or an empty reader if it is a terminal.
func pipedStdin(cmd *cobra.Command) io.Reader {
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return strings.NewReader("")
	}
	return cmd.InOrStdin()
}

func exitWith(status int) error {
	if status == 0 {
		return nil
	}
	return silentExit(status)
}
