package memoryapi

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"

	"aboard/internal/door"
	"aboard/internal/fault"
)

const maxRequestIDLength = 200

// validationError is one thing wrong with a request's input, as this API's clients expect it.
type validationError struct {
	Type string `json:"type"`
	Loc  []any  `json:"loc"`
	Msg  string `json:"msg"`
	// Input is always null, since echoing the input could reveal a credential.
	Input any `json:"input"`
}

func (e *validationError) Error() string { return e.Msg }

func invalid(kind, message string, loc ...any) error {
	return &validationError{Type: kind, Loc: loc, Msg: message}
}

// handleErrors sets the request id header, and writes an error from serve in this API's format.
func handleErrors(serve func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		logged, id := w.Header().Get(door.HeaderRequestID), requestID(r)
		w.Header().Set(door.HeaderRequestID, id)
		err := serve(w, r)
		if err == nil {
			return
		}
		status, code := http.StatusUnprocessableEntity, fault.Invalid
		var detail any
		if f, ok := errors.AsType[*validationError](err); ok {
			detail = []*validationError{f}
		} else {
			problem := door.PrepareProblem(w, r, err)
			code = problem.Code
			switch problem.Status {
			case http.StatusBadRequest, http.StatusUnprocessableEntity:
				detail = []*validationError{{Type: "value_error", Loc: []any{"body"}, Msg: problem.Detail}}
			case http.StatusInternalServerError:
				status, detail = problem.Status, problem.Detail+" The log calls this request "+logged+"."
			default:
				status, detail = problem.Status, problem.Detail
			}
		}
		door.WriteJSON(w, r, status, map[string]any{"detail": detail, "request_id": id, "code": code})
	}
}

func requestID(r *http.Request) string {
	if given := strings.TrimSpace(r.Header.Get(door.HeaderRequestID)); given != "" && len(given) <= maxRequestIDLength {
		return given
	}
	var random [16]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return hex.EncodeToString(random[:])
}
