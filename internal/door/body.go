package door

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"aboard/internal/fault"
)

// Limits on a request's body.
const (
	MaxBody  = 256 << 10
	MaxDepth = 32
)

// ReadBody reads a request's whole body, and refuses one of more than limit bytes.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	reserved, err := reserveBody(r, limit)
	if err != nil {
		return nil, err
	}
	defer reserved.release()
	data, err := readChunks(w, http.MaxBytesReader(w, r.Body, limit), reserved)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge(limit)
	}
	if err != nil {
		return nil, errCutShort(err)
	}
	return data, nil
}

func errCutShort(cause error) error {
	return fault.New(fault.BadRequest, "The request's body did not arrive whole. Send it again.").WithCause(cause)
}

// StreamBody returns a body that is to be read a part at a time, once there is memory for a part.
// Its only errors are io.EOF and a *fault.Problem. Call release when it has been read.
func StreamBody(w http.ResponseWriter, r *http.Request) (body io.Reader, release func(), err error) {
	// No form can send that content type, which guards against CSRF.
	if Bearer(r) == "" && r.Header.Get("Content-Type") != "application/octet-stream" {
		return nil, nil, fault.New(fault.BadRequest,
			"With a cookie, a file must be sent as Content-Type: application/octet-stream.")
	}
	s := stateOf(r.Context())
	reserved, err := s.budgets.bodies.take(r.Context(), s.actorID, partBytes)
	return &streamedBody{r.Body, reserved, http.NewResponseController(w)}, reserved.release, err
}

type streamedBody struct {
	body     io.Reader
	reserved *share
	control  *http.ResponseController
}

func (b *streamedBody) Read(data []byte) (n int, err error) {
	b.reserved.transfer(b.control.SetReadDeadline, func() { n, err = b.body.Read(data) })
	if err != nil && !errors.Is(err, io.EOF) {
		err = errCutShort(err)
	}
	return n, err
}

// reserveBody waits until there is memory for a body, unless it is small. The caller is its actor, or else its address.
func reserveBody(r *http.Request, limit int64) (*share, error) {
	s, size := stateOf(r.Context()), r.ContentLength
	if size < 0 {
		size = limit
	}
	if size <= chunkSize {
		return nil, nil
	}
	return s.budgets.bodies.take(r.Context(), cmp.Or(s.actorID, Addr(r)), size)
}

func readChunks(w http.ResponseWriter, body io.Reader, reserved *share) (_ []byte, err error) {
	if reserved == nil {
		return io.ReadAll(body)
	}
	var data bytes.Buffer
	for err == nil {
		reserved.transfer(http.NewResponseController(w).SetReadDeadline,
			func() { _, err = io.CopyN(&data, body, chunkSize) })
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data.Bytes(), err
}

func tooLarge(limit int64) error {
	return fault.New(fault.TooLarge, "A request's body is at most %d KiB (%d bytes). Send less.", limit>>10, limit)
}

// ReadJSON decodes a request's body into v, as Decode does. The content type is
// ignored, except with a cookie. There it guards against CSRF, since a form cannot send application/json.
func ReadJSON(w http.ResponseWriter, r *http.Request, v any) error {
	data, err := ReadBody(w, r, MaxBody)
	if err != nil {
		return err
	}
	isJSON := strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "application/json")
	if len(data) > 0 && Bearer(r) == "" && Session(r) != "" && !isJSON {
		return fault.New(fault.BadRequest, "With a cookie, a body must be sent as Content-Type: application/json.")
	}
	return Decode(data, v)
}

// Decode reads one JSON object into v, and refuses by name a field that v lacks. Empty data counts as {}.
func Decode(data []byte, v any) error { return decode(data, v, true) }

// DecodeLoose is Decode for a protocol in which unknown fields are ignored.
func DecodeLoose(data []byte, v any) error { return decode(data, v, false) }

func decode(data []byte, v any, strict bool) error {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	switch {
	case len(data) == 0:
		return nil
	case !utf8.Valid(data):
		return fault.New(fault.BadRequest, "The body is not UTF-8. Send JSON in UTF-8.")
	case data[0] != '{':
		return fault.New(fault.BadRequest, `The body must be a JSON object, such as {"name": "value"}.`)
	case tooDeep(data):
		return fault.New(fault.Invalid, "JSON may be nested at most %d levels deep. Flatten it.", MaxDepth)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if strict {
		decoder.DisallowUnknownFields()
	}
	if err := decoder.Decode(v); err != nil {
		return decodeError(err, v)
	}
	if decoder.InputOffset() < int64(len(data)) {
		return fault.New(fault.BadRequest,
			"The body goes on after its JSON object ends, at byte %d. Send one object.", decoder.InputOffset())
	}
	return nil
}

func tooDeep(data []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(data) && depth <= MaxDepth; i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}

// decodeError converts an error of encoding/json to a problem that tells the caller what to fix.
func decodeError(err error, v any) error {
	if problem, ok := errors.AsType[*fault.Problem](err); ok {
		return problem
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return fault.New(fault.Invalid,
			"The field %q has a JSON %.40s where it takes %s.", field, wrong.Value, Describe(wrong.Type))
	}
	if name, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return Unknown("field", strings.Trim(name, `"`), Fields(reflect.TypeOf(v).Elem(), "json"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fault.New(fault.BadRequest, "The body is not valid JSON: %v, at byte %d.", err, syntax.Offset)
	}
	return fault.New(fault.BadRequest, "The body is not valid JSON: %v.", err)
}

// Unknown returns the problem for an unknown field or parameter, which lists the known ones.
func Unknown(what, name string, known []string) error {
	if len(known) == 0 {
		return fault.New(fault.Invalid, "Unknown %s %.64q. This call takes none.", what, name)
	}
	return fault.New(fault.Invalid, "Unknown %s %.64q. This call takes: %s.", what, name, strings.Join(known, ", "))
}

// Fields lists the names that a tag gives to the fields of a struct.
func Fields(t reflect.Type, tag string) []string {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get(tag), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

// Describe says what kind of value a type takes.
func Describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return Describe(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

// IsText reports whether every value is UTF-8 with no NUL, as a database requires.
func IsText(values ...string) bool {
	return !slices.ContainsFunc(values, func(v string) bool {
		return !utf8.ValidString(v) || strings.ContainsRune(v, 0)
	})
}
