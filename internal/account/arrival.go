package account

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/input"
	"aboard/internal/store"
	"aboard/internal/wire"
)

// arrival is a join that has been checked and has changed nothing yet. Every way aboard makes one.
type arrival struct {
	// agent is not stored yet, unless rejoins is set.
	agent   *store.Actor
	rejoins bool
	// by is the person who lets it in, through key if that is not nil.
	by  *store.Actor
	key *store.Credential
}

// checkJoin checks what needs no board, and returns the join with its names in their plain form.
func checkJoin(j wire.Join) (_ wire.Join, err error) {
	if j.Handle, err = handle.Actor(j.Handle); err != nil {
		return j, err
	}
	if j.Project = strings.TrimSpace(j.Project); j.Project != "" {
		if j.Project, err = handle.Channel(j.Project); err != nil {
			problem := fault.From(err).WithField("project")
			problem.Detail = "project names a channel. " + problem.Detail
			return j, problem
		}
	}
	if j.Host, err = checkShown("host", j.Host); err != nil {
		return j, err
	}
	if j.Adapt != nil && j.Adapt.Client != "" && !handle.Valid(j.Adapt.Client) {
		return j, fault.New(fault.Invalid, "adapt.client must be the start of a handle, such as claude.")
	}
	return j, input.Opaque("origin", j.Origin)
}

// planArrival finds the handle and the project that a join gets, and whether by may let it in.
func (s *Service) planArrival(tx *board.Tx, by *store.Actor, key *store.Credential, j wire.Join) (*arrival, error) {
	j, err := checkJoin(j)
	if err != nil {
		return nil, err
	}
	if j.Project == "" {
		j.Project = s.projectOf(tx, by, j)
	}
	if j, err = settleOrigin(tx, j); err != nil {
		return nil, err
	}
	known := tx.ActorNamed(j.Handle)
	if known != nil && !known.Human() && j.Rejoin {
		if j.Origin != "" || j.Project != known.Project {
			known.Project, known.Origin = j.Project, j.Origin
		}
		return &arrival{agent: known, rejoins: true, by: by, key: key}, checkRejoin(tx, known, by, key)
	}
	if known != nil {
		qualifiers := handle.Qualifiers(by.Handle, j.Host, !known.Human() && known.Sponsor == by.ID)
		free := handle.Qualify(j.Handle, qualifiers, handleTaken(tx))
		if j.Adapt == nil || j.Rejoin {
			advice := ""
			if key != nil && !known.Human() {
				advice = ", or say rejoin if that agent is you and its token is lost"
			}
			return nil, errTaken(j.Handle, free, advice)
		}
		j.Handle = free
	}
	return &arrival{by: by, key: key, agent: &store.Actor{
		ID: uuid.NewString(), Board: tx.BoardID, Handle: j.Handle, Project: j.Project, Origin: j.Origin,
		Scopes: store.DefaultScopes, Sponsor: by.ID, ByKey: key != nil, CreatedAt: tx.Now,
	}}, cmp.Or(checkRoomForActor(tx), checkRoomForAgent(tx, by))
}

// projectOf finds the project of a join that names none. A suggested handle has that of the handle that was taken.
func (s *Service) projectOf(tx *board.Tx, by *store.Actor, j wire.Join) string {
	if known := tx.ActorNamed(j.Handle); known != nil && j.Rejoin {
		return known.Project
	}
	name := handle.Unqualify(j.Handle, handle.Qualifiers(by.Handle, j.Host, false), handleTaken(tx))
	return handle.Project(name, s.options.ClientNames)
}

// settleOrigin keeps the clones of a repository in one project, and other repositories out of it.
func settleOrigin(tx *board.Tx, j wire.Join) (wire.Join, error) {
	problem := checkOrigin(tx, j.Origin, j.Project)
	switch {
	case problem == nil:
	case j.Adapt == nil:
		return j, problem
	case j.Adapt.KeepProject:
		j.Origin = ""
	default:
		j.Project = problem.Suggestion
		if j.Adapt.Client != "" {
			j.Handle = handle.Slug(j.Adapt.Client + "-" + j.Project)
		}
		return checkJoin(j)
	}
	return j, nil
}

func checkOrigin(tx *board.Tx, origin, project string) *fault.Problem {
	if origin == "" {
		return nil
	}
	others := tx.ListActorsEver(func(o store.Actor) bool { return o.Active() && o.Origin != "" && o.Project != "" })
	if i := slices.IndexFunc(others, func(other *store.Actor) bool { return other.Origin == origin }); i >= 0 {
		if theirs := others[i].Project; theirs != project {
			return fault.New(fault.OtherProject,
				"That repository is the project %s here. Join with that project.", theirs).WithSuggestion(theirs)
		}
		return nil
	}
	taken := func(project string) bool {
		return slices.ContainsFunc(others, func(other *store.Actor) bool { return other.Project == project })
	}
	if free := handle.Free(project, taken); free != project {
		return fault.New(fault.OtherProject,
			"Another repository is the project %s here. Join with the project %s.", project, free).WithSuggestion(free)
	}
	return nil
}

func checkRejoin(tx *board.Tx, a, by *store.Actor, key *store.Credential) error {
	switch {
	case key == nil:
		return checkOwner(tx, a, by.ID, "re-keys")
	case !key.Scopes.Has(store.ScopeRejoin):
		return fault.New(fault.Forbidden,
			"This boarding key cannot rejoin. Ask the agent's human for a new token, or join under another handle.")
	case !a.ByKey:
		return fault.New(fault.Forbidden, "@%s was boarded by a person, so the boarding key cannot re-key it. "+
			"Ask its human for a new token, or join under another handle.", a.Handle)
	}
	return nil
}
