package client

import (
	"context"
	"slices"
	"strings"

	"aboard/internal/markup"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

// TagReply prefixes a person's reply in a channel with a tag for the author of the cited message, as the window's Reply
// button does. It does not change an agent's post, or one that already tags the author.
func (c *Client) TagReply(ctx context.Context, post wire.Post) (wire.Post, error) {
	isPerson := strings.HasPrefix(c.Credential, string(secret.Session))
	if post.ReplyTo == "" || !isPerson || strings.TrimSpace(post.Body) == "" {
		return post, nil
	}
	quiet := *c
	quiet.SinceOff = true
	quiet.OnResponse = nil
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
