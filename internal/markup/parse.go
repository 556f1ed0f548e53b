// Package markup parses the markdown of messages. [Tags] extracts the @tags, [Render] produces safe HTML, and [Preview]
// a one-line summary. Tags and Render share one parser, so what is shown as a tag is exactly what addressed someone.
//
// The dialect is GitHub's, minus whatever would hide part of a message from its reader: HTML and link definitions stay
// text, and so does a table that would drop a cell.
package markup

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// parse returns a body's tree, and the source that the tree points into.
func parse(body string) (ast.Node, []byte) {
	source := sourceOf(body)
	return markdown().Parse(text.NewReader(source)), source
}

func sourceOf(body string) []byte {
	return []byte(strings.ReplaceAll(strings.TrimPrefix(body, "\ufeff"), "\r\n", "\n"))
}

var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		withBlocks(),
		parser.WithInlineParsers(inOrder(
			extension.NewTaskCheckBoxParser(),
			parser.NewCodeSpanParser(),
			parser.NewLinkParser(),
			parser.NewAutoLinkParser(),
			parser.NewEmphasisParser(),
			extension.NewStrikethroughParser(),
			extension.NewLinkifyParser(),
		)...),
		parser.WithParagraphTransformers(inOrder(losslessTables{extension.NewTableParagraphTransformer()})...),
		parser.WithASTTransformers(inOrder(extension.NewTableASTTransformer(), tagger{})...),
	)
})

// withBlocks gives a parser the dialect's blocks, and any others.
func withBlocks(others ...any) parser.Option {
	return parser.WithBlockParsers(inOrder(append(others,
		parser.NewSetextHeadingParser(),
		parser.NewThematicBreakParser(),
		depthLimited{parser.NewListParser()},
		parser.NewListItemParser(),
		parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(),
		parser.NewFencedCodeBlockParser(),
		depthLimited{parser.NewBlockquoteParser()},
		parser.NewParagraphParser(),
	)...)...)
}

func inOrder(values ...any) []util.PrioritizedValue {
	ordered := make([]util.PrioritizedValue, len(values))
	for i, value := range values {
		ordered[i] = util.Prioritized(value, i)
	}
	return ordered
}

const maxDepth = 24

// depthLimited caps the nesting of quotes and lists, since each level adds work on every later line.
type depthLimited struct{ parser.BlockParser }

func (s depthLimited) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// losslessTables leaves a table as text if a row is wider than the header, whose
// width it would be cut to, or if padding its short rows would take more cells than it has bytes.
type losslessTables struct{ parser.ParagraphTransformer }

func (w losslessTables) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := paragraph.Lines()
	columns := 0
	size := 0
	for i := range lines.Len() {
		segment := lines.At(i)
		line := bytes.TrimSpace(segment.Value(reader.Source()))
		size += len(line)
		if columns == 0 && i > 0 && bytes.ContainsRune(line, '-') && len(bytes.Trim(line, "|-: \t")) == 0 {
			columns = cells(line)
		}
		if columns > 0 && cells(line) > columns {
			return
		}
	}
	if columns > 0 && columns*lines.Len() <= size {
		w.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}

func cells(row []byte) int {
	row = bytes.TrimSuffix(bytes.TrimPrefix(row, []byte("|")), []byte("|"))
	return 1 + bytes.Count(row, []byte("|")) - bytes.Count(row, []byte(`\|`))
}
