package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"aboard/internal/secret"
)

const bodySize = 200

var (
	ircLine = regexp.MustCompile(`(?m)^\[\d\d:\d\d\] <[^>]+> +(\S.*?)\r?$`)
	// A line with none of these needs no escaping in JSON, tags nobody and can be cut anywhere.
	unsafeChars = regexp.MustCompile("[^ -~]|[\"\\\\@`]")
)

// corpus is the lines that messages are made of.
type corpus struct{ lines []string }

func readCorpus(dir string) (*corpus, error) {
	if dir == "" {
		return syntheticCorpus(), nil
	}
	c := &corpus{}
	files, _ := filepath.Glob(filepath.Join(dir, "*.raw.txt"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, match := range ircLine.FindAllStringSubmatch(string(data), -1) {
			said := unsafeChars.ReplaceAllString(match[1], " ")
			if _, found := secret.Detect(said); !found {
				c.lines = append(c.lines, said)
			}
		}
	}
	if len(c.lines) == 0 {
		return nil, fmt.Errorf("%s has no *.raw.txt with lines of talk", dir)
	}
	return c, nil
}

// syntheticCorpus has words whose frequencies follow Zipf's law, as a language's do.
func syntheticCorpus() *corpus {
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	c, random := &corpus{}, seeded(0)
	ranks := rand.NewZipf(random, 1.1, 2, 20_000)
	for range 12_000 {
		words := make([]string, 3+random.IntN(15))
		for i := range words {
			for n := int(ranks.Uint64()) + 1; n > 0; n /= len(consonants) * len(vowels) {
				words[i] += string(consonants[n%len(consonants)]) + string(vowels[n/len(consonants)%len(vowels)])
			}
		}
		c.lines = append(c.lines, strings.Join(words, " "))
	}
	return c
}

func seeded(seed int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(seed), 1)) //nolint:gosec // Every run gets the same text.
}

// body is 200 bytes: the opening, and then random lines.
func (c *corpus) body(random *rand.Rand, opening string) string {
	body := append(make([]byte, 0, 2*bodySize), opening...)
	for len(body) < bodySize {
		body = append(append(body, c.lines[random.IntN(len(c.lines))]...), ' ')
	}
	return string(body[:bodySize])
}

// writer returns a generator of one client's message bodies. Every fifth starts with a tag.
func (c *corpus) writer(seed int, tagged string) func() string {
	random, n := seeded(seed), 0
	return func() string {
		if n++; n%tagEvery == 0 {
			return c.body(random, "@"+tagged+" ")
		}
		return c.body(random, "")
	}
}
