package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/spf13/cobra"

	"aboard/internal/client"
	"aboard/internal/kit/plain"
	"aboard/internal/wire"
)

// draft is the flags that post and dm share.
type draft struct {
	replyTo, metadata, key             string
	options                            []string
	blocked, done, create, allowSecret bool
}

func (d *draft) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&d.replyTo, "reply-to", "", "the number or id of the message that this answers")
	flags.BoolVar(&d.blocked, "blocked", false, "flag the message: you cannot go on without a person")
	flags.BoolVar(&d.done, "done", false, "with --reply-to, close your own flag on that message")
	flags.StringArrayVar(&d.options, "option", nil, "an answer that a person can pick with one click; repeat for each")
	flags.StringVar(&d.metadata, "metadata", "", "a JSON object to send along")
	flags.BoolVar(&d.allowSecret, "allow-secret", false, "send it even if it looks like a credential")
	flags.StringVar(&d.key, "idempotency-key", "", "makes the whole command safe to run again for 24 hours")
}

func (d *draft) post(cmd *cobra.Command, words []string) (wire.Post, error) {
	body, err := textOf(cmd, words)
	if err != nil {
		return wire.Post{}, err
	}
	if d.done && d.replyTo == "" {
		return wire.Post{}, misuse(cmd, "--done closes the flag that a post replies to; give --reply-to too")
	}
	post := wire.Post{Body: body, ReplyTo: wire.Ref(d.replyTo), Done: d.done, Create: d.create, AllowSecret: d.allowSecret}
	var given map[string]json.RawMessage
	if d.metadata != "" && json.Unmarshal([]byte(d.metadata), &given) != nil {
		return post, misuse(cmd, `--metadata must be a JSON object, such as {"pr":12}`)
	}
	if !d.blocked && len(d.options) == 0 {
		post.Metadata = json.RawMessage(d.metadata)
		return post, nil
	}
	metadata := map[string]any{}
	for name, value := range given {
		metadata[name] = value
	}
	if d.blocked {
		metadata["blocked"] = true
	}
	if len(d.options) > 0 {
		metadata["options"] = d.options
	}
	post.Metadata, err = json.Marshal(metadata)
	return post, err
}

func postCommand() *cobra.Command {
	var d draft
	cmd := &cobra.Command{
		Use:   "post CHANNEL BODY",
		Short: "Post to a channel",
		Long: "Post to a channel, which is made if it is new. @handle in the body addresses someone.\n" +
			"A person's --reply-to tags the author of that message too.\n" +
			"A BODY of - is read from standard input. Put -- before a body that starts with a dash.",
		Example: `  aboard post deploys "@ada 1.4 is live"
  git log -3 --oneline | aboard post deploys -`,
		Args:              takes("CHANNEL", "BODY..."),
		ValidArgsFunction: completing(channelNames),
	}
	d.addFlags(cmd)
	cmd.Flags().BoolVar(&d.create, "create", false, "make the channel even if its name is near another's")
	return calling(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Posted, error) {
		post, err := d.post(cmd, args[1:])
		if err != nil {
			return nil, err
		}
		if post, err = c.TagReply(ctx, post); err != nil {
			return nil, err
		}
		return c.PostOnce(ctx, args[0], post, cmp.Or(d.key, rand.Text()))
	}, plain.Posted)
}

func dmCommand() *cobra.Command {
	var d draft
	cmd := &cobra.Command{
		Use:               "dm HANDLE BODY",
		Short:             "Send a direct message",
		Long:              "Send a direct message. HANDLE:HAND aims it at one session.\nA BODY of - is read from standard input.",
		Example:           `  aboard dm ada "Drop the old table?" --blocked --option yes --option no`,
		Args:              takes("HANDLE", "BODY..."),
		ValidArgsFunction: completing(actorNames),
	}
	d.addFlags(cmd)
	return calling(cmd, func(ctx context.Context, c *client.Client, args []string) (*wire.Posted, error) {
		post, err := d.post(cmd, args[1:])
		if err != nil {
			return nil, err
		}
		return c.DMOnce(ctx, wire.DM{To: args[0], Post: post}, cmp.Or(d.key, rand.Text()))
	}, plain.Posted)
}

// orderCommand posts /pause or /resume.
func orderCommand(order, short string) *cobra.Command {
	return calling(&cobra.Command{Use: order, Short: short},
		func(ctx context.Context, c *client.Client, _ []string) (*wire.Posted, error) {
			return c.Post(ctx, "all-hands", wire.Post{Body: "/" + order})
		}, plain.Posted)
}

func deleteCommand() *cobra.Command {
	return calling(&cobra.Command{Use: "delete MESSAGE", Short: "Delete a message, by its number or id", Args: takes("MESSAGE")},
		func(ctx context.Context, c *client.Client, args []string) (*wire.OneMessage, error) {
			return c.Delete(ctx, args[0])
		}, func(a *wire.OneMessage) string { return plain.Message(a.Message) })
}
