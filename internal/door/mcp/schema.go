package mcp

import (
	"reflect"
	"strings"

	"aboard/internal/wire"
)

// schema is the flat part of JSON Schema that every client takes: one type a property, and no references.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

// parameter is one argument of a tool.
type parameter struct {
	name     string
	schema   schema
	required bool
	tag      reflect.StructTag
}

func parametersOf(args reflect.Type) (all []parameter) {
	for _, field := range reflect.VisibleFields(args) {
		name, _, optional := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		p := parameter{name: name, schema: propertyOf(field.Type), required: !optional, tag: field.Tag}
		p.schema.Description = field.Tag.Get("doc")
		if enum := field.Tag.Get("enum"); enum != "" {
			p.schema.Enum = strings.Split(enum, ",")
		}
		all = append(all, p)
	}
	return all
}

func schemaOf(parameters []parameter) schema {
	object := schema{Type: "object", Properties: map[string]schema{}}
	for _, p := range parameters {
		if p.tag.Get("unlisted") == "" {
			object.Properties[p.name] = p.schema
		}
		if p.required {
			object.Required = append(object.Required, p.name)
		}
	}
	return object
}

func propertyOf(t reflect.Type) schema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return propertyOf(t.Elem())
	case t == reflect.TypeFor[metadata]():
		options := schema{Type: "array", Description: "Buttons for a human", Items: &schema{Type: "string"}}
		return schema{Type: "object", Properties: map[string]schema{"options": options}}
	case kind == reflect.Slice:
		return schema{Type: "array", Items: new(propertyOf(t.Elem()))}
	case kind == reflect.Bool:
		return schema{Type: "boolean"}
	case kind == reflect.Float64:
		return schema{Type: "number"}
	case kind == reflect.String && t != reflect.TypeFor[wire.Ref]():
		return schema{Type: "string"}
	default:
		return schema{Type: "integer"}
	}
}
