package boardtest

import (
	"context"
	"net/http"

	"aboard/internal/server"
	"aboard/internal/wire"
)

// Bearer returns a caller that presents any credential, or none if it is "".
func (b *Board) Bearer(credential string) *Caller {
	return &Caller{Token: credential, board: b, header: http.Header{}}
}

func (b *Board) caller(a wire.Actor, credential string) *Caller {
	c := b.Bearer(credential)
	c.Handle, c.ID = a.Handle, a.ID
	return c
}

// Link makes a sign-in link as the operator's command does.
func (b *Board) Link(email, handle string) string {
	b.t.Helper()
	config := b.node.config
	config.Email, config.Handle = email, handle
	link, err := server.Link(context.Background(), config)
	if err != nil {
		b.t.Fatalf("make a link for %s: %v", email, err)
	}
	return link
}

// Redeem trades a sign-in code for a signed-in person.
func (b *Board) Redeem(code string) *Caller {
	b.t.Helper()
	in := As[wire.SignedIn](b.Bearer("").Do("POST /v1/auth/verify", wire.Verify{Code: code, Bearer: true}))
	return b.caller(in.Actor, in.Session)
}

// SignIn opens a new session for an address. The handle is for a stranger, and may be "".
func (b *Board) SignIn(email, handle string) *Caller {
	b.t.Helper()
	return b.Redeem(Code(b.Link(email, handle)))
}

// Invite brings handle@example.test aboard as an "admin" or a "member", signed in.
func (b *Board) Invite(handle, role string) *Caller {
	b.t.Helper()
	email := handle + "@example.test"
	invited := As[wire.OneActor](b.Owner.Do("POST /v1/invites", wire.Invite{Email: email, Handle: handle, Role: role}))
	return b.caller(invited.Actor, b.SignIn(email, "").Token).With(wire.HeaderBoard, b.ID)
}

// Enter joins with the boarding key, and returns the answer too.
func (b *Board) Enter(join wire.Join) (*Caller, wire.Joined) {
	b.t.Helper()
	joined := As[wire.Joined](b.Bearer(b.Key).Do("POST /v1/join", join).Is(http.StatusCreated))
	return b.caller(joined.Actor, joined.Token), joined
}

// Join returns a new agent that has made no call: its welcome and its map are still to come.
func (b *Board) Join(handle string) *Caller {
	b.t.Helper()
	c, _ := b.Enter(wire.Join{Handle: handle})
	return c
}

// Agent returns a new agent whose default hand has had its map and handled its welcome.
func (b *Board) Agent(handle string) *Caller {
	b.t.Helper()
	c := b.Join(handle)
	c.Ack()
	return c
}

// Scoped returns the same agent and hand, holding a new token with just these scopes.
func (c *Caller) Scoped(scopes ...string) *Caller {
	c.board.t.Helper()
	scoped := *c
	answer := c.board.Owner.Do("POST /v1/agents/"+c.ID+"/tokens", wire.NewToken{Scopes: scopes})
	scoped.Token = As[wire.Issued](answer).Token
	return &scoped
}
