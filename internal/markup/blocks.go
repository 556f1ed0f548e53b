package markup

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Block is a heading, a paragraph, a list or the like that is inside no other.
type Block struct {
	// Source runs up to the next block.
	Source string
	// Level is 1 to 6 for a heading, whose text is Heading, and otherwise 0.
	Level   int
	Heading string
}

// Blocks divides a document into its blocks. Together they are all of it, with \n for \r\n.
func Blocks(document string) (blocks []Block) {
	tree, source := parse(document)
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
