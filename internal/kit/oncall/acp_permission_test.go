package oncall

import (
	"testing"

	"github.com/coder/acp-go-sdk"
)

func TestARequestShowsEveryLineThatAnEditChanges(t *testing.T) {
	for want, edit := range map[string]acp.ToolCallContent{
		"f, at line 2:\n-b\n-c\n-d\n+B\n+c\n+D": acp.ToolDiffContent("f", "a\nB\nc\nD\ne\n", "a\nb\nc\nd\ne\n"),
		"f, at line 2:\n+a":                     acp.ToolDiffContent("f", "a\na\n", "a\n"),
		"f, at line 1:\n+new\n+":                acp.ToolDiffContent("f", "new\n\n"),
	} {
		call := toolCall{title: "Edit", content: []acp.ToolCallContent{edit}}
		if got := call.describe(); got != "Edit\n"+want {
			t.Errorf("got %q, want the title and %q", got, want)
		}
	}
}
