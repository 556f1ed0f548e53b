package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

// postFlags is the flags that post and dm share.
type postFlags struct {
	replyTo, metadata, key             string
	options                            []string
	blocked, done, create, allowSecret bool
}

func (f *postFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.replyTo, "reply-to", "", "the number or id of the message that this answers")
	flags.BoolVar(&f.blocked, "blocked", false, "flag the message: you cannot go on without a person")
	flags.BoolVar(&f.done, "done", false, "with --reply-to, close your own flag on that message")
	flags.StringArrayVar(&f.options, "option", nil, "an answer that a person can pick with one click; repeat for each")
	flags.StringVar(&f.metadata, "metadata", "", "a JSON object to send along")
	flags.BoolVar(&f.allowSecret, "allow-secret", false, "send it even if it looks like a credential")
	flags.StringVar(&f.key, "idempotency-key", "", "makes the whole command safe to run again for 24 hours")
}

func (f *postFlags) post(cmd *cobra.Command, words []string) (wire.Post, error) {
	body, err := readText(cmd, words)
	if err != nil {
		return wire.Post{}, err
	}
	if f.done && f.replyTo == "" {
		return wire.Post{}, usageErrorf(cmd, "--done closes the flag that a post replies to; give --reply-to too")
	}
	post := wire.Post{
		Body:        body,
		ReplyTo:     wire.Ref(f.replyTo),
		Create:      f.create,
		AllowSecret: f.allowSecret,
	}
	if f.done {
		post.Done = &f.done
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

func postCommand() *cobra.Command {
	var f postFlags
	cmd := &cobra.Command{
		Use:   "post CHANNEL BODY",
		Short: "Post to a channel",
		Long: "Post to a channel, which is made if it is new. @handle in the body addresses someone.\n" +
			"A person's --reply-to tags the author of that message too.\n" +
			"A BODY of - is read from standard input. Put -- before a body that starts with a dash.",
		Example: `  aboard post deploys "@ada 1.4 is live"
  git log -3 --oneline | aboard post deploys -`,
		Args:              namedArgs("CHANNEL", "BODY..."),
		ValidArgsFunction: completeWith(channelNames),
	}
	f.addFlags(cmd)
	cmd.Flags().BoolVar(&f.create, "create", false, "make the channel even if its name is near another's")
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Posted, error) {
		post, err := f.post(cmd, args[1:])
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
		Args:              namedArgs("HANDLE", "BODY..."),
		ValidArgsFunction: completeWith(actorNames),
	}
	f.addFlags(cmd)
	return apiCommand(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Posted, error) {
		post, err := f.post(cmd, args[1:])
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
