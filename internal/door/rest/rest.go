// Package rest serves the JSON API under /v1, with its event stream and its OpenAPI description.
//
// [Mount] adds the routes. To add one, call route with an op and a function that calls one operation of
// the board. Routing, decoding and /openapi.json all come from that one declaration, so they cannot
// disagree. Unknown fields and parameters are refused, and every error is application/problem+json.
package rest

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"aboard/internal/board"
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/input"
	"aboard/internal/wire"
)

// Mount adds the API's routes to mux.
func Mount(mux *http.ServeMux, services *door.Services) {
	a := &api{mux: mux, services: services}
	a.health()
	a.signIn()
	a.crew()
	a.messaging()
	a.status()
	a.tasks()
	a.files()
	a.sessions()
	a.approvals()
	a.memory()
	a.streams()
	a.admin()
	a.webhooks()
	a.exports()

	description := sync.OnceValue(a.describe)
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		door.WriteJSON(w, r, http.StatusOK, description())
	})
	mux.HandleFunc(noRoute, a.notFound)
}

const noRoute = "/v1/"

type api struct {
	mux      *http.ServeMux
	services *door.Services
	ops      []op
}

// op describes a route, for the router and for OpenAPI alike.
type op struct {
	// Route is a method and a path, as http.ServeMux takes them.
	Route string
	// ID is the operation's permanent name in OpenAPI.
	ID      string
	Summary string
	// Status is that of success; 200 by default.
	Status int
	// AltStatus is a second status of success, which the handler picks by setting call.status.
	AltStatus int
	// Access is who may call; any actor by default.
	Access access
	// Idempotent says that the route honours an Idempotency-Key.
	Idempotent bool
	// RawBody says that the handler reads the body, and that the input is in the query.
	RawBody bool
	// Media is the type of an answer that is not one JSON object.
	Media string
	// Items is the size of an answer that takes no limit and can be large, counted in messages. See door.Reserve.
	Items int

	in, out reflect.Type
}

type access int

const (
	anyActor access = iota
	// admins and owners only label the route in OpenAPI. The board enforces them.
	admins
	owners
	// keyHolder and anyone leave call.Caller empty.
	keyHolder
	anyone
)

func (o op) takesBody() bool {
	return !o.RawBody && !strings.HasPrefix(o.Route, http.MethodGet) && !strings.HasPrefix(o.Route, http.MethodDelete)
}

// call is one request and its authenticated caller.
type call struct {
	board.Caller
	ctx    context.Context
	w      http.ResponseWriter
	r      *http.Request
	status int
}

// path is the part of the path that the route's {name} matched.
func (c *call) path(name string) string { return c.r.PathValue(name) }

// idempotencyKey is the request's Idempotency-Key, or "".
func (c *call) idempotencyKey() string { return c.r.Header.Get(wire.HeaderIdempotency) }

// reserve waits for the memory of a page of this many items. With no limit it is a page of the default size.
func (c *call) reserve(limit *int, byDefault int) error {
	size, _ := input.PageSize(limit, byDefault) // The operation refuses a bad limit.
	return door.Reserve(c.r, c.ActorID, size)
}

// none is the input of a route that takes nothing.
type none struct{}

// route adds a route that answers in JSON. In is read from the query, by its
// query tags, for GET and DELETE, and otherwise from the body.
func route[In, Out any](a *api, o op, handle func(*call, In) (*Out, error)) {
	o.out = reflect.TypeFor[Out]()
	rawRoute(a, o, func(c *call, in In) error {
		out, err := handle(c, in)
		if err == nil {
			door.WriteJSON(c.w, c.r, c.status, out)
		}
		return err
	})
}

// listRoute is route for an answer whose first field is a list that can take megabytes. List points to that field.
func listRoute[In, Out, Item any](a *api, o op, handle func(*call, In) (*Out, error), list func(*Out) *[]Item) {
	o.out = reflect.TypeFor[Out]()
	rawRoute(a, o, func(c *call, in In) error {
		out, err := handle(c, in)
		if err == nil {
			door.WriteList(c.w, c.r, out, list(out), nil)
		}
		return err
	})
}

// rawRoute adds a route that writes its own answer. It may return an error only before its first write.
func rawRoute[In any](a *api, o op, handle func(*call, In) error) {
	o.in, o.Status = reflect.TypeFor[In](), cmp.Or(o.Status, http.StatusOK)
	a.ops = append(a.ops, o)
	a.mux.HandleFunc(o.Route, func(w http.ResponseWriter, r *http.Request) {
		c := &call{ctx: r.Context(), w: w, r: r, status: o.Status}
		var in In
		err := a.prepare(c, &o, &in)
		if err == nil {
			err = door.Reserve(r, c.ActorID, o.Items)
		}
		if err == nil {
			err = handle(c, in)
		}
		if err != nil {
			door.WriteProblem(w, r, err)
		}
	})
}

// prepare authenticates the caller, and then decodes the input.
func (a *api) prepare(c *call, o *op, in any) (err error) {
	if o.Access < keyHolder {
		credentials := door.Credentials(c.r)
		switch o.Media { // A browser fetches these two with no header.
		case eventStream:
			credentials = door.StreamCredentials(c.r)
		case octetStream:
			credentials.Board = cmp.Or(credentials.Board, c.r.URL.Query().Get("board"))
		}
		c.Caller, err = a.services.Authenticate(c.ctx, credentials)
		if err != nil {
			return err
		}
	}
	if !o.takesBody() {
		return readQuery(c.r.URL.RawQuery, in)
	}
	if c.r.URL.RawQuery != "" {
		name, _, _ := strings.Cut(c.r.URL.RawQuery, "=")
		return fault.New(fault.Invalid,
			"Unknown parameter %.24q. This call takes its fields in a JSON body, not in the query.", name)
	}
	return door.ReadJSON(c.w, c.r, in)
}

// notFound answers a request that matched no route, naming the methods that would have.
func (a *api) notFound(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	for _, method := range methods {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != noRoute {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		door.WriteProblem(w, r, fault.New(fault.NotFound, "There is no such route. /openapi.json lists them all."))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	door.WriteProblem(w, r, fault.New(fault.WrongMethod, "This route takes %s.", strings.Join(allowed, " or ")))
}
