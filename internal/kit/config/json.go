// Package config edits the JSON and TOML configuration files of agent clients.
//
// For JSON, call [ParseJSON], change values through [Node], and call String. For TOML, use [Table] and [SetLine]. An
// edit preserves the rest of the file: comments, order, indentation and line endings.
package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	bom   = "\ufeff"
	space = " \t\r\n"
)

// JSON is a JSON file, which may have comments and trailing commas.
type JSON struct {
	root                 hujson.Value
	bom, indent, newline string
	// noFinalNewline is set if the last line has no line end.
	noFinalNewline bool
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// ParseJSON reads a file that holds one object. An empty file is an empty object.
func ParseJSON(text string) (*JSON, error) {
	j := &JSON{indent: "  ", newline: newlineOf(text)}
	if rest, found := strings.CutPrefix(text, bom); found {
		j.bom = bom
		text = rest
	}
	if strings.Trim(text, space) == "" {
		text = "{}" + j.newline
	}
	if indent := regexp.MustCompile(`(?m)^([ \t]+)"`).FindStringSubmatch(text); indent != nil {
		j.indent = indent[1]
	}
	j.noFinalNewline = !strings.HasSuffix(text, "\n")
	if j.noFinalNewline {
		text += "\n"
	}
	var err error
	j.root, err = hujson.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("it is not JSON in UTF-8: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if j.root.Value.Kind() != '{' {
		return nil, errors.New("it must hold a JSON object")
	}
	return j, nil
}

func (j *JSON) String() string {
	text := j.bom + j.root.String()
	if j.noFinalNewline {
		return strings.TrimSuffix(text, "\n")
	}
	return text
}

// Empty reports whether the file holds nothing, not even a comment.
func (j *JSON) Empty() bool { return strings.Trim(j.root.String(), space+"{}") == "" }

// Node is a path to a value in the file. The value may be absent: reading it returns a zero value, and writing to
// it creates it and its parents.
type Node struct {
	file   *JSON
	parent *Node
	// name is its key in an object. In an array it has an index instead.
	name  string
	index int
}

// Root returns the file's object.
func (j *JSON) Root() *Node { return &Node{file: j} }

// Key returns a member of an object.
func (n *Node) Key(name string) *Node { return &Node{n.file, n, name, -1} }

// Children returns the members of an object or the elements of an array, last
// first, so that deleting one does not move the next.
func (n *Node) Children() []*Node {
	var children []*Node
	for i := range listOf(n.value()).length() {
		child := &Node{n.file, n, "", i}
		if object, ok := n.value().Value.(*hujson.Object); ok {
			child = n.Key(object.Members[i].Name.Value.(hujson.Literal).String())
		}
		children = append(children, child)
	}
	slices.Reverse(children)
	return children
}

// Name returns the node's key in its object.
func (n *Node) Name() string { return n.name }

// position finds the node in its parent. Of two equal keys the last counts, as it does for the clients.
func (n *Node) position() int {
	parent := listOf(n.parent.value())
	if n.index >= 0 {
		if n.index >= parent.length() {
			return -1
		}
		return n.index
	}
	for i := parent.length() - 1; i >= 0 && parent.object != nil; i-- {
		if parent.firstToken(i).Value.(hujson.Literal).String() == n.name {
			return i
		}
	}
	return -1
}

func (n *Node) value() *hujson.Value {
	if n.parent == nil {
		return &n.file.root
	}
	if at := n.position(); at >= 0 {
		return listOf(n.parent.value()).value(at)
	}
	return nil
}

// Get decodes the value, and returns nil if it is absent.
func (n *Node) Get() any {
	var decoded any
	if value := n.value(); value != nil {
		standard := value.Clone()
		standard.Standardize()
		_ = json.Unmarshal(standard.Pack(), &decoded)
	}
	return decoded
}

// Exists reports whether the node is in the file, even as null.
func (n *Node) Exists() bool { return n.value() != nil }

// Text returns the value if it is a string.
func (n *Node) Text() string {
	text, _ := n.Get().(string)
	return text
}

// margin is the line end and indent before the node.
func (n *Node) margin() string {
	if n.parent == nil {
		return n.file.newline
	}
	return n.parent.margin() + n.file.indent
}

func (n *Node) encode(value any) (hujson.Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", n.file.indent)
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse([]byte(strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", n.margin())))
}

// Set gives a member of an object a value, unless it has that value already.
func (n *Node) Set(value any) error {
	encoded, err := n.encode(value)
	if err != nil {
		return err
	}
	if old := n.value(); old != nil {
		var wanted any
		if json.Unmarshal(encoded.Pack(), &wanted) != nil || !reflect.DeepEqual(n.Get(), wanted) {
			old.Value = encoded.Value
		}
		return nil
	}
	parent, err := n.parent.list('{', struct{}{}, "an object")
	if err != nil {
		return err
	}
	encoded.BeforeExtra = hujson.Extra(" ")
	parent.add(hujson.String(n.name), encoded, n.margin(), n.parent.margin())
	return nil
}

// Append adds a value to the end of an array.
func (n *Node) Append(value any) error {
	element := n.Key("")
	encoded, err := element.encode(value)
	if err != nil {
		return err
	}
	array, err := n.list('[', []any{}, "an array")
	if err == nil {
		array.add(nil, encoded, element.margin(), n.margin())
	}
	return err
}

func (n *Node) list(kind hujson.Kind, empty any, what string) (list, error) {
	if value := n.value(); value == nil || value.Value.Kind() == 'n' {
		if err := n.Set(empty); err != nil {
			return list{}, err
		}
	}
	if n.value().Value.Kind() != kind {
		return list{}, fmt.Errorf("%q must be %s", n.name, what)
	}
	return listOf(n.value()), nil
}

// Delete removes the node, and then each container above it that is left empty.
func (n *Node) Delete() {
	if n.parent == nil || n.value() == nil {
		return
	}
	parent := listOf(n.parent.value())
	parent.remove(n.position())
	if parent.length() == 0 && len(*parent.beforeClose()) == 0 {
		n.parent.Delete()
	}
}
