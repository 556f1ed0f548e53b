// Package auth keeps people and the credentials that callers show. Only a
// credential's hash is stored, and revoking it deletes its row.
package auth

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/db"
	"aboard/internal/secret"
)

// Kind is what a credential is for.
type Kind string

// The kinds of credential.
const (
	Token   Kind = "token"
	Key     Kind = "key"
	Session Kind = "session"
	Code    Kind = "code"
	Ticket  Kind = "ticket"
)

var prefixes = map[Kind]secret.Kind{Token: secret.Token, Key: secret.Key, Session: secret.Session, Code: secret.Code, Ticket: secret.Ticket}

// Credential is what is known of a secret.
type Credential struct {
	ID        string
	Kind      Kind
	Board     string
	Actor     string // for a boarding key, who minted it
	Person    string
	Scopes    Scopes
	Parent    string // the credential that a ticket stands for
	Detail    string // a ticket's hand, or the address that a code was sent to
	Issuer    string // the person that a token ends with; "" if it came from a join
	CreatedAt int64
	ExpiresAt int64
}

const columns = `id, kind, board, actor, person, scopes, parent, detail, created_at, expires_at, issuer`

// Fields lists the columns' destinations.
func (c *Credential) Fields() []any {
	return []any{
		&c.ID, (*string)(&c.Kind), &c.Board, &c.Actor, &c.Person, (*string)(&c.Scopes), &c.Parent, &c.Detail,
		&c.CreatedAt, &c.ExpiresAt, &c.Issuer,
	}
}

// Issue stores a credential, gives it an id, and returns its secret.
func Issue(tx *db.Tx, c *Credential) string {
	text := secret.New(prefixes[c.Kind])
	c.ID = uuid.Must(uuid.NewV7()).String()
	tx.Exec(`INSERT INTO credentials (hash, `+columns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		secret.Hash(text), c.ID, string(c.Kind), c.Board, c.Actor, c.Person, string(c.Scopes), c.Parent, c.Detail,
		c.CreatedAt, c.ExpiresAt, c.Issuer)
	return text
}

func hash(text string) string { return secret.Hash(strings.TrimSpace(text)) }

func (c *Credential) unexpired(now int64) *Credential {
	if c == nil || c.ExpiresAt != 0 && c.ExpiresAt <= now {
		return nil
	}
	return c
}

// Find returns the working credential that has this secret, or nil.
func Find(tx *db.Tx, text string, now int64) *Credential {
	return db.One[Credential](tx, `SELECT `+columns+` FROM credentials WHERE hash = $1`, hash(text)).unexpired(now)
}

// Get returns the working credential that has this id, or nil.
func Get(tx *db.Tx, id string, now int64) *Credential {
	return db.One[Credential](tx, `SELECT `+columns+` FROM credentials WHERE id = $1`, id).unexpired(now)
}

// Spend deletes a single-use credential. Of several that race for it, one is told true.
func Spend(tx *db.Tx, id string) bool {
	tx.Change()
	return db.Value[string](tx, `DELETE FROM credentials WHERE id = $1 RETURNING id`, id) != ""
}

// Tokens returns an agent's tokens, oldest first.
func Tokens(tx *db.Tx, board, actor string) []*Credential {
	return db.All[Credential](tx, `SELECT `+columns+` FROM credentials WHERE board = $1 AND kind = 'token' AND actor = $2 ORDER BY id`, board, actor)
}

// BoardingKey returns a board's key, or nil.
func BoardingKey(tx *db.Tx, board string) *Credential {
	return db.One[Credential](tx, `SELECT `+columns+` FROM credentials WHERE board = $1 AND kind = 'key'`, board)
}

// Revoke ends one credential. Its tickets end with it, since each is checked against its parent.
func Revoke(tx *db.Tx, id string) { tx.Exec(`DELETE FROM credentials WHERE id = $1`, id) }

// RevokeAll ends an actor's credentials of these kinds.
func RevokeAll(tx *db.Tx, board, actor string, kinds ...Kind) {
	for _, kind := range kinds {
		tx.Exec(`DELETE FROM credentials WHERE board = $1 AND kind = $2 AND actor = $3`, board, string(kind), actor)
	}
}

// RevokeCodes ends the sign-in links that a person has not used.
func RevokeCodes(tx *db.Tx, person string) {
	tx.Exec(`DELETE FROM credentials WHERE expires_at > 0 AND kind = 'code' AND person = $1`, person)
}

// RevokeAddressChanges ends the links that would give a person a new address.
func RevokeAddressChanges(tx *db.Tx, person string) {
	tx.Exec(`DELETE FROM credentials WHERE expires_at > 0 AND kind = 'code' AND person = $1 AND scopes = $2`,
		person, NewAddress)
}

// IssuedBy returns the tokens that end with a person.
func IssuedBy(tx *db.Tx, board, issuer string) []*Credential {
	return db.All[Credential](tx,
		`SELECT `+columns+` FROM credentials WHERE board = $1 AND kind = 'token' AND issuer = $2 ORDER BY id`, board, issuer)
}

// RevokeSessions ends a person's sessions but one, and returns their ids.
func RevokeSessions(tx *db.Tx, person, except string) []string {
	tx.Change()
	return db.Values[string](tx, `DELETE FROM credentials WHERE expires_at > 0 AND kind = 'session' AND person = $1 AND id <> $2 RETURNING id`, person, except)
}

// Sweep deletes what has expired.
func Sweep(tx *db.Tx, now int64) {
	const expired = ` FROM credentials WHERE expires_at > 0 AND expires_at <= $1`
	if db.Value[int](tx, `SELECT 1`+expired+` LIMIT 1`, now) != 0 {
		tx.Exec(`DELETE`+expired, now)
	}
}

// Scopes is a set of scopes, separated by spaces.
type Scopes string

// What a token can be granted.
const (
	Read = "read"
	Post = "post"
	DM   = "dm"
	// Admin gives nothing: admin actions need a person.
	Admin = "admin"
	// Usual is what a join grants.
	Usual Scopes = Read + " " + Post + " " + DM
)

// What keys and codes can do beyond their kind.
const (
	Rejoin     = "rejoin"
	NewAddress = "address"
)

// Has reports whether scope is in the set.
func (s Scopes) Has(scope string) bool {
	for have := range strings.FieldsSeq(string(s)) {
		if have == scope {
			return true
		}
	}
	return false
}

// List returns the scopes one by one.
func (s Scopes) List() []string { return append([]string{}, strings.Fields(string(s))...) }

// Within returns those of the scopes that limit has too.
func (s Scopes) Within(limit Scopes) Scopes {
	return Scopes(strings.Join(slices.DeleteFunc(s.List(), func(scope string) bool { return !limit.Has(scope) }), " "))
}
