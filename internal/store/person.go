package store

import (
	"github.com/google/uuid"

	"aboard/internal/db"
)

// PersonWithEmail returns the id of the person with this address, or "".
func (g *GlobalTx) PersonWithEmail(email string) string {
	return db.Value[string](g.DB, `SELECT id FROM people WHERE email = $1 AND email <> ''`, email)
}

// EnsurePerson returns the id of the person with this address, adding one if need be.
// The first owner may have no address.
func (g *GlobalTx) EnsurePerson(email string) string {
	id := uuid.NewString()
	// Two boards can invite one address at once, under different locks.
	g.DB.Exec(`INSERT INTO people (id, email, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, email, g.Now)
	if email == "" {
		return id
	}
	return g.PersonWithEmail(email)
}

// EmailOf returns a person's address, or "".
func (g *GlobalTx) EmailOf(person string) string {
	return db.Value[string](g.DB, `SELECT email FROM people WHERE id = $1`, person)
}

// SaveEmail gives a person a new address, and ends the links that went to the old one.
func (g *GlobalTx) SaveEmail(person, email string) {
	g.DB.Exec(`UPDATE people SET email = $2 WHERE id = $1`, person, email)
	g.RevokeCodes(person)
}
