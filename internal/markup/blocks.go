package markup

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Block is a heading, a paragraph, a list or the like that is inside no other.
type Block struct {
	// Source runs up to the next block.
	Source string
	// Level is 1 to 6 for a heading, whose text is Heading, and otherwise 0.
	Level   int
	Heading string
}

var (
	// outline knows comments, unlike a message's parser, so that a heading inside one is none.
	outline = sync.OnceValue(func() parser.Parser {
		return parser.NewParser(withBlocks(comments{parser.NewHTMLBlockParser()}))
	})
	frontMatter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^---\n[\w-]+:(?s:.*?)\n---\n+`) })
)

// comments keeps a parser of HTML to comments. Any other tag would swallow a heading on the next line.
type comments struct{ parser.BlockParser }

// Open begins a block at a line that starts a comment.
func (c comments) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimSpace(line), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, context)
}

// Blocks divides a document into its blocks, of which its front matter is one. Together they are all of it,
// with \n for \r\n.
func Blocks(document string) []Block {
	source := sourceOf(document)
	if front := frontMatter().Find(source); front != nil {
		return append([]Block{{Source: string(front)}}, blocksOf(source[len(front):])...)
	}
	return blocksOf(source)
}

func blocksOf(source []byte) (blocks []Block) {
	tree := outline().Parse(text.NewReader(source))
	var starts []int
	for node := tree.FirstChild(); node != nil; node = node.NextSibling() {
		var block Block
		at := node.Pos()
		if heading, ok := node.(*ast.Heading); ok {
			block.Level = heading.Level
			block.Heading = strings.Join(strings.FieldsFunc(string(heading.Lines().Value(source)), blank), " ")
			if heading.Lines().Len() > 0 {
				at = heading.Lines().At(0).Start
			}
		}
		start := bytes.LastIndexByte(source[:max(at, 0)], '\n') + 1
		if len(starts) == 0 {
			start = 0
		} else if start <= starts[len(starts)-1] {
			continue // The parser gives it no position of its own, so it stays with the block before.
		}
		blocks, starts = append(blocks, block), append(starts, start)
	}
	starts = append(starts, len(source))
	for i := range blocks {
		blocks[i].Source = string(source[starts[i]:starts[i+1]])
	}
	return blocks
}
