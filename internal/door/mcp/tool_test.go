package mcp

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAPanicInAToolIsAToolError(t *testing.T) {
	t.Parallel()
	broken := newTool("broken", "", func(*call, struct{}) (any, error) { panic("disk on fire") })
	x := &exchange{r: httptest.NewRequest(http.MethodPost, "/mcp", nil)}
	text, refused := new(handler).call(x, broken, nil, nil)
	if !refused || !strings.Contains(text, `"status":500`) || strings.Contains(text, "fire") {
		t.Errorf("refused=%t with %s", refused, text)
	}
}

func TestAStructArgumentIsPublishedAndReadAsAnObject(t *testing.T) {
	t.Parallel()
	type span struct {
		Unit string `json:"unit" enum:"line,byte"`
		To   *int   `json:"to,omitempty" doc:"Inclusive"`
	}
	type args struct {
		Span  *span  `json:"span" doc:"Where"`
		More  []span `json:"more,omitempty"`
		Lines []int  `json:"lines,omitempty"`
	}
	echo := newTool("echo", "", func(_ *call, given args) (any, error) { return given, nil })

	const fields = `"type": "object", "required": ["unit"], "properties": {
		"unit": {"type": "string", "enum": ["line", "byte"]},
		"to": {"type": "integer", "description": "Inclusive"}}`
	const schema = `{"type": "object", "required": ["span"], "properties": {
		"span": {"description": "Where", ` + fields + `},
		"more": {"type": "array", "items": {` + fields + `}},
		"lines": {"type": "array", "items": {"type": "integer"}}}}`
	var published, want any
	if err := errors.Join(
		json.Unmarshal(encode(echo.InputSchema), &published),
		json.Unmarshal([]byte(schema), &want),
	); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, published); diff != "" {
		t.Errorf("the schema differs (-want +got):\n%s", diff)
	}

	got, err := echo.run(nil, []byte(`{"span": {"unit": "line", "to": 9}, "more": [{"unit": "byte"}], "lines": [3]}`))
	if diff := cmp.Diff(args{&span{"line", new(9)}, []span{{Unit: "byte"}}, []int{3}}, got); err != nil || diff != "" {
		t.Errorf("%v; the arguments differ (-want +got):\n%s", err, diff)
	}
}
