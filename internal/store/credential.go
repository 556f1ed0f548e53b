package store

import (
	"strings"

	"github.com/google/uuid"

	"aboard/internal/db"
	"aboard/internal/pubsub"
	"aboard/internal/secret"
)

// CredentialKind is what a credential is for.
type CredentialKind string

// The kinds of credential.
const (
	Token   CredentialKind = "token"
	Key     CredentialKind = "key"
	Session CredentialKind = "session"
	Code    CredentialKind = "code"
	Ticket  CredentialKind = "ticket"
)

var prefixes = map[CredentialKind]secret.Kind{
	Token: secret.Token, Key: secret.Key, Session: secret.Session, Code: secret.Code, Ticket: secret.Ticket,
}

// Credential describes a secret. Only the secret's hash is stored, and revoking it deletes the row.
type Credential struct {
	ID        string
	Kind      CredentialKind
	Board     string
	Actor     string // for a boarding key, who minted it
	Person    string
	Scopes    Scopes
	Parent    string // the credential that a ticket stands for
	Detail    string // a ticket's hand, or the address that a code was sent to
	Issuer    string // the person whose removal ends a token; "" if it came from a join
	CreatedAt int64
	ExpiresAt int64
}

const credentialColumns = `id, kind, board, actor, person, scopes, parent, detail, created_at, expires_at, issuer`

const selectCredentials = `SELECT ` + credentialColumns + ` FROM credentials `

// Fields lists the columns' destinations.
func (c *Credential) Fields() []any {
	return []any{
		&c.ID, (*string)(&c.Kind), &c.Board, &c.Actor, &c.Person, (*string)(&c.Scopes), &c.Parent, &c.Detail,
		&c.CreatedAt, &c.ExpiresAt, &c.Issuer,
	}
}

// IssueCredential stores a credential, sets its ID and CreatedAt, and returns its secret.
func (g *GlobalTx) IssueCredential(c *Credential) string {
	text := secret.New(prefixes[c.Kind])
	c.ID = uuid.Must(uuid.NewV7()).String()
	c.CreatedAt = g.Now
	g.DB.Exec(`INSERT INTO credentials (hash, `+credentialColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		secret.Hash(text), c.ID, string(c.Kind), c.Board, c.Actor, c.Person, string(c.Scopes), c.Parent, c.Detail,
		c.CreatedAt, c.ExpiresAt, c.Issuer)
	return text
}

func (c *Credential) expired(now int64) bool { return c.ExpiresAt != 0 && c.ExpiresAt <= now }

func (g *GlobalTx) unexpired(c *Credential) *Credential {
	if c == nil || c.expired(g.Now) {
		return nil
	}
	return c
}

// FindCredential returns the working credential that has this secret.
func (g *GlobalTx) FindCredential(text string) *Credential {
	hash := secret.Hash(strings.TrimSpace(text))
	return g.unexpired(db.One[Credential](g.DB, selectCredentials+`WHERE hash = $1`, hash))
}

// Credential returns the working credential that has this id.
func (g *GlobalTx) Credential(id string) *Credential {
	return g.unexpired(db.One[Credential](g.DB, selectCredentials+`WHERE id = $1`, id))
}

// TokenExists reports whether one of the board's tokens has not been revoked.
func (tx *Tx) TokenExists(id string) bool {
	return tx.store.tokenExists.get(tx, id, func() bool { return tx.Credential(id) != nil })
}

// ListTokens returns an agent's tokens, oldest first.
func (tx *Tx) ListTokens(actor string) []*Credential {
	return db.All[Credential](tx.DB,
		selectCredentials+`WHERE board = $1 AND kind = 'token' AND actor = $2 ORDER BY id`, tx.BoardID, actor)
}

// ListTokensIssuedBy returns the tokens that end when a person is removed.
func (tx *Tx) ListTokensIssuedBy(issuer string) []*Credential {
	return db.All[Credential](tx.DB,
		selectCredentials+`WHERE board = $1 AND kind = 'token' AND issuer = $2 ORDER BY id`, tx.BoardID, issuer)
}

// BoardingKey returns the board's key.
func (tx *Tx) BoardingKey() *Credential {
	return db.One[Credential](tx.DB, selectCredentials+`WHERE board = $1 AND kind = 'key'`, tx.BoardID)
}

// SpendCredential deletes a code or a ticket. Of several transactions that race for it, one gets true.
func (g *GlobalTx) SpendCredential(id string) bool {
	return db.Returning[string](g.DB,
		`DELETE FROM credentials WHERE id = $1 AND kind IN ('code', 'ticket') RETURNING id`, id) != nil
}

// RevokeCredential ends one of the board's tokens or its key. A token's tickets end with it,
// since each is checked against its parent.
func (tx *Tx) RevokeCredential(id string) {
	tx.DB.Exec(`DELETE FROM credentials WHERE id = $1 AND board = $2`, id, tx.BoardID)
	tx.store.tokenExists.drop(tx, id)
	tx.publishRevoked(id)
}

// RevokeCredentials ends an actor's credentials of these kinds.
func (tx *Tx) RevokeCredentials(actor string, kinds ...CredentialKind) {
	for _, kind := range kinds {
		for _, id := range db.Returning[string](tx.DB,
			`DELETE FROM credentials WHERE board = $1 AND kind = $2 AND actor = $3 RETURNING id`,
			tx.BoardID, string(kind), actor) {
			tx.store.tokenExists.drop(tx, id)
		}
	}
	tx.publishRevoked(actor)
}

// RevokeSession ends one sign-in session.
func (g *GlobalTx) RevokeSession(id string) {
	g.DB.Exec(`DELETE FROM credentials WHERE id = $1 AND kind = 'session'`, id)
	g.publishRevoked(id)
}

// RevokeOtherSessions ends a person's sessions but one.
func (g *GlobalTx) RevokeOtherSessions(person, keep string) {
	for _, id := range db.Returning[string](g.DB, `DELETE FROM credentials
		WHERE expires_at > 0 AND kind = 'session' AND person = $1 AND id <> $2 RETURNING id`, person, keep) {
		g.publishRevoked(id)
	}
}

// RevokeCodes ends the sign-in links that a person has not used.
func (g *GlobalTx) RevokeCodes(person string) {
	g.DB.Exec(`DELETE FROM credentials WHERE expires_at > 0 AND kind = 'code' AND person = $1`, person)
}

// RevokeAddressChanges ends the links that would give a person a new address.
func (g *GlobalTx) RevokeAddressChanges(person string) {
	g.DB.Exec(`DELETE FROM credentials WHERE expires_at > 0 AND kind = 'code' AND person = $1 AND scopes = $2`,
		person, ScopeNewAddress)
}

// DeleteExpiredCredentials reclaims the space of credentials that no longer work.
func (g *GlobalTx) DeleteExpiredCredentials() {
	g.DB.DeleteSome("credentials", "hash", `expires_at > 0 AND expires_at <= $1`, g.Now)
}

func (g *GlobalTx) publishRevoked(subject string) {
	pubsub.Publish(g.DB, pubsub.Signal{Kind: pubsub.Revoked, Subject: subject})
}
