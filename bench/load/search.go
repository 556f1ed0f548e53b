package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

const queriesPerKind = 15

var plainWord = regexp.MustCompile(`^[a-z]{2,}$`)

// queries returns words from among the 150 commonest, pairs of those, rarer words, and whole lines.
func (c *corpus) queries() []string {
	counts := map[string]int{}
	var long []string
	for _, line := range c.lines {
		words := slices.DeleteFunc(strings.Fields(strings.ToLower(line)), func(word string) bool {
			return !plainWord.MatchString(word)
		})
		for _, word := range words {
			counts[word]++
		}
		if len(words) >= 6 && len(line) <= bodySize/2 {
			long = append(long, line)
		}
	}
	ranked := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	var queries []string
	for i := range min(queriesPerKind, len(long), len(ranked)/10) {
		queries = append(queries, ranked[10*i], ranked[5*i]+" "+ranked[10*i+9],
			ranked[(i+1)*len(ranked)/(4*queriesPerKind)], long[i*len(long)/queriesPerKind])
	}
	return queries
}

func (b *bench) search() error {
	queries := b.corpus.queries()
	if len(queries) == 0 {
		return fmt.Errorf("%s has too little talk to make questions of", b.irc)
	}
	var cases []*benchCase
	for _, size := range []int{max(b.messages/10, 10_000), b.messages} {
		bc, err := b.newBoardClient("search", size)
		if err != nil {
			return err
		}
		found := 0
		search := func(bc *boardClient, _ int) (time.Duration, error) {
			query := url.QueryEscape(queries[bc.iteration%len(queries)])
			took, err := bc.as(bc.Crew[0], "GET /v1/search?q="+query, "", `"messages":[`)
			if bytes.Contains(bc.raw.answer.Bytes(), []byte(`"messages":[{`)) {
				found++
			}
			return took, err
		}
		c := bc.benchCase(fmt.Sprint(size, " messages"), len(queries), search)
		// A query made of stop words alone may find nothing.
		c.verify = func(total int) error {
			if 3*found < 2*total {
				return fmt.Errorf("only %d of %d searches found anything", found, total)
			}
			return nil
		}
		cases = append(cases, c)
	}
	f, err := b.compare("Searches by one client", cases...)
	if err != nil {
		return err
	}
	b.atMost("p95 of a search, with ten times the messages", f[1].p95/f[0].p95, 3)
	return nil
}
