package markup

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
)

var (
	// suspect saves parsing the many bodies that can have none.
	suspect = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("@[A-Za-z0-9-]+[_/]|(?:    |\\t)@|(?:```|~~~)(?s:.*)\\n\\s*@")
	})
	joinedNames = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s(])@([A-Za-z0-9-]+(?:[_/][A-Za-z0-9-]+)+)`)
	})
	leadingName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*@([\w-]+)`) })
)

// NearTags lists what is no tag but may be meant as one, in lower case and without its @: names that are joined by
// _ or /, and a name that opens a line which is code only by its indent, or by a fence that is never closed.
func NearTags(body string) (names []string) {
	if !strings.Contains(body, "@") || !suspect().MatchString(body) {
		return nil
	}
	document, source := parse(body)
	add := func(pattern *regexp.Regexp, text []byte) {
		for _, match := range pattern.FindAllSubmatch(text, -1) {
			names = append(names, strings.ToLower(string(match[1])))
		}
	}
	for _, node := range collect[ast.Node](document) {
		switch node := node.(type) {
		case *ast.Text:
			add(joinedNames(), node.Segment.Value(source))
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			lines := node.Lines().Sliced(0, node.Lines().Len())
			for _, line := range lines {
				if node.Kind() == ast.KindCodeBlock || len(bytes.TrimSpace(source[lines[len(lines)-1].Stop:])) == 0 {
					add(leadingName(), line.Value(source))
				}
			}
		}
	}
	return names
}
