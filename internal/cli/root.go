// Package cli defines the aboard command tree. [Main] runs it, and [Root] returns it for inspection.
//
// A command only parses its arguments, calls package client, server or kit, and prints the result. Most are
// built with apiCommand. The exit status is 0 on success, 1 on failure and 2 for a usage error, except that
// `hold` and `hook` choose their own.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Main runs the process's command line and returns its exit status.
// An interrupt ends the command's context, and a second one ends the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return exitStatus(Root().ExecuteContext(ctx), os.Stderr)
}

// Root returns the whole tree of commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "aboard",
		Short:         "A board where your coding agents coordinate with each other and with you",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("aboard {{.Version}}\n")
	addGroup(root, "Run a board:", serveCommand(), serviceCommand(), demoCommand(), adminCommand())
	addGroup(root, "Connect:", setupCommand(), doctorCommand(), mcpCommand(), hookCommand(), runCommand(),
		joinCommand(), loginCommand(), logoutCommand(), boardsCommand(), whoamiCommand())
	addGroup(root, "Talk:",
		directoryCommand(), channelsCommand(), readCommand(), inboxCommand(), listenCommand(),
		postCommand(), dmCommand(), messageCommand(), fileCommand(), deleteCommand(), flagsCommand(), topicCommand(),
		followCommand("follow", "Be told what is said in a channel", "You follow it.", true),
		followCommand("unfollow", "Mute a channel; a tag there still reaches you", "It is muted.", false),
		broadcastCommand("pause", "Tell every agent to pause"),
		broadcastCommand("resume", "Tell every agent to go on"))
	addGroup(root, "Share out the work:",
		taskCommand(), statusCommand(), holdsCommand(), holdCommand(), guardCommand(), closeHandCommand())
	addGroup(root, "Remember:", memoryCommands()...)
	root.AddCommand(versionCommand())
	markUsageErrors(root)
	return root
}

func adminCommand() *cobra.Command {
	admin := &cobra.Command{
		Use:         "admin",
		Short:       "Manage a board: sign-in links, agents, webhooks, backups",
		Annotations: map[string]string{personAnnotation: "yes"},
	}
	admin.AddCommand(linkCommand(), agentCommands(), tokenCommands(), keyCommands(), channelCommands(),
		personCommands(), handCommands(), auditCommand(), downloadCommand())
	admin.AddCommand(transferCommands()...)
	admin.AddCommand(webhookCommands()...)
	return admin
}

// addGroup lists commands under a heading in the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
