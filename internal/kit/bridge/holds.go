package bridge

import (
	"encoding/json"
	"slices"
	"strings"

	"aboard/internal/kit/saved"
	"aboard/internal/wire"
)

// resolveHoldPaths rewrites the paths in a set_status call relative to the repository's root,
// which the board does not know.
func (b *Bridge) resolveHoldPaths(m message) (message, error) {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(unquote(m.Params.Arguments), &arguments)
	changed := false
	root := saved.AgentCheckout(b.Options.Dir)
	for name, value := range arguments {
		if !slices.Contains(wire.HoldsArgumentNames, strings.ToLower(name)) {
			continue
		}
		typed := keysIn(value)
		keys, err := root.ResolveKeys(b.Options.Dir, typed)
		if err != nil {
			return m, err
		}
		if !slices.Equal(keys, typed) {
			arguments[name], _ = json.Marshal(keys)
			changed = true
		}
	}
	if !changed {
		return m, nil
	}
	params := object{"name": m.Params.Name, "arguments": arguments, "_meta": m.Params.Meta}
	if m.Params.Meta == nil {
		delete(params, "_meta")
	}
	raw, err := json.Marshal(object{"jsonrpc": "2.0", "id": m.ID, "method": m.Method, "params": params})
	return parse(raw), err
}

// keysIn decodes an array of keys, a JSON array inside a string, or a single key. It returns nil for anything
// else, which the board validates.
func keysIn(value json.RawMessage) []string {
	var keys []string
	var key string
	switch {
	case json.Unmarshal(unquote(value), &keys) == nil:
		return keys
	case json.Unmarshal(value, &key) == nil && !strings.ContainsAny(key, `,"`):
		return []string{key}
	}
	return nil
}

// unquote returns what a JSON string holds, or any other value as it is.
func unquote(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return json.RawMessage(text)
	}
	return value
}
