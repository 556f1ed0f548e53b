package store

import (
	"slices"

	"aboard/internal/db"
	"aboard/internal/holdkey"
)

// Holder is a hand that holds keys. It is shared between transactions, so it must not be changed.
type Holder struct {
	*Hand
	// Keys is its Holds, parsed.
	Keys []holdkey.Key
}

func newHolder(h *Hand) Holder {
	keys := make([]holdkey.Key, len(h.Holds))
	for i, key := range h.Holds {
		keys[i] = holdkey.Parse(key)
	}
	return Holder{h, keys}
}

// ListHolders returns the hands whose holds have not expired, the latest first.
func (tx *Tx) ListHolders() []Holder {
	all := tx.store.holders.get(tx, "", func() (all []Holder) {
		for _, h := range db.All[Hand](tx.DB, selectHands+`WHERE h.board = $1 AND h.expires_at > 0 AND h.holds <> ''
			ORDER BY h.step_seq DESC`, tx.BoardID) {
			all = append(all, newHolder(h))
		}
		return all
	})
	return slices.DeleteFunc(slices.Clone(all), func(h Holder) bool { return !h.Working(tx.Now) })
}

// replaceHolder follows a write to a hand that had keys or has them now. h is nil if it was deleted.
func (tx *Tx) replaceHolder(id string, h *Hand) {
	all, cached := tx.store.holders.peek(tx, "")
	if !cached {
		tx.store.holders.drop(tx, "") // Other nodes may have it.
		return
	}
	all = slices.DeleteFunc(slices.Clone(all), func(old Holder) bool { return old.ID == id })
	if h != nil && len(h.Holds) > 0 {
		at := 0
		for at < len(all) && all[at].StepSeq > h.StepSeq {
			at++
		}
		all = slices.Insert(all, at, newHolder(h.clone()))
	}
	tx.store.holders.set(tx, "", all)
}
