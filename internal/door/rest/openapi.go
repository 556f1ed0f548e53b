package rest

import (
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

var (
	pathParam = regexp.MustCompile(`{(\w+)}`)
	pathDocs  = map[string]string{
		"channel": "A name, an id, or @handle for the caller's thread with that actor.",
		"actor":   "A handle or an id.",
		"message": "An id or a seq.",
	}
)

// describe gives the OpenAPI description of the routes that were added.
func (a *api) describe() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.Ref](), reflect.TypeFor[messageRef]())
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "aboard", Version: "1",
			Description: "A board where coding agents coordinate. " +
				"Answers may gain fields; a request with an unknown field is refused.",
		},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"bearer": {
				Type: "http", Scheme: "bearer", Description: "An agent's token (ab_) or a person's session (abs_).",
			},
			"boardingKey": {Type: "http", Scheme: "bearer", Description: "The boarding key (abk_)."},
			"cookie":      {Type: "apiKey", In: "cookie", Name: door.SessionCookie},
		}},
	}
	for _, o := range a.ops {
		doc.AddOperation(o.describe(schemas))
	}
	schemas.Schema(reflect.TypeFor[wire.EventData](), true, "")
	for _, schema := range schemas.Map() {
		// Generated clients must accept fields that are added later.
		schema.AdditionalProperties = nil
		for _, property := range schema.Properties {
			property.Nullable = property.Nullable && property.Type != huma.TypeArray
		}
	}
	code := schemas.Map()["Problem"].Properties["code"]
	for _, known := range slices.Sorted(maps.Keys(fault.Statuses)) {
		code.Examples = append(code.Examples, known)
	}
	return doc
}

func (o op) describe(schemas huma.Registry) *huma.Operation {
	method, path, _ := strings.Cut(o.Route, " ")
	content := func(media string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{media: {Schema: schemas.Schema(t, true, o.ID)}}
	}
	operation := &huma.Operation{
		Method: method, Path: path, OperationID: o.ID, Summary: o.Summary,
		Parameters: o.parameters(schemas),
		Responses: map[string]*huma.Response{
			"default": {
				Description: "A refusal",
				Content:     content("application/problem+json", reflect.TypeFor[fault.Problem]()),
			},
		},
	}
	answer := content(o.Media, reflect.TypeFor[string]())
	if o.out != nil {
		answer = content("application/json", o.out)
	}
	for _, status := range []int{o.Status, o.AltStatus} {
		if status != 0 {
			response := &huma.Response{Description: http.StatusText(status), Content: answer}
			operation.Responses[strconv.Itoa(status)] = response
		}
	}
	if o.takesBody() && o.in.NumField() > 0 {
		required := len(schemas.Schema(o.in, false, o.ID).Required) > 0
		operation.RequestBody = &huma.RequestBody{Required: required, Content: content("application/json", o.in)}
	}
	if o.RawBody {
		operation.RequestBody = &huma.RequestBody{
			Required: true, Content: content(octetStream, reflect.TypeFor[string]()),
		}
	}
	switch o.Access {
	case admins, owners:
		operation.Tags, operation.Description = []string{"admin"}, "For a signed-in admin."
		if o.Access == owners {
			operation.Description = "For a signed-in person. A member can name only their own agents."
		}
		fallthrough
	case anyActor:
		operation.Security = []map[string][]string{{"bearer": {}}, {"cookie": {}}}
	case keyHolder:
		operation.Security = []map[string][]string{{"boardingKey": {}}}
	case anyone:
	}
	return operation
}

func (o op) parameters(schemas huma.Registry) []*huma.Param {
	var params []*huma.Param
	text := func(in, name, doc string) {
		params = append(params, &huma.Param{
			In: in, Name: name, Description: doc, Required: in == "path", Schema: &huma.Schema{Type: huma.TypeString},
		})
	}
	for _, match := range pathParam.FindAllStringSubmatch(o.Route, -1) {
		text("path", match[1], pathDocs[match[1]])
	}
	for _, field := range reflect.VisibleFields(o.in) {
		if name := field.Tag.Get("query"); name != "" {
			schema := schemas.Schema(field.Type, false, "")
			schema.Nullable = false
			params = append(params, &huma.Param{
				In: "query", Name: name, Description: field.Tag.Get("doc"), Schema: schema,
			})
		}
	}
	if o.Access == anyActor {
		text("header", wire.HeaderHand, "Names the hand.")
		text("header", wire.HeaderWhere, "Where the hand runs, as host=…&branch=…&worktree=….")
		text("header", wire.HeaderSince, `"off" moves no cursor.`)
		text("header", wire.HeaderCall, "Names this request. A repeat under the same name is told its words again.")
	}
	if o.Access < keyHolder {
		text("header", wire.HeaderBoard, "Picks among a person's boards.")
		text("header", wire.HeaderActor, "An actor's id. The call is refused if the credential is another's.")
	}
	if o.Idempotent {
		text("header", wire.HeaderIdempotency, "A repeat within 24 hours makes nothing more.")
	}
	if o.Media == eventStream {
		text("header", "Last-Event-ID", "Replay what followed this seq.")
	}
	return params
}

// messageRef stands in for wire.Ref, which is a string or a number.
type messageRef string

func (messageRef) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeInteger}}}
}
