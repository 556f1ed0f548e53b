package door_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"aboard/internal/boardtest"
	"aboard/internal/door"
	"aboard/internal/fault"
	"aboard/internal/wire"
)

var update = flag.Bool("update", false, "rewrite the published descriptions, unless the change would break a client")

func TestPublishedOpenAPIIsCurrentAndUnbroken(t *testing.T) {
	t.Parallel()
	checkPublished(t, "openapi.json", boardtest.As[any](boardtest.Start(t).Bearer("").Get("/openapi.json")))
}

func TestPublishedToolsAreCurrentAndUnbroken(t *testing.T) {
	t.Parallel()
	answer := boardtest.Start(t).Owner.With("Accept", "application/json, text/event-stream").
		Do("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).OK()
	_, data, _ := bytes.Cut(answer.Body, []byte("data:"))
	checkPublished(t, "mcp-tools.json", object{"tools": parse(t, string(data))["result"].(object)["tools"]})
}

func checkPublished(t *testing.T, name string, served any) {
	path := "../../docs/" + name
	published := parse(t, page(t, name))
	if found := breaks(published, served); len(found) > 0 {
		t.Fatalf("clients of docs/%s would break:\n%s", name, strings.Join(found, "\n"))
	}
	if reflect.DeepEqual(published, served) {
		return
	}
	if !*update {
		t.Fatalf("docs/%s is out of date: go test ./internal/door -run Published -update", name)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(served); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, text.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

type object = map[string]any

// breaks lists what a client written against one description would lose under
// another: anything dropped or changed, prose aside, and any input newly required.
func breaks(before, after any) []string {
	c := comparison{inputs: map[string]bool{}}
	c.findInputs(before, false)
	c.compare("", before, after, false)
	slices.Sort(c.found)
	return c.found
}

type comparison struct {
	// inputs holds the JSON pointers of the schemas that request bodies refer to.
	inputs map[string]bool
	found  []string
}

func (c *comparison) findInputs(value any, inBody bool) {
	fields, _ := value.(object)
	for key, child := range fields {
		if ref, ok := child.(string); ok && key == "$ref" && inBody {
			c.inputs[strings.TrimPrefix(ref, "#")] = true
		}
		c.findInputs(child, inBody || key == "requestBody")
	}
}

func (c *comparison) compare(at string, before, after any, input bool) {
	input = input || c.inputs[at] || strings.HasSuffix(at, "/inputSchema") ||
		strings.HasSuffix(at, "/requestBody") || strings.HasSuffix(at, "/parameters")
	was, now := members(before), members(after)
	if was == nil || now == nil {
		if !reflect.DeepEqual(before, after) {
			c.found = append(c.found, fmt.Sprintf("%s was %.60s", at, fmt.Sprint(before)))
		}
		return
	}
	areNames := strings.HasSuffix(at, "/properties") || strings.HasSuffix(at, "/parameters")
	for key, child := range was {
		prose := slices.Contains([]string{"description", "summary", "examples", "annotations"}, key)
		if areNames || !prose && (key != "required" || !input) {
			c.compare(at+"/"+key, child, now[key], input)
		}
	}
	for key, child := range now {
		if _, old := was[key]; !old && key == "requestBody" || !old && strings.HasSuffix(at, "/parameters") {
			c.demands(at+"/"+key, nil, members(child)["required"])
		}
	}
	if input && !areNames {
		c.demands(at, was["required"], now["required"])
	}
}

// demands compares two values of "required", which is a list of names or a boolean.
func (c *comparison) demands(at string, before, after any) {
	if after == true && before != true {
		c.found = append(c.found, at+" is newly required")
	}
	for name := range members(after) {
		if members(before)[name] == nil {
			c.found = append(c.found, at+"/"+name+" is newly required")
		}
	}
}

// members gives an object's fields, or a list's items by name, so that order does not matter.
func members(value any) object {
	list, isList := value.([]any)
	if !isList {
		fields, _ := value.(object)
		return fields
	}
	items := object{}
	for _, item := range list {
		if name, named := members(item)["name"].(string); named {
			items[name] = item
		} else {
			items[fmt.Sprint(item)] = item
		}
	}
	return items
}

func TestBreakingChangesAreToldFromAdditions(t *testing.T) {
	t.Parallel()
	const published = `{
		"paths": {"/a": {"post": {"summary": "old", "parameters": [{"name": "limit"}],
			"requestBody": {"schema": {"$ref": "#/components/In"}}}}},
		"components": {
			"In": {"properties": {"body": {"type": "string"}, "create": {}}, "required": ["body"]},
			"Out": {"properties": {"description": {}, "kind": {"enum": ["x", "y"]}}, "required": ["kind"]}},
		"tools": [{"name": "post", "inputSchema": {"properties": {"to": {}}}}]}`
	for _, c := range []struct {
		from, to string
		breaks   bool
	}{
		{`"old"`, `"reworded"`, false},
		{`"create": {}`, `"create": {}, "more": {}`, false},
		{`["x", "y"]`, `["z", "y", "x"]`, false},
		{`, "required": ["body"]`, ``, false},
		{`["kind"]`, `["kind", "description"]`, false},
		{`{"name": "limit"}`, `{"name": "offset"}, {"name": "limit"}`, false},
		{`[{"name": "post",`, `[{"name": "dm", "inputSchema": {"required": ["to"]}}, {"name": "post",`, false},
		{`"/a"`, `"/b"`, true},
		{`"create"`, `"make"`, true},
		{`"string"`, `"integer"`, true},
		{`"description": {}, `, ``, true},
		{`["x", "y"]`, `["x"]`, true},
		{`["body"]`, `["body", "create"]`, true},
		{`["kind"]`, `[]`, true},
		{`{"name": "limit"}`, `{"name": "limit", "required": true}`, true},
		{`{"name": "limit"}`, `{"name": "limit"}, {"name": "q", "required": true}`, true},
		{`"name": "post"`, `"name": "say"`, true},
		{`{"to": {}}`, `{"to": {}}, "required": ["to"]`, true},
	} {
		found := breaks(parse(t, published), parse(t, strings.Replace(published, c.from, c.to, 1)))
		if (len(found) > 0) != c.breaks {
			t.Errorf("%s to %s: found %q, want breaking=%t", c.from, c.to, found, c.breaks)
		}
	}
}

func TestTheManualNamesEveryCodeAndEveryFieldOfTheTail(t *testing.T) {
	t.Parallel()
	rest, mcp := page(t, "rest.md"), page(t, "mcp.md")
	for code, status := range fault.Statuses {
		if row := fmt.Sprintf("| %d | `%s` |", status, code); !strings.Contains(rest, row) {
			t.Errorf("docs/rest.md has no row %s", row)
		}
	}
	for _, shape := range []any{
		wire.Tail{}, wire.Since{}, wire.SinceMore{}, wire.Word{}, wire.Preview{}, wire.Step{}, wire.Map{},
	} {
		for _, field := range door.Fields(reflect.TypeOf(shape), "json") {
			if !strings.Contains(mcp, "`"+field+"`") {
				t.Errorf("docs/mcp.md does not explain %s of %T", field, shape)
			}
		}
	}
}

func page(t *testing.T, name string) string {
	text, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t *testing.T, text string) (parsed object) {
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatalf("%v in %.200s", err, text)
	}
	return parsed
}
