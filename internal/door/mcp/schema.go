package mcp

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"aboard/internal/wire"
)

// parameter is one argument of a tool.
type parameter struct {
	name string
	// aliases are the other names under which the argument is accepted.
	aliases  []string
	schema   *jsonschema.Schema
	required bool
	// listed is whether the published schema names the argument.
	listed bool
	tag    reflect.StructTag
}

// inferSchema returns the schema of a tool's argument struct, unlisted arguments included.
// It panics if the type has none, which is a programming error.
func inferSchema(args reflect.Type) *jsonschema.Schema {
	options := &jsonschema.Schema{
		Type: "array", Description: "Buttons for a human", Items: &jsonschema.Schema{Type: "string"},
	}
	schema, err := jsonschema.ForType(args, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[wire.Ref](): {Type: "integer"},
		reflect.TypeFor[metadata](): {Type: "object", Properties: map[string]*jsonschema.Schema{"options": options}},
	}})
	if err != nil {
		panic(fmt.Errorf("mcp: %w", err))
	}
	adaptSchema(schema, args)
	return schema
}

// adaptSchema applies the doc and enum tags of t to its inferred schema, at every depth, and reduces
// the schema to what every client accepts: a single type for each value, and properties on each struct.
func adaptSchema(schema *jsonschema.Schema, t reflect.Type) {
	if len(schema.Types) > 0 { // A pointer or a slice is inferred as ["null", type].
		schema.Type = schema.Types[len(schema.Types)-1]
		schema.Types = nil
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case schema.Items != nil:
		adaptSchema(schema.Items, t.Elem())
	case t.Kind() == reflect.Map:
		adaptSchema(schema.AdditionalProperties, t.Elem())
	case t.Kind() == reflect.Struct && schema.Type == "object":
		// A client that validates must not refuse aliases and unlisted arguments.
		schema.AdditionalProperties = nil
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		for name, field := range jsonFields(t) {
			property := schema.Properties[name]
			property.Description = field.Tag.Get("doc")
			for _, value := range tagList(field.Tag, "enum") {
				property.Enum = append(property.Enum, value)
			}
			adaptSchema(property, field.Type)
		}
	}
}

// describeArguments returns the schema to publish for a tool's argument struct, and the parameters to decode by.
func describeArguments(args reflect.Type) (*jsonschema.Schema, []parameter) {
	schema := inferSchema(args)
	var parameters []parameter
	for name, field := range jsonFields(args) {
		p := parameter{
			name:     name,
			aliases:  tagList(field.Tag, "also"),
			schema:   schema.Properties[name],
			required: slices.Contains(schema.Required, name),
			listed:   field.Tag.Get("unlisted") == "",
			tag:      field.Tag,
		}
		if !p.listed {
			delete(schema.Properties, name)
		}
		parameters = append(parameters, p)
	}
	schema.PropertyOrder = nil // Properties are published in alphabetical order.
	return schema, parameters
}

// jsonFields yields the fields of a struct that have a name in their json tag, promoted ones included.
func jsonFields(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" && !yield(name, field) {
				return
			}
		}
	}
}

// tagList splits a comma-separated tag. A missing tag is an empty list.
func tagList(tag reflect.StructTag, key string) []string {
	return strings.FieldsFunc(tag.Get(key), func(r rune) bool { return r == ',' })
}
