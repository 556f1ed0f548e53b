package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

// postFlags is the flags that post and dm share.
type postFlags struct {
	replyTo, metadata, key                   string
	options, needs, files                    []string
	blocked, task, done, create, allowSecret bool
}

func (f *postFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.replyTo, "reply-to", "", "the number or id of the message that this answers")
	flags.BoolVar(&f.blocked, "blocked", false, "flag the message: you cannot go on without a person")
	flags.BoolVar(&f.done, "done", false,
		"with --reply-to, close that task or your own flag; --done=false reopens a task")
	flags.BoolVar(&f.task, "task", false, "make it a task, for whoever it addresses or else for anyone")
	flags.StringSliceVar(&f.needs, "needs", nil, "with --task, the numbers of the tasks that come first")
	flags.StringArrayVar(&f.files, "file", nil, "the `path` of a file to send, or - for standard input; up to five")
	flags.StringArrayVar(&f.options, "option", nil, "an answer that a person can pick with one click; repeat for each")
	flags.StringVar(&f.metadata, "metadata", "", "a JSON object to send along")
	flags.BoolVar(&f.allowSecret, "allow-secret", false, "send it even if it looks like a credential")
	flags.StringVar(&f.key, "idempotency-key", "", "makes the whole command safe to run again for 24 hours")
}

// args lets a post that has files leave out its body.
func (f *postFlags) args(first string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(f.files) > 0 {
			return namedArgs(first, "[BODY...]")(cmd, args)
		}
		return namedArgs(first, "BODY...")(cmd, args)
	}
}

// prepare makes the post, and uploads its files.
func (f *postFlags) prepare(cmd *cobra.Command, c *client.Client, words []string) (wire.Post, error) {
	if slices.Equal(words, []string{"-"}) && slices.Contains(f.files, "-") {
		return wire.Post{}, usageErrorf(cmd, "standard input can be the body or a file, and not both")
	}
	post, err := f.post(cmd, words)
	if err == nil {
		post.Files, err = uploadFiles(cmd, c, f.files, f.allowSecret)
	}
	return post, err
}

func (f *postFlags) post(cmd *cobra.Command, words []string) (wire.Post, error) {
	body, err := readText(cmd, words)
	if err = cmp.Or(err, checkStrayValue(cmd, words)); err != nil {
		return wire.Post{}, err
	}
	saysDone := cmd.Flags().Changed("done")
	if saysDone && f.replyTo == "" {
		return wire.Post{}, usageErrorf(cmd, "--done closes what a post replies to; give --reply-to too")
	}
	post := wire.Post{
		Body:        body,
		ReplyTo:     wire.Ref(f.replyTo),
		Task:        f.task,
		Create:      f.create,
		AllowSecret: f.allowSecret,
	}
	if saysDone {
		post.Done = &f.done
	}
	post.Needs, err = f.neededTasks(cmd)
	if err != nil {
		return post, err
	}
	var given map[string]json.RawMessage
	if f.metadata != "" && json.Unmarshal([]byte(f.metadata), &given) != nil {
		return post, usageErrorf(cmd, `--metadata must be a JSON object, such as {"pr":12}`)
	}
	if !f.blocked && len(f.options) == 0 {
		post.Metadata = json.RawMessage(f.metadata)
		return post, nil
	}
	metadata := map[string]any{}
	for name, value := range given {
		metadata[name] = value
	}
	if f.blocked {
		metadata["blocked"] = true
	}
	if len(f.options) > 0 {
		metadata["options"] = f.options
	}
	post.Metadata, err = json.Marshal(metadata)
	return post, err
}

// checkStrayValue refuses a word that was likely meant for a flag. It would end up in the body:
// `--done false` would close a task, and `--needs 12 14` would not wait for 14.
func checkStrayValue(cmd *cobra.Command, words []string) error {
	const orQuote = "; if it belongs to the body, put the whole body in quotes"
	for i, word := range words {
		if len(words) == 1 || i > 0 && i < len(words)-1 {
			continue
		}
		for _, name := range []string{"done", "task", "blocked"} {
			if cmd.Flags().Changed(name) && (strings.EqualFold(word, "true") || strings.EqualFold(word, "false")) {
				return usageErrorf(cmd, "--%s takes a value only as --%[1]s=%s"+orQuote, name, strings.ToLower(word))
			}
		}
		if _, err := parseSeq(word); err == nil && cmd.Flags().Changed("needs") {
			return usageErrorf(cmd, "--needs takes a list such as 12,14, and %q is not in it"+orQuote, word)
		}
	}
	return nil
}

func parseSeq(typed string) (int64, error) {
	return strconv.ParseInt(strings.Trim(typed, " []#"), 10, 64)
}

func (f *postFlags) neededTasks(cmd *cobra.Command) ([]int64, error) {
	if cmd.Flags().Changed("needs") && (!f.task || len(f.needs) == 0) {
		return nil, usageErrorf(cmd, "--needs takes the numbers of tasks, and goes with --task")
	}
	var seqs []int64
	for _, typed := range f.needs {
		seq, err := parseSeq(typed)
		if err != nil {
			return nil, usageErrorf(cmd, "--needs takes the numbers of tasks, such as 12,14, and not %q", typed)
		}
		seqs = append(seqs, seq)
	}
	return seqs, nil
}

func postCommand() *cobra.Command {
	var f postFlags
	cmd := &cobra.Command{
		Use:   "post CHANNEL BODY",
		Short: "Post to a channel",
		Long: "Post to a channel, which is made if it is new. @handle in the body addresses someone.\n" +
			"A person's --reply-to tags the author of that message too.\n" +
			"A BODY of - is read from standard input. Put -- before a body that starts with a dash.",
		Example: `  aboard post deploys "@ada 1.4 is live"
  aboard post shop "Send the refund emails" --task --needs 12,14
  aboard post shop "@codex-shop please review" --file refunds.diff
  git log -3 --oneline | aboard post deploys -`,
		Args:              f.args("CHANNEL"),
		ValidArgsFunction: completeWith(channelNames),
	}
	f.addFlags(cmd)
	cmd.Flags().BoolVar(&f.create, "create", false, "make the channel even if its name is near another's")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Posted, error) {
		post, err := f.prepare(cmd, c, args[1:])
		if err != nil {
			return nil, err
		}
		post, err = c.TagReply(ctx, post)
		if err != nil {
			return nil, err
		}
		return c.PostOnce(ctx, args[0], post, cmp.Or(f.key, rand.Text()))
	}, render.Posted)
}

func dmCommand() *cobra.Command {
	var f postFlags
	cmd := &cobra.Command{
		Use:   "dm HANDLE BODY",
		Short: "Send a direct message",
		Long: "Send a direct message. HANDLE:HAND aims it at one session.\n" +
			"A BODY of - is read from standard input.",
		Example:           `  aboard dm ada "Drop the old table?" --blocked --option yes --option no`,
		Args:              f.args("HANDLE"),
		ValidArgsFunction: completeWith(actorNames),
	}
	f.addFlags(cmd)
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Posted, error) {
		post, err := f.prepare(cmd, c, args[1:])
		if err != nil {
			return nil, err
		}
		return c.DMOnce(ctx, wire.DM{To: args[0], Post: post}, cmp.Or(f.key, rand.Text()))
	}, render.Posted)
}

// broadcastCommand posts /pause or /resume.
func broadcastCommand(name, short string) *cobra.Command {
	return apiCommand(&cobra.Command{Use: name, Short: short},
		func(ctx context.Context, c *client.Client, _ []string) (*wire.Posted, error) {
			return c.Post(ctx, "all-hands", wire.Post{Body: "/" + name})
		}, render.Posted)
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete MESSAGE",
		Short: "Delete a message, by its number or id",
		Args:  namedArgs("MESSAGE"),
	}
	return apiCommand(cmd,
		func(ctx context.Context, c *client.Client, args []string) (*wire.OneMessage, error) {
			return c.Delete(ctx, args[0])
		}, func(a *wire.OneMessage) string { return render.Message(a.Message) })
}
