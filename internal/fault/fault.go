// Package fault defines the errors that the board returns to its callers.
//
// Create a [Problem] with [New], and test for one with [Is]. Each has a permanent [Code] that programs
// match on, and a detail that tells the caller what to do next. [From] turns any other error into an
// internal problem without exposing its text.
package fault

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"aboard/internal/wire"
)

// Code identifies a kind of error. Codes are permanent.
type Code string

// Every code that the server can return.
const (
	BadRequest      Code = "bad_request"
	NotFollowable   Code = "not_followable"
	Unauthorized    Code = "unauthorized"
	MissingScope    Code = "missing_scope"
	PersonRequired  Code = "person_required"
	Forbidden       Code = "forbidden"
	NotFound        Code = "not_found"
	WrongMethod     Code = "method_not_allowed"
	NearName        Code = "near_name"
	HandleTaken     Code = "handle_taken"
	OtherProject    Code = "other_project"
	Held            Code = "held"
	Archived        Code = "archived"
	StaleVersion    Code = "stale_version"
	Conflict        Code = "conflict"
	TooLarge        Code = "too_large"
	Invalid         Code = "invalid"
	LooksLikeSecret Code = "looks_like_secret"
	RateLimited     Code = "rate_limited"
	Internal        Code = "internal"
	Unavailable     Code = "unavailable"
)

// Statuses gives the HTTP status of every code.
var Statuses = map[Code]int{
	BadRequest:      http.StatusBadRequest,
	NotFollowable:   http.StatusBadRequest,
	Unauthorized:    http.StatusUnauthorized,
	MissingScope:    http.StatusForbidden,
	PersonRequired:  http.StatusForbidden,
	Forbidden:       http.StatusForbidden,
	NotFound:        http.StatusNotFound,
	WrongMethod:     http.StatusMethodNotAllowed,
	NearName:        http.StatusConflict,
	HandleTaken:     http.StatusConflict,
	OtherProject:    http.StatusConflict,
	Held:            http.StatusConflict,
	Archived:        http.StatusConflict,
	StaleVersion:    http.StatusConflict,
	Conflict:        http.StatusConflict,
	TooLarge:        http.StatusRequestEntityTooLarge,
	Invalid:         http.StatusUnprocessableEntity,
	LooksLikeSecret: http.StatusUnprocessableEntity,
	RateLimited:     http.StatusTooManyRequests,
	Internal:        http.StatusInternalServerError,
	Unavailable:     http.StatusServiceUnavailable,
}

// Problem is an error response, in the format of RFC 9457.
type Problem struct {
	Title       string   `json:"title,omitempty"`
	Status      int      `json:"status"`
	Code        Code     `json:"code" doc:"Stable; match on this."`
	Detail      string   `json:"detail" doc:"What went wrong, and what to do next."`
	Field       string   `json:"field,omitempty" doc:"The field at fault, where the detail alone may not tell."`
	Suggestion  string   `json:"suggestion,omitempty" doc:"A name that would be accepted."`
	Suggestions []string `json:"suggestions,omitempty" doc:"Existing names near the one given."`
	Conflicts   []Clash  `json:"conflicts,omitempty" doc:"Who holds the keys that were asked for."`

	MoreConflicts int `json:"moreConflicts,omitempty" doc:"The conflicts past the first 20, counted up to 100."`

	// RetryAfter goes out as a header.
	RetryAfter time.Duration `json:"-"`
	// Cause is for the log. It never reaches the caller.
	Cause error `json:"-"`
}

// Clash is another hand's hold that conflicts with a requested key.
type Clash struct {
	Key     string    `json:"key"`
	By      string    `json:"by"`
	Hand    string    `json:"hand"`
	Project string    `json:"project,omitempty"`
	Until   time.Time `json:"until"`
	Status  string    `json:"status,omitempty" doc:"The holder's status line."`

	Where      wire.Where `json:"where,omitzero"`
	LastSeenAt time.Time  `json:"lastSeenAt,omitzero" doc:"When the holder last called."`
}

// New makes a problem whose detail is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) *Problem {
	status := Statuses[code]
	return &Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// From returns the problem in err's chain. Any other error becomes an internal problem that
// hides its text from the caller.
func From(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return New(Internal, "The server failed; its log has the cause. Try again.").WithCause(err)
}

// Is reports whether err is a problem with this code.
func Is(err error, code Code) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.Code == code
}

func (p *Problem) Error() string { return p.Detail }

func (p *Problem) Unwrap() error { return p.Cause }

// WithCause records the underlying error.
func (p *Problem) WithCause(cause error) *Problem {
	p.Cause = cause
	return p
}

// WithField names the field of the request that is at fault.
func (p *Problem) WithField(field string) *Problem {
	p.Field = field
	return p
}

// WithSuggestion offers a name that would be accepted.
func (p *Problem) WithSuggestion(name string) *Problem {
	p.Suggestion = name
	return p
}

// WithSuggestions lists existing names close to the one that was given.
func (p *Problem) WithSuggestions(names []string) *Problem {
	p.Suggestions = names
	return p
}
