package board

import (
	"context"

	"aboard/internal/board/auth"
	"aboard/internal/db"
	"aboard/internal/wire"
)

// MintKey makes the board's boarding key, and ends the one before.
func (core *Core) MintKey(ctx context.Context, c Caller, n wire.NewKey) (*wire.Minted, error) {
	return act(ctx, core, c, admins, func(o *op, minted *wire.Minted) error {
		old := auth.BoardingKey(o.tx, o.board.ID)
		allowRejoin := old == nil || old.Scopes.Has(auth.Rejoin)
		if n.AllowRejoin != nil {
			allowRejoin = *n.AllowRejoin
		}
		minted.Key = o.mintKey(o.me.ID, allowRejoin)
		o.audit("key.minted", "")
		return nil
	})
}

func (s *scene) mintKey(by string, allowRejoin bool) string {
	s.dropKey()
	key := &auth.Credential{Kind: auth.Key, Board: s.board.ID, Actor: by, CreatedAt: s.now}
	if allowRejoin {
		key.Scopes = auth.Rejoin
	}
	return auth.Issue(s.tx, key)
}

func (s *scene) dropKey() bool {
	key := auth.BoardingKey(s.tx, s.board.ID)
	if key != nil {
		auth.Revoke(s.tx, key.ID)
	}
	return key != nil
}

// Key says whether the board has a boarding key.
func (core *Core) Key(ctx context.Context, c Caller) (*wire.KeyState, error) {
	return look(ctx, core, c, admins, func(o *op, state *wire.KeyState) error {
		if key := auth.BoardingKey(o.tx, o.board.ID); key != nil {
			state.Active, state.AllowRejoin = true, key.Scopes.Has(auth.Rejoin)
			state.By, state.CreatedAt = o.actor(key.Actor).Handle, db.TimeOrNil(key.CreatedAt)
		}
		return nil
	})
}

// RevokeKey ends the boarding key. The agents that joined with it stay.
func (core *Core) RevokeKey(ctx context.Context, c Caller) (*wire.Done, error) {
	return act(ctx, core, c, admins, func(o *op, _ *wire.Done) error {
		if o.dropKey() {
			o.audit("key.revoked", "")
		}
		return nil
	})
}
