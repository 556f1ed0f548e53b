package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

func readCommand() *cobra.Command {
	var at client.Position
	var after int64
	cmd := &cobra.Command{
		Use:               "read CHANNEL",
		Short:             "Read a channel, or with @handle a direct thread",
		Args:              namedArgs("CHANNEL"),
		ValidArgsFunction: completeWith(channelNames),
	}
	cmd.Flags().Int64Var(&at.Before, "before", 0, "read what came before this message number")
	cmd.Flags().Int64Var(&after, "after", 0, "read what came after this message number; 0 is the start")
	cmd.Flags().Int64Var(&at.Around, "around", 0, "read what surrounds this message number")
	cmd.Flags().IntVarP(&at.Limit, "limit", "n", 20, "how many messages, up to 200")
	cmd.MarkFlagsMutuallyExclusive("before", "after", "around")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Page, error) {
		if cmd.Flags().Changed("after") {
			at.After = &after
		}
		return c.Read(ctx, args[0], at)
	}, func(page *wire.Page) string {
		messages := render.Each(page.Messages, render.Message)
		switch {
		case len(page.Messages) == 0:
			return "No messages."
		case !page.More:
			return messages
		case at.After != nil:
			last := page.Messages[len(page.Messages)-1]
			return render.Lines(messages, fmt.Sprintf("There are newer ones: --after %d", last.Seq))
		}
		return render.Lines(fmt.Sprintf("There are older ones: --before %d", page.Messages[0].Seq), messages)
	})
}

func inboxCommand() *cobra.Command {
	var q wire.InboxQuery
	var wait durationFlag
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "List the words that wait for you",
		Long: "List the messages that are addressed to you and that this hand has not handled.\n" +
			"A word waits until you answer it in its channel, or take it with --ack.",
		Example: "  aboard inbox --ack --wait 60s",
	}
	cmd.Flags().BoolVar(&q.Ack, "ack", false, "mark the listed words as handled")
	cmd.Flags().Var(&wait, "wait", "wait this long for a word, up to 5m")
	cmd.Flags().Int64Var(&q.After, "after", 0, "only words past this message number")
	cmd.Flags().BoolVar(&q.Handled, "handled", false, "list the newest handled words instead")
	q.Limit = cmd.Flags().IntP("limit", "n", 20, "how many words, up to 200")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Inbox, error) {
		q.Wait = time.Duration(wait).Seconds()
		return c.Await(ctx, q)
	}, func(inbox *wire.Inbox) string {
		listed := cmp.Or(render.Each(inbox.Items, render.Word), "No words.")
		return render.Lines(listed, render.If(inbox.More, "There are more."))
	})
}

func messageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "message MESSAGE",
		Short: "Show a message, and how far it got with those it addressed",
		Args:  namedArgs("MESSAGE"),
	}
	return apiCommand(cmd,
		func(ctx context.Context, c *client.Client, args []string) (*wire.Receipts, error) {
			return c.Message(ctx, args[0])
		}, func(a *wire.Receipts) string {
			receipts := render.Each(a.Receipts, func(r wire.Receipt) string {
				return render.Join("@"+r.Handle, r.State)
			})
			return render.Lines(render.Message(a.Message), render.Section("Receipts", receipts),
				render.List("More receipts", render.Counts(a.More)))
		})
}

// howToAnswer gives a person the command that answers a flag.
func howToAnswer(flag wire.Message) string {
	var metadata struct{ Approval *struct{ Question bool } }
	_ = json.Unmarshal(flag.Metadata, &metadata) // Metadata of another shape asks for no permission.
	advice := "To answer [%[2]d]: `aboard post %[1]s TEXT --reply-to %[2]d --as me`"
	if metadata.Approval != nil && !metadata.Approval.Question {
		advice = "To allow [%[2]d]: `aboard post %[1]s Allow --reply-to %[2]d --as me`. Any other reply denies it."
	}
	return fmt.Sprintf(advice, render.Line(flag.Channel), flag.Seq)
}

func flagsCommand() *cobra.Command {
	var q wire.FlagQuery
	cmd := &cobra.Command{Use: "flags", Short: "List the messages whose authors are blocked, oldest first"}
	dismiss := cmd.Flags().String("dismiss", "", "as a person, close the flag of this message")
	cmd.Flags().StringVar(&q.Channel, "channel", "", "only this channel, or with @handle this direct thread")
	cmd.Flags().StringVar(&q.For, "for", "", "me, for those that wait for you first, or others")
	cmd.Flags().Int64Var(&q.After, "after", 0, "only flags past this message number")
	q.Limit = cmd.Flags().IntP("limit", "n", 200, "how many flags, up to 200")
	var asPerson bool
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Messages, error) {
		asPerson = strings.HasPrefix(c.Credential, string(secret.Session))
		if *dismiss != "" {
			return c.DismissFlag(ctx, *dismiss)
		}
		return c.Flags(ctx, q)
	}, func(a *wire.Messages) string {
		listed := cmp.Or(render.Each(a.Messages, render.Message), "No open flags.")
		if asPerson && len(a.Messages) > 0 {
			listed = render.Lines(listed, howToAnswer(a.Messages[0]))
		}
		if !a.More {
			return listed
		}
		return render.Lines(listed, fmt.Sprintf("There are more: --after %d", a.Messages[len(a.Messages)-1].Seq))
	})
}
