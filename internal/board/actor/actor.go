// Package actor keeps a board's people and agents.
package actor

import (
	"slices"
	"strings"

	"aboard/internal/board/ledger"
	"aboard/internal/db"
	"aboard/internal/fault"
	"aboard/internal/handle"
)

// The roles of people.
const (
	Owner  = "owner"
	Admin  = "admin"
	Member = "member"
)

// Actor is a person or an agent on one board. One that was looked up is
// shared: change a copy, and Save that.
type Actor struct {
	ID        string
	Board     string
	Handle    string
	Person    string // "" for an agent
	Role      string
	Project   string
	Lead      bool
	Scopes    string // those of an agent's newest token
	Sponsor   string // who invited the person, or the agent's human
	ByKey     bool   // the agent joined with the boarding key
	Origin    string // identifies the agent's repository, or is ""
	Pending   bool   // invited, and not yet signed in
	Letter    Letter // the latest invitation of one who is pending
	CreatedAt int64
	RetiredAt int64
}

// Letter is how an invitation has fared.
type Letter struct {
	State, Problem string
	At             int64 // when it was made
}

const columns = `id, board, handle, person, role, project, lead, scopes, sponsor, pending, created_at, retired_at,
	by_key, origin, letter_state, letter_problem, letter_at`

// Fields lists the columns' destinations.
func (a *Actor) Fields() []any {
	return []any{
		&a.ID, &a.Board, &a.Handle, &a.Person, &a.Role, &a.Project, &a.Lead, &a.Scopes, &a.Sponsor, &a.Pending,
		&a.CreatedAt, &a.RetiredAt, &a.ByKey, &a.Origin, &a.Letter.State, &a.Letter.Problem, &a.Letter.At,
	}
}

// Human reports whether the actor is a person.
func (a *Actor) Human() bool { return a.Person != "" }

// Admin reports whether the actor is a person who may run the board.
func (a *Actor) Admin() bool { return a.Role == Owner || a.Role == Admin }

// Active reports whether the actor has not been retired or removed.
func (a *Actor) Active() bool { return a.RetiredAt == 0 }

// Save writes a new or changed actor.
func Save(b *ledger.Board, a *Actor) {
	b.Tx.Exec(`INSERT INTO actors (`+columns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
		ON CONFLICT (id) DO UPDATE SET role = $5, project = $6, lead = $7, scopes = $8, sponsor = $9, pending = $10,
			retired_at = $12, origin = $14, letter_state = $15, letter_problem = $16, letter_at = $17`,
		a.ID, b.ID, a.Handle, a.Person, a.Role, a.Project, a.Lead, a.Scopes, a.Sponsor, a.Pending, a.CreatedAt, a.RetiredAt,
		a.ByKey, a.Origin, a.Letter.State, a.Letter.Problem, a.Letter.At)
	b.Restamp()
}

// Get returns the board's actor with this id, or nil.
func Get(b *ledger.Board, id string) *Actor {
	return ledger.Cached(b, "actor", id, func() *Actor {
		if a := db.One[Actor](b.Tx, `SELECT `+columns+` FROM actors WHERE id = $1`, id); a != nil && a.Board == b.ID {
			return a
		}
		return nil
	})
}

// Named returns the active actor with this handle, or nil.
func Named(b *ledger.Board, name string) *Actor {
	if a := lastNamed(b, name); a != nil && a.Active() {
		return a
	}
	return nil
}

// lastNamed returns the active actor with this handle, or else the one that had it last.
func lastNamed(b *ledger.Board, name string) *Actor {
	if !handle.Valid(name) {
		return nil
	}
	return ledger.Cached(b, "handle", name, func() *Actor {
		return db.One[Actor](b.Tx, `SELECT `+columns+` FROM actors WHERE board = $1 AND handle = $2
			ORDER BY retired_at = 0 DESC, retired_at DESC, created_at DESC LIMIT 1`, b.ID, name)
	})
}

// Find returns the actor that a caller named by handle or id, retired or not.
func Find(b *ledger.Board, ref string) (*Actor, error) {
	name := handle.FoldActor(ref)
	if handle.IsID(name) {
		if a := Get(b, name); a != nil {
			return a, nil
		}
		return nil, fault.New(fault.NotFound, "No actor has that id. The directory lists who is here.")
	}
	if a := lastNamed(b, name); a != nil {
		return a, nil
	}
	if _, err := handle.Actor(name); err != nil && !handle.Valid(name) {
		return nil, err
	}
	near := Near(b, name)
	if len(near) == 0 {
		return nil, fault.New(fault.NotFound, "Nobody here is called @%s. The directory lists who is.", name)
	}
	return nil, fault.New(fault.NotFound, "Nobody here is called @%s. Did you mean @%s?", name, strings.Join(near, " or @")).Near(near)
}

// MaxNear bounds the names that are offered for one that is wrong.
const MaxNear = 5

// Near returns a few active handles that may have been meant by name, or that have it as a part.
func Near(b *ledger.Board, name string) []string {
	whole := func(name string) string { return strings.ReplaceAll(name, "-", "") }
	var near []string
	for _, a := range All(b) {
		// A wrong guess costs nothing here, so a slip in a short word counts too.
		slip := handle.Near(name, a.Handle) || handle.Near(whole(name), whole(a.Handle))
		if len(near) < MaxNear && (slip || strings.Contains("-"+a.Handle+"-", "-"+name+"-")) {
			near = append(near, a.Handle)
		}
	}
	return near
}

// Taken refuses a handle that an active actor has, and offers a free one.
func Taken(b *ledger.Board, name, advice string) error {
	free := Free(b, name)
	return fault.New(fault.HandleTaken, "@%s is taken. Use @%s%s.", name, free, advice).Suggest(free)
}

// Free returns name if no active actor has it, or else a free one like it.
func Free(b *ledger.Board, name string) string {
	taken := func(other string) bool { return handle.Reserved(other) || Named(b, other) != nil }
	if !taken(name) {
		return name
	}
	return handle.Free(name, taken)
}

// All returns the active actors by handle.
func All(b *ledger.Board) []*Actor {
	return ledger.Cached(b, "actors", "", func() []*Actor {
		return db.All[Actor](b.Tx, `SELECT `+columns+` FROM actors WHERE board = $1 AND retired_at = 0 ORDER BY handle`, b.ID)
	})
}

// BoardOwner returns the person who owns the board.
func BoardOwner(b *ledger.Board) *Actor {
	all := All(b)
	return all[slices.IndexFunc(all, func(a *Actor) bool { return a.Role == Owner })]
}

// Leads returns the active agents that are leads.
func Leads(b *ledger.Board) []*Actor {
	return ledger.Cached(b, "leads", "", func() []*Actor {
		return slices.DeleteFunc(slices.Clone(All(b)), func(a *Actor) bool { return !a.Lead })
	})
}

// Of returns a person's active actors on every board: the one they own first, then the oldest.
func Of(tx *db.Tx, person string) []*Actor {
	return db.All[Actor](tx, `SELECT `+columns+` FROM actors WHERE person = $1 AND person <> '' AND retired_at = 0
		ORDER BY role = 'owner' DESC, created_at, id`, person)
}

// Ever returns every actor that the board has had, oldest first.
func Ever(b *ledger.Board) []*Actor {
	return db.All[Actor](b.Tx, `SELECT `+columns+` FROM actors WHERE board = $1 ORDER BY created_at, id`, b.ID)
}
