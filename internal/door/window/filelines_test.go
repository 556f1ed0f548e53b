package window

import (
	"strings"
	"testing"
)

func TestTheLinesOfAFileAreMarkedByItsFormat(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{
			"a.patch", "- a list\ndiff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1 +1 @@\n--- a comment\n+++i\n error\n",
			":- a list|heading:diff --git a/q b/q|heading:--- a/q|heading:+++ b/q|hunk:@@ -1 +1 @@|" +
				"removed:--- a comment|added:+++i|: error",
		},
		{"out", "\x1b[36m@@ -1,2 +1 @@\x1b[m\r\n\x1b[31m-a\x1b[m\r\n", "hunk:@@ -1,2 +1 @@|removed:-a"},
		{"a.diff", "@@ -1 +1 @@\n+a\rb \u202ec", `hunk:@@ -1 +1 @@|added:+a\rb \u202ec`},
		{
			"ci.log",
			"\x1b[1;31mFAIL\x1b(B\x1b[0m a\n\nTypeError: b\nnpm WARN c\n0 errors, 1 warning\nfailed=0\n- terror",
			"error:FAIL a|:|error:TypeError: b|warning:npm WARN c|warning:0 errors, 1 warning|:failed=0|:- terror",
		},
		{"app.log.1", "1%\r\x1b[K2%\n\x1b]8;;http://a\aerror\x1b]8;;\x1b\\", ":1%|:2%|error:error"},
		{"main.go", "func f() error\n@@ -1 +1 @@", ":func f() error|:@@ -1 +1 @@"},
	} {
		var got []string
		for _, line := range fileLines(test.text, formatOf(test.name, test.text), false) {
			got = append(got, line.Kind+":"+line.Text)
		}
		if strings.Join(got, "|") != test.want {
			t.Errorf("%s is shown as\n%s, want\n%s", test.name, strings.Join(got, "|"), test.want)
		}
	}
}
