package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/render"
)

const (
	statusFailed = 1
	statusUsage  = 2
)

// usageError is a command line that cannot be run as it was typed.
type usageError struct {
	cause   error
	command string
}

func (u usageError) Error() string { return u.cause.Error() }

func usageErrorf(cmd *cobra.Command, format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...), cmd.CommandPath()}
}

// silentExit is an error that sets the exit status and prints nothing.
type silentExit int

func (s silentExit) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// markUsageErrors wraps flag and argument errors in usageError, for cmd and all of its subcommands.
func markUsageErrors(cmd *cobra.Command) {
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.Contains(err.Error(), "flag: ' '") || strings.HasPrefix(err.Error(), "bad flag syntax") {
			return usageErrorf(cmd, "a text that starts with a dash must come after --, and the flags before that")
		}
		if strings.HasPrefix(err.Error(), "unknown") && strings.Contains(cmd.Use, "[-- ARGUMENT") {
			return usageErrorf(cmd, "%w; the client's own arguments come after --", err)
		}
		return usageErrorf(cmd, "%w", err)
	})
	if cmd.HasSubCommands() && !cmd.Runnable() {
		// By default cobra would print help and succeed for a mistyped subcommand.
		cmd.Args = noSuchCommand
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := errors.Join(check(cmd, args), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return usageErrorf(cmd, "%w", err)
			}
			return nil
		}
	}
	for _, child := range cmd.Commands() {
		markUsageErrors(child)
	}
}

func noSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// exitStatus prints err and gives the process's exit status for it.
func exitStatus(err error, stderr io.Writer) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[silentExit](err); ok {
		return int(status)
	}
	if usage, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(stderr, "aboard: %s\nSee `%s --help`.\n", render.Text(err.Error()), usage.command)
		return statusUsage
	}
	if problem, ok := errors.AsType[*fault.Problem](err); ok {
		fmt.Fprintf(stderr, "aboard: %s\n", render.Problem(string(problem.Code), err.Error()))
		return statusFailed
	}
	fmt.Fprintf(stderr, "aboard: %s\n", render.Text(err.Error()))
	_, down := errors.AsType[*client.Unreachable](err)
	switch {
	case down && errors.Is(err, os.ErrPermission):
		fmt.Fprintln(stderr, "This shell may not use the network, as in an agent's sandbox. Use the aboard MCP tools.")
	case down:
		fmt.Fprintln(stderr, "Check that `aboard serve` is running, and that this is its address.")
	}
	return statusFailed
}
