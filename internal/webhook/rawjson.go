package webhook

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// rawJSON is a valid JSON value, or the start of one, or nil. It is searched where it lies,
// since encoding/json would copy a large body or build a tree many times its size.
type rawJSON []byte

// parseJSON returns the object or the list that a text is, or nil.
func parseJSON(text []byte) rawJSON {
	if value := rawJSON(bytes.TrimSpace(text)); (value.is('{') || value.is('[')) && json.Valid(value) {
		return value
	}
	return nil
}

// is reports whether the value starts with a character, which tells its type.
func (j rawJSON) is(first byte) bool { return len(j) > 0 && j[0] == first }

// items gives an object's names and values, or a list's values with no names.
func (j rawJSON) items() iter.Seq2[rawJSON, rawJSON] {
	return func(yield func(name, value rawJSON) bool) {
		if !j.is('{') && !j.is('[') {
			return
		}
		for rest := j[1:]; ; {
			var name, value rawJSON
			if j.is('{') {
				name, rest = rest.cutValue()
			}
			value, rest = rest.cutValue()
			if len(value) == 0 || !yield(name, value) {
				return
			}
		}
	}
}

// cutValue cuts the next value off the inside of an object or a list. After the last, the value is empty.
func (j rawJSON) cutValue() (value, rest rawJSON) {
	j = bytes.TrimLeft(j, " \t\r\n,:")
	if !j.is('"') && !j.is('{') && !j.is('[') {
		if end := bytes.IndexAny(j, " \t\r\n,]}"); end >= 0 {
			return j[:end], j[end:]
		}
		return nil, nil // The text was cut here, perhaps within a number.
	}
	depth, inString := 0, false
	for i := 0; i < len(j); i++ {
		switch c := j[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 && !inString {
			return j[:i+1], j[i+1:]
		}
	}
	return j, nil
}

// get returns the value at a dotted path of plain names, or nil.
func (j rawJSON) get(path string) rawJSON {
	first, rest, nested := strings.Cut(path, ".")
	want := `"` + first + `"`
	for name, value := range j.items() {
		if string(name) != want {
			continue
		}
		if nested {
			return value.get(rest)
		}
		return value
	}
	return nil
}

// ends returns a list's length, and its first and last values.
func (j rawJSON) ends() (length int, first, last rawJSON) {
	for _, last = range j.items() {
		if length++; length == 1 {
			first = last
		}
	}
	return length, first, last
}

// text returns a string, a number or a boolean as a clean text, and anything else as "".
func (j rawJSON) text() string {
	if j.is('{') || j.is('[') || j.is('n') {
		return ""
	}
	if !j.is('"') {
		return clean(j)
	}
	j = j[:min(len(j), maxRead)]
	var text string
	if json.Unmarshal(j, &text) == nil {
		return clean([]byte(text))
	}
	// The string was cut, perhaps within an escape.
	for end := len(j); end > max(0, len(j)-len(`\u0000`)); end-- {
		if json.Unmarshal(append(j[:end:end], '"'), &text) == nil {
			break
		}
	}
	return cleanStart([]byte(text))
}
