package account

import (
	"net/mail"
	"strings"
	"unicode"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/input"
	"aboard/internal/store"
)

const maxEmail = 254

// checkEmail checks an address, and drops its case and outer spaces.
func checkEmail(text string) (string, error) {
	email := strings.ToLower(strings.TrimSpace(text))
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(email) > maxEmail {
		return "", fault.New(fault.Invalid,
			"email must be one plain address such as ada@example.com, of at most %d bytes.", maxEmail)
	}
	return email, nil
}

func checkOptionalEmail(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	return checkEmail(text)
}

// checkScopes checks the scopes that a person asked for. With none given they are the default ones.
func checkScopes(asked []string) (store.Scopes, error) {
	if asked == nil {
		return store.DefaultScopes, nil
	}
	const known = store.DefaultScopes + " " + store.ScopeAdmin
	var set store.Scopes
	for _, scope := range asked {
		scope = strings.ToLower(strings.TrimSpace(scope))
		if !known.Has(scope) {
			return "", fault.New(fault.Invalid,
				"scopes has %.40q, which is not one of read, post, dm and admin.", scope)
		}
		set += store.Scopes(" " + scope)
	}
	return known.Within(set), nil
}

func checkRole(typed string) (string, error) {
	role := strings.ToLower(strings.TrimSpace(typed))
	if role != store.RoleMember && role != store.RoleAdmin {
		return "", fault.New(fault.Invalid, "role must be admin or member.")
	}
	return role, nil
}

// personHandle checks the handle that was asked for, or makes one from an address.
func personHandle(asked, email string) (string, error) {
	if strings.TrimSpace(asked) != "" {
		return handle.Actor(asked)
	}
	local, _, _ := strings.Cut(email, "@")
	if name := handle.Slug(local); handle.Valid(name) && !handle.Reserved(name) {
		return name, nil
	}
	return "captain", nil
}

// checkShown checks a line that a person will judge a stranger by, so it must read as what it is.
func checkShown(field, text string) (string, error) {
	line, err := input.Line(field, text)
	if err == nil && strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
		err = fault.New(fault.Invalid, "%s must have only characters that print.", field)
	}
	return line, err
}

// handleTaken returns a test of whether a new actor cannot have a handle.
func handleTaken(tx *board.Tx) func(string) bool {
	return func(name string) bool { return handle.Reserved(name) || tx.ActorNamed(name) != nil }
}

// errTaken refuses a handle that an active actor has, and offers a free one.
func errTaken(name, free, advice string) error {
	return fault.New(fault.HandleTaken, "@%s is taken. Use @%s%s.", name, free, advice).WithSuggestion(free)
}

// findAgent returns the active agent that a caller named.
func findAgent(op *board.Op, ref string) (*store.Actor, error) {
	a, err := op.FindActor(ref)
	switch {
	case err != nil:
		return nil, err
	case a.Human():
		return nil, fault.New(fault.NotFound, "@%s is a person, and no agent has that handle.", a.Handle)
	case !a.Active():
		return nil, board.ErrRetired(a)
	}
	return a, nil
}

// findPerson returns the active person that a caller named.
func findPerson(op *board.Op, ref string) (*store.Actor, error) {
	a, err := op.FindActor(ref)
	switch {
	case err != nil:
		return nil, err
	case !a.Human():
		return nil, fault.New(fault.NotFound, "@%s is an agent, and no person has that handle.", a.Handle)
	case !a.Active():
		return nil, board.ErrRetired(a)
	}
	return a, nil
}
