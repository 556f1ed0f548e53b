package account

import (
	"context"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// noRejoin is kept under revokedKeySetting if the key that a board last revoked could not rejoin.
const noRejoin = "no rejoin"

func revokedKeySetting(op *board.Op) string { return "revoked key of " + op.BoardID }

// MintKey makes the board's boarding key, and ends the one before.
func (s *Service) MintKey(ctx context.Context, c board.Caller, n wire.NewKey) (*wire.Minted, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, minted *wire.Minted) error {
		allowRejoin := op.Setting(revokedKeySetting(op)) != noRejoin
		if old := op.BoardingKey(); old != nil {
			allowRejoin = old.Scopes.Has(store.ScopeRejoin)
			op.RevokeCredential(old.ID)
		}
		if n.AllowRejoin != nil {
			allowRejoin = *n.AllowRejoin
		}
		minted.Key = issueKey(op.Tx, c.ActorID, allowRejoin)
		op.Audit("key.minted", "")
		return nil
	})
}

func issueKey(tx *board.Tx, by string, allowRejoin bool) string {
	key := &store.Credential{Kind: store.Key, Board: tx.BoardID, Actor: by}
	if allowRejoin {
		key.Scopes = store.ScopeRejoin
	}
	return tx.IssueCredential(key)
}

// Key says whether the board has a boarding key.
func (s *Service) Key(ctx context.Context, c board.Caller) (*wire.KeyState, error) {
	return board.Read(ctx, s.core, c, board.Admins, func(op *board.Op, state *wire.KeyState) error {
		if key := op.BoardingKey(); key != nil {
			state.Active, state.AllowRejoin = true, key.Scopes.Has(store.ScopeRejoin)
			state.By, state.CreatedAt = op.Actor(key.Actor).Handle, db.TimeOrNil(key.CreatedAt)
		}
		return nil
	})
}

// RevokeKey ends the boarding key. The agents that joined with it stay.
func (s *Service) RevokeKey(ctx context.Context, c board.Caller) (*wire.Done, error) {
	return board.Write(ctx, s.core, c, board.Admins, func(op *board.Op, _ *wire.Done) error {
		revokeKey(op)
		return nil
	})
}

func revokeKey(op *board.Op) {
	if key := op.BoardingKey(); key != nil {
		setting := noRejoin
		if key.Scopes.Has(store.ScopeRejoin) {
			setting = ""
		}
		op.SaveSetting(revokedKeySetting(op), setting)
		op.RevokeCredential(key.ID)
		op.Audit("key.revoked", "")
	}
}
