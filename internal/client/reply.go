package client

import (
	"context"
	"slices"
	"strings"

	"aboard/internal/markup"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

// TagReply makes a person's reply in a channel reach the author of what it cites, as Reply in the window does.
// It leaves an agent's post as it is, and so too one that tags the author already.
func (c *Client) TagReply(ctx context.Context, post wire.Post) (wire.Post, error) {
	if post.ReplyTo == "" || !strings.HasPrefix(c.Credential, string(secret.Session)) || strings.TrimSpace(post.Body) == "" {
		return post, nil
	}
	quiet := *c
	quiet.SinceOff, quiet.Echo = true, nil
	cited, err := quiet.Message(ctx, string(post.ReplyTo))
	if err != nil {
		return post, err
	}
	m := cited.Message
	tagged := slices.ContainsFunc(markup.Tags(post.Body), func(tag markup.Tag) bool { return tag.Handle == m.From })
	if tagged || strings.HasPrefix(m.Channel, "@") {
		return post, nil
	}
	me, err := quiet.Whoami(ctx, false)
	if err != nil || me.Actor.ID == m.FromID {
		return post, err
	}
	crew, err := quiet.Actors(ctx)
	if err != nil {
		return post, err
	}
	if tag := m.ReplyTag(crew.Actors); tag != "" {
		post.Body = markup.Prefix(tag, post.Body)
	}
	return post, nil
}
