package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/fault"
	"aboard/internal/kit/render"
	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

func whoamiCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "whoami", Short: "Say who you are on the board, and with which hand"}
	withMap := cmd.Flags().Bool("map", false, "add your channels, who is at work, and what the board remembers")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Whoami, error) {
		return c.Whoami(ctx, *withMap)
	}, render.Whoami)
}

func directoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "directory",
		Short: "List the channels and the crew, with what each hand is doing",
	}
	return apiCommand(cmd,
		func(ctx context.Context, c *client.Client, _ []string) (*wire.Directory, error) {
			return c.Directory(ctx)
		}, func(d *wire.Directory) string {
			return render.Lines(
				render.Section("Channels", render.Each(d.Channels, render.Channel)),
				render.Section("Threads", render.Each(d.Threads, render.Channel)),
				render.Section("Crew", render.Each(d.Actors, render.Actor)))
		})
}

// statusResult is a hand's status after a call that set, cleared or only asked for it.
type statusResult struct {
	status   *wire.Status
	released []string
	wire.Tail
}

func statusCommand() *cobra.Command {
	var change wire.SetStatus
	var ttl durationFlag
	cmd := &cobra.Command{
		Use:   "status [TEXT]",
		Short: "Say what you are doing, and hold what nobody else should touch",
		Long: "Set this hand's status line, or with no arguments show it. Text alone keeps the keys that it\n" +
			"holds, and --hold replaces them. If another hand holds one of them, nothing changes.",
		Example: `  aboard status "Reworking sign-in" --hold 'path:auth/' --hold migration-028+
  aboard status --ttl 2h
  aboard status "Waiting for review" --release
  aboard status --clear`,
		Args: namedArgs("[TEXT...]"),
	}
	cmd.Flags().StringArrayVar(&change.Holds, "hold", nil,
		"a key to claim, path:GLOB for files, or NAME-1+ for the next unused number; repeat for each")
	cmd.Flags().Var(&ttl, "ttl", "how long the line lasts, an hour by default; alone, it renews the line")
	release := cmd.Flags().Bool("release", false, "let go of every key, and keep the line")
	cmd.MarkFlagsMutuallyExclusive("hold", "release")
	end := cmd.Flags().Bool("clear", false, "end the line and its holds")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*statusResult, error) {
		if len(args) > 0 {
			change.Text = new(strings.Join(args, " "))
		}
		if cmd.Flags().Changed("ttl") {
			change.TTL = new(ttl.seconds())
		}
		var err error
		change.Holds, err = saved.AgentCheckout(".").ResolveKeys(".", change.Holds)
		if err != nil {
			return nil, err
		}
		if *release {
			change.Holds = []string{}
		}
		changed := change.Text != nil || change.TTL != nil || change.Holds != nil
		switch {
		case *end && changed:
			return nil, usageErrorf(cmd, "--clear takes no text, --hold, --release or --ttl")
		case *end:
			return clearStatus(ctx, c)
		case changed:
			return setStatus(ctx, c, change)
		}
		return ownStatus(ctx, c)
	}, func(s *statusResult) string {
		line := "No status."
		if s.status != nil {
			line = "Status " + render.Status(*s.status)
		}
		return render.Lines(line, render.If(len(s.released) > 0, "Released "+render.Keys(s.released)))
	})
}

func clearStatus(ctx context.Context, c *client.Client) (*statusResult, error) {
	a, err := c.ClearStatus(ctx)
	if err != nil {
		return nil, err
	}
	return &statusResult{nil, a.Released, a.Tail}, nil
}

func setStatus(ctx context.Context, c *client.Client, change wire.SetStatus) (*statusResult, error) {
	a, err := c.SetStatus(ctx, change)
	if err != nil {
		return nil, err
	}
	return &statusResult{&a.Status, a.Released, a.Tail}, nil
}

func ownStatus(ctx context.Context, c *client.Client) (*statusResult, error) {
	a, err := c.Whoami(ctx, false)
	if err != nil {
		return nil, err
	}
	return &statusResult{a.OwnStatus(), nil, a.Tail}, nil
}

func holdsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "holds [FILE]...",
		Short:             "List every hold, or the other hands' holds on some files",
		Args:              namedArgs("[FILE...]"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, files []string) (*wire.Holds, error) {
		here := saved.AgentCheckout(".")
		paths := make([]string, len(files))
		for i, file := range files {
			var inside bool
			paths[i], inside = here.Relative(file)
			if !inside {
				return nil, fmt.Errorf("%s is not a file under %s", file, here.Root)
			}
		}
		return c.Holds(ctx, paths...)
	}, func(a *wire.Holds) string {
		return render.Lines(cmp.Or(render.Each(a.Holds, render.Hold), "No holds."),
			render.If(a.More > 0, fmt.Sprintf("%d more. Name files to see who holds them.", a.More)))
	})
}

func closeHandCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "close-hand",
		Short: "Close this hand, or the one that --hand names, which ends its status and holds",
	}
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Done, error) {
		done, err := c.CloseHand(ctx)
		if err != nil || !client.HasWarning(done.Tail, wire.WarnUnknownHand) {
			return done, err
		}
		if cmd.Flags().Changed("hand") {
			return nil, fault.New(fault.NotFound, "You have no hand %q. `aboard directory` lists your hands.", c.Hand)
		}
		// This hand has never made a call, so treat it as already closed.
		done.Warnings = nil
		return done, nil
	}, fixedText[wire.Done]("The hand is closed."))
}
