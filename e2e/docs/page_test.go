// Package docs_test checks the manual against the program: it runs the examples, and checks commands, flags and links.
// CONTRIBUTING.md says how to mark an example.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const root = "../.."

type page struct {
	name    string // from the repository's root
	blocks  []block
	links   []string
	anchors []string
}

type block struct{ info, code string }

func pages(t *testing.T) []page {
	t.Helper()
	var all []page
	for _, pattern := range []string{"*.md", "docs/*.md", "bench/*.md"} {
		files, err := filepath.Glob(filepath.Join(root, pattern))
		must(t, err)
		for _, file := range files {
			source, err := os.ReadFile(file)
			must(t, err)
			name, err := filepath.Rel(root, file)
			must(t, err)
			all = append(all, parse(name, source))
		}
	}
	if len(all) == 0 {
		t.Fatal("there are no pages")
	}
	return all
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

func parse(name string, source []byte) page {
	p := page{name: name}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.FencedCodeBlock:
			if n.Info != nil {
				p.blocks = append(p.blocks, block{string(n.Info.Value(source)), string(n.Lines().Value(source))})
			}
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for _, p := range all {
		for _, link := range p.links {
			if strings.Contains(link, ":") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(p.name), file)
			if file == "" {
				target = p.name
			}
			hasAnchor := func(q page) bool { return q.name == target && slices.Contains(q.anchors, anchor) }
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				t.Errorf("%s links to %s, which is not there", p.name, link)
			} else if anchor != "" && !slices.ContainsFunc(all, hasAnchor) {
				t.Errorf("%s links to %s, which has no such heading", p.name, link)
			}
		}
	}
}
