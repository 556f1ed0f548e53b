package markup

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Tag is an @handle or an @handle:hand, in lower case. It may name nobody.
type Tag struct{ Handle, Hand string }

// atSigns has the full-width sign too, which East Asian keyboards give.
const atSigns = "@＠"

// Tags lists the tags in a body, in order and without repeats. Code and URLs hold none.
func Tags(body string) []Tag {
	if !strings.ContainsAny(body, atSigns) {
		return nil
	}
	var tags []Tag
	document, _ := parse(body)
	for _, node := range collect[*tagNode](document) {
		if !slices.Contains(tags, node.tag) {
			tags = append(tags, node.tag)
		}
	}
	return tags
}

// collect lists the nodes of one type that are not inside a code span.
func collect[T ast.Node](root ast.Node) []T {
	var nodes []T
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if node.Kind() == ast.KindCodeSpan {
			return ast.WalkSkipChildren, nil
		}
		if wanted, ok := node.(T); ok && entering {
			nodes = append(nodes, wanted)
		}
		return ast.WalkContinue, nil
	})
	return nodes
}

var kindTag = ast.NewNodeKind("Tag")

// tagNode wraps the text of a tag.
type tagNode struct {
	ast.BaseInline
	tag   Tag
	known bool
}

func (*tagNode) Kind() ast.NodeKind { return kindTag }

func (n *tagNode) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// tagger finds tags once the tree is built, since only then is it known
// whether an underscore beside one is emphasis or part of a name.
type tagger struct{}

func (tagger) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	source := reader.Source()
	for _, node := range collect[*ast.Text](document) {
		if node.Parent() != nil {
			joinFollowing(node)
			splitTags(node, source)
		}
	}
}

// joinFollowing merges adjacent text nodes that the parser split at characters which turned out not to be markup.
func joinFollowing(node *ast.Text) {
	for !node.SoftLineBreak() && !node.HardLineBreak() {
		next, ok := node.NextSibling().(*ast.Text)
		if !ok || next.Segment.Start != node.Segment.Stop {
			return
		}
		node.Segment.Stop = next.Segment.Stop
		node.SetSoftLineBreak(next.SoftLineBreak())
		node.SetHardLineBreak(next.HardLineBreak())
		node.Parent().RemoveChild(node.Parent(), next)
	}
}

// splitTags moves each tag of node, and the text before it, into nodes of their own.
func splitTags(node *ast.Text, source []byte) {
	parent := node.Parent()
	start := node.Segment.Start
	stop := node.Segment.Stop
	first := start
	for at := start; at < stop; at++ {
		sign, size := utf8.DecodeRune(source[at:stop])
		if !strings.ContainsRune(atSigns, sign) {
			continue
		}
		before := source[:at]
		if at == first {
			before = skipEmphasis(node, before)
		}
		tag, length := readTag(source[at+size : stop])
		end := at + size + length
		afterTag := start > first && at == start+1 && source[start] == '/' // as in @ada/@scout
		if length == 0 || !afterTag && !opensTag(before, source[end:]) {
			continue
		}
		tagged := &tagNode{tag: tag}
		tagged.AppendChild(tagged, ast.NewTextSegment(text.NewSegment(at, end)))
		parent.InsertBefore(parent, node, ast.NewTextSegment(text.NewSegment(start, at)))
		parent.InsertBefore(parent, node, tagged)
		start = end
	}
	node.Segment = node.Segment.WithStart(start)
}

// skipEmphasis drops, from the source before a text node, the marks that open or close emphasis there.
func skipEmphasis(node ast.Node, before []byte) []byte {
	for {
		previous := node.PreviousSibling()
		emphasis, ok := node.Parent().(*ast.Emphasis)
		if previous == nil && ok {
			before = before[:len(before)-emphasis.Level]
			node = emphasis
			continue
		}
		for {
			emphasis, ok = previous.(*ast.Emphasis)
			if !ok {
				return before
			}
			before = before[:len(before)-emphasis.Level]
			previous = emphasis.LastChild()
		}
	}
}

// opensTag reports whether an @ and a name between these texts are a tag, and not part of an address, a path or a name.
func opensTag(before, after []byte) bool {
	r, size := utf8.DecodeLastRune(before)
	earlier, _ := utf8.DecodeLastRune(before[:len(before)-size])
	// When a domain follows, the two cases below are email addresses and not tags.
	domain := len(after) > 1 && after[0] == '.' && after[1] < utf8.RuneSelf && alphanumeric(rune(after[1]))
	switch {
	case unspaced(r), earlier == '\\' && strings.ContainsRune("nrt", r): // A model may type a line break as \n.
		return !domain
	case r == '.', r == '-' && earlier == '-':
		return !domain && len(before) > 1 && !unicode.IsSpace(earlier) && earlier != '/'
	}
	return !alphanumeric(r) && !unicode.Is(unicode.Mn, r) && !strings.ContainsRune(atSigns+`/\_-`, r)
}

// readTag reads what follows an @. The length is 0 if that is no tag.
func readTag(rest []byte) (tag Tag, length int) {
	tag.Handle, length = readName(rest)
	if after, ok := bytes.CutPrefix(rest[length:], []byte(":")); ok && length > 0 {
		var size int
		tag.Hand, size = readName(after)
		if size > 0 {
			length += 1 + size
		}
	}
	return tag, length
}

// readName returns a name and its length in bytes. It returns none that goes on
// as a path or an identifier does: @types/node, @snake_case.
func readName(rest []byte) (name string, length int) {
	after := bytes.TrimLeftFunc(rest, func(r rune) bool {
		r = narrow(r)
		return r == '-' || r < utf8.RuneSelf && alphanumeric(r)
	})
	typed := bytes.TrimRight(rest[:len(rest)-len(after)], "-－")
	for _, joint := range []string{"/", "_", `\_`} {
		if tail, ok := bytes.CutPrefix(rest[len(typed):], []byte(joint)); ok {
			if r, _ := utf8.DecodeRune(tail); alphanumeric(r) && !unspaced(r) {
				return "", 0
			}
		}
	}
	name = strings.ToLower(strings.Map(narrow, string(typed)))
	if strings.HasPrefix(name, "-") {
		return "", 0
	}
	return name, len(typed)
}

// narrow returns the ASCII form of a full-width character.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// unspaced reports whether a character is of a script that puts no space before a tag.
func unspaced(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Prefix puts a tag before a body: on its first line, unless that would change how the body reads.
func Prefix(tag, body string) string {
	document, _ := parse(body)
	if first := document.FirstChild(); first != nil && first.Kind() != ast.KindParagraph {
		return tag + "\n\n" + body
	}
	return tag + " " + body
}
