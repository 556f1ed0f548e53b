package board

import (
	"encoding/json"
	"strings"

	"aboard/internal/board/message"
	"aboard/internal/fault"
	"aboard/internal/secret"
)

const maxIdempotencyKey = 255

func checkIdempotencyKey(key string) error {
	if len(key) > maxIdempotencyKey {
		return fault.New(fault.Invalid, "Idempotency-Key has %d bytes, and the limit is %d.", len(key), maxIdempotencyKey)
	}
	return nil
}

// try is one try of a call that makes something and shows its secret once. A try that
// repeats an earlier one makes nothing more, and replaces any secret that cannot be shown again.
type try struct {
	o           *op
	key, digest string
	made        string // the id of what an earlier try made, or ""
}

// attempt looks up the earlier try of a request that has this Idempotency-Key, which may be "".
func (o *op) attempt(key string, request any) (*try, error) {
	if err := checkIdempotencyKey(key); err != nil || key == "" {
		return &try{}, err
	}
	text, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	t := &try{o: o, key: "\x00" + key, digest: secret.Hash(string(text)) + " "} // No post's key has a NUL.
	if sent := message.SentWith(o.tx, o.me.ID, t.key, o.now); sent != nil {
		var same bool
		if t.made, same = strings.CutPrefix(sent.Digest, t.digest); !same {
			return nil, fault.New(fault.Conflict, "That Idempotency-Key was used for another request. Use a new key for each.")
		}
	}
	return t, nil
}

func (t *try) record(made string) {
	if t.key != "" {
		message.Sent{Digest: t.digest + made}.Record(t.o.tx, t.o.me.ID, t.key, t.o.now)
	}
}
