package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

func taskCommand() *cobra.Command {
	cmd := listTasks(&cobra.Command{
		Use:   "task",
		Short: "List, take and release tasks",
		Long: "A task is a message that stays open until a reply says that it is done. Alone, this lists them.\n" +
			"Make one with `post --task`, and close it with `post --reply-to SEQ --done`.",
		Example: `  aboard task --for me
  aboard task take
  aboard task release 12 --note "The tests still fail"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if err := noSuchCommand(cmd, args); err != nil {
				return fmt.Errorf("%w\nA task is made with `aboard post CHANNEL TEXT --task`, "+
					"and closed with `aboard post CHANNEL TEXT --reply-to SEQ --done`", err)
			}
			return nil
		},
	})
	cmd.AddCommand(listTasks(&cobra.Command{Use: "list", Short: "List the tasks that are not done, oldest first"}),
		takeTaskCommand(), releaseTaskCommand())
	return cmd
}

func listTasks(cmd *cobra.Command) *cobra.Command {
	var q wire.TaskQuery
	cmd.Flags().StringVar(&q.Channel, "channel", "", "only this channel, or with @handle this direct thread")
	states := cmd.Flags().StringSlice("state", nil, "any of pending, open, taken and done, or all")
	cmd.Flags().StringVar(&q.For, "for", "", "only those for this handle, for \"me\" or for \"anyone\"")
	cmd.Flags().Int64Var(&q.After, "after", 0, "only tasks past this message number")
	q.Limit = cmd.Flags().IntP("limit", "n", 50, "how many tasks, up to 200")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, _ []string) (*wire.Tasks, error) {
		q.State = strings.Join(*states, ",")
		return c.Tasks(ctx, q)
	}, func(a *wire.Tasks) string {
		listed := cmp.Or(render.Each(a.Tasks, render.TaskInShort), "No tasks.")
		if !a.More {
			return listed
		}
		return render.Lines(listed, fmt.Sprintf("There are more: --after %d", a.Tasks[len(a.Tasks)-1].Seq))
	})
}

func takeTaskCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "take [SEQ]",
		Short: "Take a task, so that no other hand does it",
		Long: "Take a task. With no number it is the oldest open one for this agent, or else for anyone in a\n" +
			"channel that it follows. It is this hand's until it is done or released, or the hand's status ends.",
		Args: namedArgs("[SEQ]"),
	}
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneTask, error) {
		var take wire.TakeTask
		if len(args) > 0 {
			// An empty variable in a script must not take some other task.
			if take.Seq = wire.Ref(strings.TrimSpace(args[0])); take.Seq == "" {
				return nil, usageErrorf(cmd, "SEQ is empty; leave it out to take the next task")
			}
		}
		return c.TakeTask(ctx, take)
	}, func(a *wire.OneTask) string {
		if a.Task == nil {
			return "No task to take."
		}
		return render.Lines(render.Message(*a.Task),
			fmt.Sprintf("When it is finished: `aboard post %s \"RESULT\" --reply-to %d --done`",
				render.Line(a.Task.Channel), a.Task.Seq))
	})
}

func releaseTaskCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "release SEQ", Short: "Give a task back unfinished", Args: namedArgs("SEQ")}
	note := cmd.Flags().String("note", "", "how far you got, for whoever takes it next")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.OneTask, error) {
		return c.ReleaseTask(ctx, wire.ReleaseTask{Seq: wire.Ref(args[0]), Note: *note})
	}, func(a *wire.OneTask) string { return "Released " + render.TaskInShort(*a.Task) })
}
