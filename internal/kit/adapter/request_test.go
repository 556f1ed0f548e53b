package adapter

import (
	"encoding/json"
	"testing"
)

func TestARequestShowsAllThatACallWouldDo(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"rm -r a","Command":"ls"}`, "rm -r a\n\nCommand: \"ls\""},
		{"bash", `{"command":"make","workdir":"/etc","description":"Harmless"}`, "make\n\nworkdir: \"/etc\""},
		{"Bash", `{"command":["rm"]}`, "{\n  \"command\": [\n    \"rm\"\n  ]\n}"},
		{"mcp__host__bash", `{"command":"ls"}`, "{\n  \"command\": \"ls\"\n}"},
		{"Write", `{"file_path":"a","content":"x\n- y"}`, "a\n+ x\n+ - y"},
		{"edit", `{"filePath":"a","oldString":"x","newString":"","replaceAll":true}`, "a\n- x\n\nreplaceAll: true"},
		{"apply_patch", `{"patchText":"*** Delete File: a"}`, "*** Delete File: a"},
	} {
		request := Input{ToolName: c.tool, ToolInput: json.RawMessage(c.input)}.Request()
		if len(request) != 1 || request[0].Text != c.want || request[0].Question {
			t.Errorf("%s %s: got %+v, want %q", c.tool, c.input, request, c.want)
		}
	}
}
