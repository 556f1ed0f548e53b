package client

import (
	"context"
	"net/http"
	"net/url"

	"aboard/internal/wire"
)

// BoardAgent boards an agent by hand.
func (c *Client) BoardAgent(ctx context.Context, agent wire.NewAgent) (*wire.Boarded, error) {
	return Do[wire.Boarded](ctx, c, Request{Method: http.MethodPost, Path: Path("agents"), Body: agent})
}

// SetLead makes an agent a lead, or ends that.
func (c *Client) SetLead(ctx context.Context, actor string, lead bool) (*wire.OneActor, error) {
	return Do[wire.OneActor](ctx, c, Request{
		Method: http.MethodPatch, Path: Path("agents", actor), Body: wire.Lead{Lead: lead},
	})
}

// Retire retires an agent.
func (c *Client) Retire(ctx context.Context, actor string, dryRun bool) (*wire.OneActor, error) {
	return Do[wire.OneActor](ctx, c, Request{
		Method: http.MethodDelete, Path: Path("agents", actor), Query: dryRunQuery(dryRun),
	})
}

func dryRunQuery(dryRun bool) url.Values {
	if !dryRun {
		return nil
	}
	return url.Values{"dryRun": {"true"}}
}

// IssueToken gives an agent another token.
func (c *Client) IssueToken(ctx context.Context, actor string, token wire.NewToken) (*wire.Issued, error) {
	return Do[wire.Issued](ctx, c, Request{Method: http.MethodPost, Path: Path("agents", actor, "tokens"), Body: token})
}

// Tokens lists an agent's working tokens.
func (c *Client) Tokens(ctx context.Context, actor string) (*wire.Tokens, error) {
	return Do[wire.Tokens](ctx, c, Request{Method: http.MethodGet, Path: Path("agents", actor, "tokens")})
}

// RevokeToken ends a token.
func (c *Client) RevokeToken(ctx context.Context, id string) (*wire.Done, error) {
	return Do[wire.Done](ctx, c, Request{Method: http.MethodDelete, Path: Path("tokens", id)})
}

// MintKey makes a boarding key and ends the old one.
func (c *Client) MintKey(ctx context.Context, key wire.NewKey) (*wire.Minted, error) {
	return Do[wire.Minted](ctx, c, Request{Method: http.MethodPost, Path: Path("boarding-key"), Body: key})
}

// Key says whether the board has a boarding key.
func (c *Client) Key(ctx context.Context) (*wire.KeyState, error) {
	return Do[wire.KeyState](ctx, c, Request{Method: http.MethodGet, Path: Path("boarding-key")})
}

// RevokeKey ends the boarding key.
func (c *Client) RevokeKey(ctx context.Context) (*wire.Done, error) {
	return Do[wire.Done](ctx, c, Request{Method: http.MethodDelete, Path: Path("boarding-key")})
}

// Archive archives a channel.
func (c *Client) Archive(ctx context.Context, channel string, dryRun bool) (*wire.OneChannel, error) {
	return Do[wire.OneChannel](ctx, c, Request{
		Method: http.MethodPost, Path: Path("channels", channel, "archive"), Body: wire.DryRun{DryRun: dryRun},
	})
}

// Restore brings an archived channel back.
func (c *Client) Restore(ctx context.Context, channel string, restore wire.Restore) (*wire.OneChannel, error) {
	return Do[wire.OneChannel](ctx, c, Request{
		Method: http.MethodPost, Path: Path("channels", channel, "restore"), Body: restore,
	})
}

// Invite asks a person onto the board.
func (c *Client) Invite(ctx context.Context, invite wire.Invite) (*wire.OneActor, error) {
	return Do[wire.OneActor](ctx, c, Request{Method: http.MethodPost, Path: Path("invites"), Body: invite})
}

// People lists the board's people, with their invitations.
func (c *Client) People(ctx context.Context) (*wire.People, error) {
	return Do[wire.People](ctx, c, Request{Method: http.MethodGet, Path: Path("people")})
}

// Resend sends an invitation again.
func (c *Client) Resend(ctx context.Context, actor string) (*wire.OneActor, error) {
	return Do[wire.OneActor](ctx, c, Request{Method: http.MethodPost, Path: Path("invites", actor, "resend")})
}

// SetRole makes a person an admin or a member.
func (c *Client) SetRole(ctx context.Context, actor string, change wire.RoleChange) (*wire.OneActor, error) {
	return Do[wire.OneActor](ctx, c, Request{Method: http.MethodPatch, Path: Path("people", actor), Body: change})
}

// RemovePerson takes a person off the board.
func (c *Client) RemovePerson(ctx context.Context, actor string, dryRun bool) (*wire.OneActor, error) {
	return Do[wire.OneActor](ctx, c, Request{
		Method: http.MethodDelete, Path: Path("people", actor), Query: dryRunQuery(dryRun),
	})
}

// CloseOtherHand closes any actor's hand.
func (c *Client) CloseOtherHand(ctx context.Context, actor, name string) (*wire.Done, error) {
	return Do[wire.Done](ctx, c, Request{Method: http.MethodDelete, Path: Path("actors", actor, "hands", name)})
}

// Audit returns a page of the audit log. Zero leaves before or limit to the server.
func (c *Client) Audit(ctx context.Context, before int64, limit int) (*wire.Audit, error) {
	query := IntQuery(map[string]int64{"before": before, "limit": int64(limit)})
	return Do[wire.Audit](ctx, c, Request{Method: http.MethodGet, Path: Path("audit"), Query: query})
}
