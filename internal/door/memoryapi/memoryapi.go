// Package memoryapi serves the board-memory API, which presents the messages in general and the
// board-wide memories as one log of entries.
//
// [Mount] adds its routes under /api/v1. It follows the conventions that the API's existing clients
// expect, not those of package rest: snake_case, 200 for every success, 422 with a list of validation
// errors, and unknown fields ignored. Only the stream accepts the session cookie.
package memoryapi

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"aboard/internal/account"
	"aboard/internal/board"
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/handle"
	"aboard/internal/wire"
)

type api struct{ services *door.Services }

type handler func(http.ResponseWriter, *http.Request, board.Caller) error

// byMethod holds the handlers of one path.
type byMethod map[string]handler

// Mount serves the API under /api/v1.
func Mount(mux *http.ServeMux, services *door.Services) {
	a := api{services}
	for _, prefix := range []string{"/api/v1/boards", "/api/v1/agent/boards"} {
		a.route(mux, prefix, bearerOnly, byMethod{http.MethodGet: a.boards})
		a.route(mux, prefix+"/{board}", bearerOnly, byMethod{http.MethodGet: a.board})
		a.route(mux, prefix+"/{board}/memory", bearerOnly, byMethod{http.MethodGet: a.list, http.MethodPost: a.create})
		a.route(mux, prefix+"/{board}/memory/stream", door.StreamCredentials, byMethod{http.MethodGet: a.stream})
	}
	mux.Handle("/api/v1/", handleErrors(func(http.ResponseWriter, *http.Request) error {
		return fault.New(fault.NotFound,
			"No such route. This API has /api/v1/boards, and a board's /memory and /memory/stream.")
	}))
}

// bearerOnly ignores the session cookie, since the window does not use this API.
func bearerOnly(r *http.Request) account.Credentials {
	credentials := door.Credentials(r)
	credentials.Credential = door.Bearer(r)
	return credentials
}

func (a api) route(
	mux *http.ServeMux, path string, credentialsOf func(*http.Request) account.Credentials, methods byMethod,
) {
	serve := handleErrors(func(w http.ResponseWriter, r *http.Request) error {
		method := methods[r.Method]
		if method == nil {
			allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
			w.Header().Set("Allow", allowed)
			return fault.New(fault.WrongMethod, "This route takes %s.", allowed)
		}
		credentials := credentialsOf(r)
		if token := strings.TrimSpace(r.Header.Get("X-Agent-Token")); token != "" {
			credentials.Credential, credentials.Ticket = token, ""
		}
		credentials.Board = r.PathValue("board")
		caller, err := a.services.Authenticate(r.Context(), credentials)
		if fault.Is(err, fault.NotFound) {
			return fault.New(fault.NotFound, "You are on no board with that id. GET /api/v1/boards lists yours.")
		}
		if err != nil {
			return err
		}
		return method(w, r, caller)
	})
	mux.Handle(path, serve)
	mux.Handle(path+"/{$}", serve)
}

func (a api) list(w http.ResponseWriter, r *http.Request, c board.Caller) error {
	p := paramsOf(r)
	chat := p.chat()
	limit, offset := p.page()
	if p.err != nil {
		return p.err
	}
	if err := door.ReserveList(r, c.ActorID); err != nil {
		return err
	}
	page, rest, err := a.services.Memory.Entries(r.Context(), c, chat, limit, offset)
	if err == nil {
		door.WriteList(w, r, page, &page.Items, rest)
	}
	return err
}

func (a api) create(w http.ResponseWriter, r *http.Request, c board.Caller) error {
	in, err := readEntry(w, r)
	if err != nil {
		return err
	}
	entry, err := a.services.Memory.AddEntry(r.Context(), c, in, r.Header.Get(wire.HeaderIdempotency))
	return respond(w, r, entry, err)
}

type boardView struct {
	wire.Board
	Slug string `json:"slug"`
}

func (a api) boards(w http.ResponseWriter, r *http.Request, c board.Caller) error {
	p := paramsOf(r)
	limit, offset := p.page()
	if p.err != nil {
		return p.err
	}
	boards, err := a.services.Directory.BoardsOf(r.Context(), c)
	slices.SortStableFunc(boards, func(x, y wire.Board) int {
		return strings.Compare(strings.ToLower(x.Name), strings.ToLower(y.Name))
	})
	page := wire.Listing[boardView]{Items: []boardView{}, Total: int64(len(boards)), Limit: limit, Offset: offset}
	for _, b := range boards[min(offset, page.Total):min(offset+int64(limit), page.Total)] {
		page.Items = append(page.Items, boardView{b, handle.Slug(b.Name)})
	}
	return respond(w, r, page, err)
}

func (a api) board(w http.ResponseWriter, r *http.Request, c board.Caller) error {
	boards, err := a.services.Directory.BoardsOf(r.Context(), c)
	var view boardView
	for _, b := range boards {
		if b.ID == c.BoardID {
			view = boardView{b, handle.Slug(b.Name)}
		}
	}
	return respond(w, r, view, err)
}

// respond writes value with status 200 unless err is set. Clients treat any other status, 201 too, as a failure.
func respond(w http.ResponseWriter, r *http.Request, value any, err error) error {
	if err == nil {
		door.WriteJSON(w, r, http.StatusOK, value)
	}
	return err
}
