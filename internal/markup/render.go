package markup

import (
	"html/template"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// Render returns a body as HTML that is safe to put in a page: it runs nothing,
// loads nothing and has no inline style. A tag that known accepts becomes
// <span class="tag" data-handle="…" data-hand="…">; known may be nil.
func Render(body string, known func(Tag) bool) template.HTML {
	document, source := parse(body)
	for _, node := range collect[*tagNode](document) {
		node.known = known != nil && known(node.tag)
	}
	var out strings.Builder
	_ = htmlRenderer().Render(&out, source, document) // a Builder takes every write
	return template.HTML(out.String())                //nolint:gosec // every piece of the body was escaped
}

var htmlRenderer = sync.OnceValue(func() renderer.Renderer {
	return renderer.NewRenderer(html.WithHardWraps(), renderer.WithNodeRenderers(inOrder(
		customRenderer{},
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(),
		html.NewRenderer(),
	)...))
})

// customRenderer renders tags, and the nodes whose default goldmark output is not restrictive enough.
type customRenderer struct{}

func (customRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	register(r, kindTag, renderTag)
	r.Register(ast.KindFencedCodeBlock, renderCode)
	r.Register(ast.KindCodeBlock, renderCode)
	register(r, ast.KindAutoLink, renderAutoLink)
	register(r, ast.KindLink, func(n *ast.Link, _ []byte) (string, string) { return anchor(n.Destination) })
	// An image is a link, since loading it would tell its host who is reading.
	register(r, ast.KindImage, func(n *ast.Image, _ []byte) (string, string) {
		open, end := anchor(n.Destination)
		if !n.HasChildren() {
			open += "image"
		}
		return open, end
	})
	register(r, east.KindTaskCheckBox, func(n *east.TaskCheckBox, _ []byte) (string, string) {
		if n.IsChecked {
			return `<input type="checkbox" aria-label="Done" checked disabled> `, ""
		}
		return `<input type="checkbox" aria-label="Not done" disabled> `, ""
	})
}

// register renders a kind of node as the HTML that goes before and after its children.
func register[T ast.Node](
	r renderer.NodeRendererFuncRegisterer, kind ast.NodeKind, around func(T, []byte) (open, end string),
) {
	r.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		piece, end := around(node.(T), source)
		if !entering {
			piece = end
		}
		_, err := w.WriteString(piece)
		return ast.WalkContinue, err
	})
}

func renderTag(n *tagNode, _ []byte) (open, end string) {
	if !n.known {
		return "", ""
	}
	open = `<span class="tag" data-handle="` + n.tag.Handle + `"`
	if n.tag.Hand != "" {
		open += ` data-hand="` + n.tag.Hand + `"`
	}
	return open + ">", "</span>"
}

func renderAutoLink(n *ast.AutoLink, source []byte) (open, end string) {
	target := n.URL(source)
	if n.AutoLinkType == ast.AutoLinkEmail {
		target = append([]byte("mailto:"), target...)
	}
	label := template.HTMLEscapeString(string(n.Label(source)))
	open, end = linkTo(util.URLEscape(target, false))
	if open == "" {
		return "&lt;" + label + "&gt;", ""
	}
	return open + label, end
}

// anchor links to a destination, or else shows it: agents often link to files of their repository.
func anchor(destination []byte) (open, end string) {
	open, end = linkTo(util.URLEscape(destination, true))
	if open == "" && len(destination) > 0 {
		return "", " (" + template.HTMLEscapeString(string(destination)) + ")"
	}
	return open, end
}

func linkTo(target []byte) (open, end string) {
	parsed, err := url.Parse(string(target))
	allowed := []string{"http", "https", "mailto"}
	if err != nil || !slices.Contains(allowed, parsed.Scheme) || parsed.Host+parsed.Opaque == "" {
		return "", ""
	}
	href := template.HTMLEscapeString(string(target))
	return `<a href="` + href + `" rel="nofollow noopener noreferrer" target="_blank">`, "</a>"
}

// renderCode lets a block take the focus, so that a keyboard can scroll it.
func renderCode(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var language []byte
	if fence, ok := node.(*ast.FencedCodeBlock); ok {
		language = fence.Language(source)
	}
	code := highlight(string(node.Lines().Value(source)), string(language))
	_, err := w.WriteString(`<pre class="chroma" tabindex="0"><code>` + code + "</code></pre>\n")
	return ast.WalkContinue, err
}
