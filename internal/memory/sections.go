package memory

import (
	"slices"
	"strings"
	"unicode/utf8"

	"aboard/internal/markup"
)

// pageLevel is the deepest heading that always starts a page. A deeper one does if its section would not fit.
const pageLevel = 2

// section is a part of a markdown file that fits in a page.
type section struct {
	// headings are those that it is under, outermost first.
	headings []string
	text     string
}

// sectionsOf splits a markdown file at its headings.
func sectionsOf(document string) []section {
	blocks := markup.Blocks(document)
	sections := divide(blocks, nil, 1)
	// The first # heading usually names the whole file, and would only lengthen the title of each section under it.
	if first := slices.IndexFunc(blocks, func(b markup.Block) bool { return b.Level == 1 }); first >= 0 {
		for i, s := range sections {
			if len(s.headings) > 1 && s.headings[0] == blocks[first].Heading {
				sections[i].headings = s.headings[1:]
			}
		}
	}
	return sections
}

// divide splits blocks at the headings of a level, and those parts at deeper ones.
func divide(blocks []markup.Block, headings []string, level int) (sections []section) {
	if text := sourceOf(blocks); level > pageLevel && len(text) <= MaxPage {
		return []section{{headings, text}}
	}
	if !slices.ContainsFunc(blocks, func(b markup.Block) bool { return b.Level >= level }) {
		for _, text := range pack(blocks) {
			sections = append(sections, section{headings, text})
		}
		return sections
	}
	for len(blocks) > 0 {
		end := 1
		for end < len(blocks) && blocks[end].Level != level {
			end++
		}
		first, under := blocks[0], headings
		if first.Level == level && first.Heading != "" {
			under = append(slices.Clone(headings), first.Heading)
		}
		// A heading with nothing but subsections makes no page of its own.
		if end > 1 || end == len(blocks) || first.Level == 0 || first.Level >= level {
			sections = append(sections, divide(blocks[:end], under, level+1)...)
		}
		blocks = blocks[end:]
	}
	return sections
}

func sourceOf(blocks []markup.Block) string {
	var text strings.Builder
	for _, b := range blocks {
		text.WriteString(b.Source)
	}
	return trimLines(text.String())
}

// pack fills pages with whole blocks, and cuts only a block that is longer than a page.
func pack(blocks []markup.Block) (texts []string) {
	var page string
	for _, b := range blocks {
		if size := len(trimLines(b.Source)); len(page)+size > MaxPage && size <= MaxPage {
			texts, page = append(texts, trimLines(page)), ""
		}
		page += b.Source
		for len(trimLines(page)) > MaxPage {
			end := cutPoint(page)
			texts, page = append(texts, trimLines(page[:end])), page[end:]
		}
	}
	return slices.DeleteFunc(append(texts, trimLines(page)), func(text string) bool { return trim(text) == "" })
}

// cutPoint returns where to end a page of a longer text: after a line, or else a word, or else a character.
func cutPoint(text string) int {
	for _, gap := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(text[:MaxPage], gap); at >= MaxPage/2 {
			return at + 1
		}
	}
	end := MaxPage
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// trimLines drops the blank lines around a text, and keeps the indent of its first.
func trimLines(text string) string { return strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n") }
