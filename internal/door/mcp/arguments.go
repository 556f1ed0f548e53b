package mcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"aboard/internal/door"
	"aboard/internal/fault"
)

// addedByClients are arguments that a client puts on every call, as foldName spells them. They are ignored.
var addedByClients = []string{"toolcallid", "waitforprevious"}

// readArguments decodes a tool's arguments leniently. An error costs the model a round trip, and if a
// client or a proxy has altered the arguments the model cannot correct them at all. So it accepts:
//
//   - a name in any case, with underscores or dashes, or one of the aliases in the field's also tag;
//   - a value inside a string, one item for a list, and 5.0 for 5;
//   - a duration such as "2h", for a field that has unit:"seconds";
//   - null, "" and 0 for an option that is not set, unless the field has zero:"counts".
//
// Any other name is refused, since ignoring one such as "private" could do harm.
func readArguments(raw json.RawMessage, parameters []parameter, into any) error {
	var given map[string]json.RawMessage
	if err := door.Decode(unquote(raw), &given); err != nil {
		return err
	}
	clean := map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(parameters, func(p parameter) bool { return p.hasName(name) })
		if at < 0 && slices.Contains(addedByClients, foldName(name)) {
			continue
		}
		if at < 0 {
			return door.Unknown("argument", name, listedNames(parameters))
		}
		p := parameters[at]
		value, err := p.read(given[name])
		switch {
		case err != nil:
			return err
		case value == nil:
		case clean[p.name] != nil && !bytes.Equal(clean[p.name], value):
			return fault.New(fault.Invalid,
				"The argument %q is given twice under different names. Give it once.", p.name)
		default:
			clean[p.name] = value
		}
	}
	for _, p := range parameters {
		if p.required && clean[p.name] == nil {
			return fault.New(fault.Invalid, "The argument %q is required.", p.name)
		}
	}
	return door.Decode(encode(clean), into)
}

func listedNames(parameters []parameter) []string {
	var names []string
	for _, p := range parameters {
		if p.listed {
			names = append(names, p.name)
		}
	}
	slices.Sort(names)
	return names
}

func foldName(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

func (p parameter) hasName(name string) bool {
	name = foldName(name)
	same := func(other string) bool { return strings.EqualFold(other, name) }
	return same(p.name) || slices.ContainsFunc(p.aliases, same)
}

// read coerces a value to the parameter's type, and returns nil if it is not set.
// A value that cannot be coerced is returned unchanged, so that the decoder's error names the argument.
func (p parameter) read(value json.RawMessage) (json.RawMessage, error) {
	if string(value) == "null" || string(value) == `""` {
		return nil, nil
	}
	if p.schema.Type == "string" {
		return asString(value), nil
	}
	inner := unquote(value)
	if len(inner) == 0 {
		return nil, nil
	}
	switch p.schema.Type {
	case "boolean":
		if on, err := strconv.ParseBool(string(inner)); err == nil {
			return encode(on), nil
		}
	case "array":
		return p.readList(value, inner)
	case "object":
		if string(inner) == "{}" {
			return nil, nil
		}
		if json.Valid(inner) {
			return inner, nil
		}
	default:
		return p.readNumber(value, string(inner)), nil
	}
	return value, nil
}

func (p parameter) readNumber(value json.RawMessage, text string) json.RawMessage {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil && p.tag.Get("unit") == "seconds" {
		var length time.Duration
		length, err = time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		number = length.Seconds()
	}
	switch {
	case err != nil || !(math.Abs(number) < 1<<53):
		return value
	case number == 0 && p.tag.Get("zero") == "":
		return nil
	}
	return strconv.AppendFloat(nil, number, 'f', -1, 64)
}

func (p parameter) readList(value, inner json.RawMessage) (json.RawMessage, error) {
	var items []json.RawMessage
	if json.Unmarshal(inner, &items) != nil {
		if bytes.ContainsRune(inner, ',') || inner[0] == '[' {
			return nil, fault.New(fault.Invalid, `The argument %q takes a list, such as ["one", "two"].`, p.name)
		}
		items = append(items, value)
	}
	for i, item := range items {
		if p.schema.Items.Type == "string" {
			items[i] = asString(item)
		} else if number := p.readNumber(item, strings.TrimPrefix(string(unquote(item)), "#")); number != nil {
			items[i] = number
		}
	}
	return encode(items), nil
}

// asString quotes a number, and leaves anything else.
func asString(value json.RawMessage) json.RawMessage {
	if value[0] == '-' || '0' <= value[0] && value[0] <= '9' {
		return encode(string(value))
	}
	return value
}

// unquote gives what a JSON string holds, or any other value as it is. It gives nothing for null.
func unquote(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) == nil {
		value = []byte(strings.TrimSpace(text))
	}
	if string(value) == "null" {
		return nil
	}
	return value
}

func encode(value any) json.RawMessage {
	var buf bytes.Buffer
	_ = door.Encode(&buf, value) // Callers give plain values, and JSON that has been parsed.
	return bytes.TrimSpace(buf.Bytes())
}
