package webhook

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

const (
	maxName   = 64  // characters
	maxSecret = 256 // bytes
)

// inboundHook is a secret URL at which another system writes to the board.
type inboundHook struct {
	ID, Board, Creator string
	Hash               string // of the credential in its URL
	Name, Channel      string
	Secret             string // the key of its sender's signatures, or its token, if it has one
	CreatedAt          int64
	ReceivedAt         int64
}

const inboundColumns = `id, board, creator, hash, name, channel, secret, created_at, received_at`

const selectInbound = `SELECT ` + inboundColumns + ` FROM inbound_hooks `

// Fields lists the columns' destinations.
func (in *inboundHook) Fields() []any {
	return []any{
		&in.ID, &in.Board, &in.Creator, &in.Hash, &in.Name, &in.Channel, &in.Secret, &in.CreatedAt, &in.ReceivedAt,
	}
}

// newInboundHook returns the hook that a request makes, and the credential for its URL.
func newInboundHook(n wire.NewInboundHook) (in *inboundHook, credential string, err error) {
	credential = secret.New(secret.Hook)
	in = &inboundHook{
		ID: uuid.Must(uuid.NewV7()).String(), Hash: secret.Hash(credential), Name: trim(n.Name), Secret: trim(n.Secret),
	}
	if len(in.Secret) > maxSecret || strings.ContainsRune(in.Secret, 0) {
		return nil, "", fault.New(fault.Invalid, "secret must be text of at most 256 bytes.")
	}
	return in, credential, checkName(in.Name)
}

// save writes a new or changed hook.
func (in *inboundHook) save(tx *db.Tx) {
	tx.Exec(`INSERT INTO inbound_hooks (`+inboundColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (id) DO UPDATE SET hash = $4, received_at = $9`,
		in.ID, in.Board, in.Creator, in.Hash, in.Name, in.Channel, in.Secret, in.CreatedAt, in.ReceivedAt)
}

// delete removes a hook. What it wrote stays.
func (in *inboundHook) delete(tx *db.Tx) {
	tx.Exec(`DELETE FROM inbound_receipts WHERE hook = $1`, in.ID)
	tx.Exec(`DELETE FROM inbound_hooks WHERE id = $1`, in.ID)
}

// inboundByCredential returns the hook whose URL holds this credential, or nil.
func inboundByCredential(tx *db.Tx, credential string) *inboundHook {
	return db.One[inboundHook](tx, selectInbound+`WHERE hash = $1`, secret.Hash(credential))
}

// getInbound returns the board's inbound hook with this id, or nil.
func getInbound(tx *board.Tx, id string) *inboundHook {
	return db.One[inboundHook](tx.DB, selectInbound+`WHERE id = $1 AND board = $2`, id, tx.BoardID)
}

// listInbound returns a board's inbound hooks, oldest first.
func listInbound(tx *board.Tx) []*inboundHook {
	return db.All[inboundHook](tx.DB, selectInbound+`WHERE board = $1 ORDER BY created_at, id`, tx.BoardID)
}

// deliveryID returns the sender's id for a delivery, which is the same on a retry, or "".
func deliveryID(header http.Header, body []byte) string {
	id := firstHeader(header, "Webhook-Id", "X-GitHub-Delivery", wire.HeaderIdempotency, "X-Delivery-Id")
	if event := firstHeader(header, "X-Gitlab-Event-UUID"); id == "" && event != "" {
		// GitLab before 17.4 has only this id, which an event shares with those that it causes.
		return fmt.Sprintf("%s %x", event, sha256.Sum256(body))
	}
	return id
}

// noteFor returns the note that the delivery with this id became, or "".
func (in *inboundHook) noteFor(tx *db.Tx, id string) string {
	return db.Value[string](tx, `SELECT note FROM inbound_receipts WHERE hook = $1 AND key = $2`,
		in.ID, secret.Hash(id))
}

// recordDelivery records that a delivery became a note.
func (in *inboundHook) recordDelivery(tx *db.Tx, id, note string, now int64) {
	in.ReceivedAt = now
	in.save(tx)
	if id != "" {
		tx.Exec(`INSERT INTO inbound_receipts (hook, key, board, note, created_at) VALUES ($1, $2, $3, $4, $5)`,
			in.ID, secret.Hash(id), in.Board, note, now)
	}
}

func firstHeader(header http.Header, names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(header.Get(name)); value != "" {
			return value
		}
	}
	return ""
}
