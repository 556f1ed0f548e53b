package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// sampled is roughly how many queries of each kind are made.
const sampled = 500

var (
	ircLine = regexp.MustCompile(`(?m)^\[\d\d:\d\d\] <([^>]+)> +(\S.*?)\r?$`)
	// A token is rare if the pattern's group occurs on one line only. For a word the group is its first five letters,
	// since "arrows" is not rare where "arrow" is common.
	identifier = regexp.MustCompile(`^([a-z0-9]+(?:[-_./][a-z0-9]+)+)$`)
	longWord   = regexp.MustCompile(`^([a-z]{5})[a-z]+$`)
)

type line struct{ nick, text string }

func readIRC(dir string) ([]line, error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.raw.txt"))
	var lines []line
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, match := range ircLine.FindAllStringSubmatch(strings.ToValidUTF8(string(data), "?"), -1) {
			lines = append(lines, line{match[1], match[2]})
		}
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s has no *.raw.txt with lines of talk", dir)
	}
	return lines, nil
}

// irc posts every log into one channel, and searches for tokens that occur on only one line.
func (b *bench) irc(ctx context.Context, dir string) error {
	lines, err := readIRC(dir)
	if err != nil {
		return err
	}
	c, err := b.newBoard(ctx)
	if err != nil {
		return err
	}
	var all strings.Builder
	seqByWord := map[string]int64{}
	for _, l := range lines {
		message, err := c.post(ctx, l.nick, l.text)
		if err != nil {
			return err
		}
		lower := strings.ToLower(l.text)
		all.WriteString(lower + "\n")
		for word := range strings.FieldsSeq(lower) {
			seqByWord[word] = message.Seq
		}
	}
	for _, probe := range []struct {
		name, form string
		shape      *regexp.Regexp
	}{
		{"a rare word", "%s", longWord},
		{"a rare word in a question", "what was the problem with %s?", longWord},
		{"an identifier", "%s", identifier},
		{"an identifier in a question", "what was the problem with %s?", identifier},
	} {
		words := slices.DeleteFunc(slices.Sorted(maps.Keys(seqByWord)), func(word string) bool {
			match := probe.shape.FindStringSubmatch(word)
			return match == nil || strings.Count(all.String(), match[1]) != 1
		})
		var first mean
		for some := range slices.Chunk(words, max(1, len(words)/sampled)) {
			found, err := c.search(ctx, fmt.Sprintf(probe.form, some[0]))
			if err != nil {
				return err
			}
			first.check(len(found) > 0 && found[0].Seq == seqByWord[some[0]])
		}
		fmt.Printf("%-28s its line first for %s\n", probe.name, &first)
	}
	return nil
}
