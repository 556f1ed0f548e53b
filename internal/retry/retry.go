// Package retry makes a call that creates something safe to repeat under its Idempotency-Key.
package retry

import (
	"encoding/json"
	"strings"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/secret"
	"aboard/internal/store"
)

// Attempt is one try of a call that creates something and shows its secret once.
// A retry creates nothing more, and replaces any secret that cannot be shown again.
type Attempt struct {
	// Made is the id of what an earlier try created, or "".
	Made string

	op          *board.Op
	key, digest string
}

// Begin looks up the earlier try of a request that has this Idempotency-Key, which may be "".
func Begin(op *board.Op, key string, request any) (*Attempt, error) {
	if err := input.IdempotencyKey(key); err != nil || key == "" {
		return &Attempt{}, err
	}
	text, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	a := &Attempt{op: op, key: "\x00" + key, digest: secret.Hash(string(text)) + " "} // No post's key has a NUL.
	if earlier := op.EarlierRequest(op.Caller.ActorID, a.key); earlier != nil {
		made, same := strings.CutPrefix(earlier.Digest, a.digest)
		if !same {
			return nil, fault.New(fault.Conflict,
				"That Idempotency-Key was used for another request. Use a new key for each.")
		}
		a.Made = made
	}
	return a, nil
}

// Record saves the id of what this try created.
func (a *Attempt) Record(made string) {
	if a.key != "" {
		a.op.SaveRequest(a.op.Caller.ActorID, a.key, store.Request{Digest: a.digest + made})
	}
}
