package adapter

import (
	"slices"
	"strings"
	"testing"
)

func TestTheFilesOfAnEditAreFoundInEveryClientsToolCall(t *testing.T) {
	for call, want := range map[string][]string{
		`"Edit", "tool_input": {"file_path": "a", "new_string": "*** Add File: no"}`: {"a"},
		`"NotebookEdit", "tool_input": {"notebook_path": "a"}`:                       {"a"},
		`"apply_patch", "tool_input":
			{"command": "*** Update File: a b\r\n*** Move to: c\n+*** Add File: no\n"}`: {"a b", "c"},
		`"apply_patch", "tool_input": "*** Delete File: a"`: {"a"},
		`"editFiles", "tool_input": {"files": ["a", "b"]}`:  {"a", "b"},
		`"multi_replace_string_in_file", "tool_input":
			{"replacements": [{"filePath": "a"}, {"filePath": "b"}]}`: {"a", "b"},
		`"Bash", "tool_input": {"command": "apply_patch <<'EOF'\n*** Update File: a\nEOF"}`:        {"a"},
		`"Bash", "tool_input": {"command": "cd 'a b' && apply_patch <<EOF\n*** Add File: c\nEOF"}`: {"a b/c"},
		`"Bash", "tool_input": {"command": "cat <<EOF\n*** Add File: no\nEOF"}`:                    nil,
		`"read_file", "tool_input": {"filePath": "a"}`:                                             nil,
		`"mcp__wiki__write", "tool_input": {"path": "a"}`:                                          nil,
	} {
		in, err := ReadInput(strings.NewReader("\ufeff" + `{"status": 1, "tool_name": ` + call + "}\r\n"))
		if got := in.EditedFiles(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", call, got, err)
		}
	}
}

func TestAWindowsFolderFromAnEditorLosesItsLeadingSlash(t *testing.T) {
	in, err := ReadInput(strings.NewReader(`{"workspace_roots": ["/c:/src/shop"]}`))
	if got := Find("cursor").StartDir(in); err != nil || got != "c:/src/shop" {
		t.Errorf("got %q, %v", got, err)
	}
}
