package store

import (
	"aboard/internal/db"
	"aboard/internal/handle"
)

// The roles of people.
const (
	RoleOwner  = "owner"
	RoleAdmin  = "admin"
	RoleMember = "member"
)

// Actor is a person or an agent on one board.
type Actor struct {
	ID         string
	Board      string
	Handle     string
	Person     string // "" for an agent
	Role       string
	Project    string
	Lead       bool
	Scopes     Scopes // those of an agent's newest token
	Sponsor    string // who invited the person, or the agent's human
	ByKey      bool   // the agent joined with the boarding key
	Origin     string // identifies the agent's repository, or is ""
	Pending    bool   // invited, and not yet signed in
	Invitation Invitation
	CreatedAt  int64
	RetiredAt  int64
}

// Invitation is the state of the latest email to a pending person.
type Invitation struct {
	State, Problem string
	At             int64 // when it was made
}

const actorColumns = `id, board, handle, person, role, project, lead, scopes, sponsor, pending, created_at, retired_at,
	by_key, origin, letter_state, letter_problem, letter_at`

const selectActors = `SELECT ` + actorColumns + ` FROM actors `

// Fields lists the columns' destinations.
func (a *Actor) Fields() []any {
	return []any{
		&a.ID, &a.Board, &a.Handle, &a.Person, &a.Role, &a.Project, &a.Lead, (*string)(&a.Scopes), &a.Sponsor,
		&a.Pending, &a.CreatedAt, &a.RetiredAt, &a.ByKey, &a.Origin,
		&a.Invitation.State, &a.Invitation.Problem, &a.Invitation.At,
	}
}

// Human reports whether the actor is a person.
func (a *Actor) Human() bool { return a.Person != "" }

// Admin reports whether the actor is a person who may run the board.
func (a *Actor) Admin() bool { return a.Role == RoleOwner || a.Role == RoleAdmin }

// Active reports whether the actor has not been retired or removed.
func (a *Actor) Active() bool { return a.RetiredAt == 0 }

// The keys of Store.actorLists.
const (
	everyActor = "all"
	leadActors = "leads"
)

// SaveActor writes a new or changed actor.
func (tx *Tx) SaveActor(a *Actor) {
	tx.DB.Exec(`INSERT INTO actors (`+actorColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
		ON CONFLICT (id) DO UPDATE SET role = $5, project = $6, lead = $7, scopes = $8, sponsor = $9, pending = $10,
			retired_at = $12, by_key = $13, origin = $14, letter_state = $15, letter_problem = $16, letter_at = $17`,
		a.ID, tx.BoardID, a.Handle, a.Person, a.Role, a.Project, a.Lead, string(a.Scopes), a.Sponsor, a.Pending,
		a.CreatedAt, a.RetiredAt, a.ByKey, a.Origin, a.Invitation.State, a.Invitation.Problem, a.Invitation.At)
	tx.DB.Exec(`INSERT INTO inboxes (actor, group_seq, unhandled, unhandled_dm) VALUES ($1, $2, 0, 0)
		ON CONFLICT DO NOTHING`, a.ID, tx.row.groupSeq)
	tx.store.actors.drop(tx, a.ID)
	tx.store.actorIDs.drop(tx, a.Handle)
	tx.store.actorLists.drop(tx, everyActor)
	tx.store.actorLists.drop(tx, leadActors)
}

// Actor returns the board's actor with this id, retired or not.
func (tx *Tx) Actor(id string) *Actor {
	return copyOf(tx.store.actors.get(tx, id, func() *Actor {
		if a := db.One[Actor](tx.DB, selectActors+`WHERE id = $1`, id); a != nil && a.Board == tx.BoardID {
			return a
		}
		return nil
	}))
}

// ActorNamed returns the active actor with this handle.
func (tx *Tx) ActorNamed(name string) *Actor {
	if a := tx.LastActorNamed(name); a != nil && a.Active() {
		return a
	}
	return nil
}

// LastActorNamed returns the active actor with this handle, or else the one that had it last.
func (tx *Tx) LastActorNamed(name string) *Actor {
	if !handle.Valid(name) {
		return nil
	}
	return tx.Actor(tx.store.actorIDs.get(tx, name, func() string {
		a := db.One[Actor](tx.DB, selectActors+`WHERE board = $1 AND handle = $2
			ORDER BY retired_at = 0 DESC, retired_at DESC, created_at DESC LIMIT 1`, tx.BoardID, name)
		if a == nil {
			return ""
		}
		tx.store.actors.prime(tx, a.ID, a)
		return a.ID
	}))
}

// ListActorsEver returns the actors that match, retired or not, by handle. A nil match takes them all.
func (tx *Tx) ListActorsEver(match func(Actor) bool) []*Actor {
	all := tx.store.actorLists.get(tx, everyActor, func() []Actor {
		list := listOf[Actor](tx, selectActors+`WHERE board = $1 ORDER BY handle, retired_at`, tx.BoardID)
		for i := range list {
			tx.store.actors.prime(tx, list[i].ID, new(list[i]))
		}
		return list
	})
	return copiesOf(all, match)
}

// ListActors returns the active actors by handle.
func (tx *Tx) ListActors() []*Actor {
	return tx.ListActorsEver(func(a Actor) bool { return a.Active() })
}

// ListLeads returns the active agents that are leads.
func (tx *Tx) ListLeads() []*Actor {
	return copiesOf(tx.store.actorLists.get(tx, leadActors, func() []Actor {
		return listOf[Actor](tx, selectActors+`WHERE board = $1 AND retired_at = 0 AND lead ORDER BY handle`,
			tx.BoardID)
	}), nil)
}

// Owner returns the person who owns the board.
func (tx *Tx) Owner() *Actor {
	return tx.ListActorsEver(func(a Actor) bool { return a.Role == RoleOwner })[0]
}

// ListActorsOf returns a person's active actors on every board: the one they own first, then the oldest.
func (g *GlobalTx) ListActorsOf(person string) []*Actor {
	return db.All[Actor](g.DB, selectActors+`WHERE person = $1 AND person <> '' AND retired_at = 0
		ORDER BY role = 'owner' DESC, created_at, id`, person)
}
