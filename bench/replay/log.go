package main

import (
	"fmt"
	"regexp"
	"strings"

	"aboard/internal/handle"
)

// owner is the person whose board a day is replayed on.
const owner = "replay-owner"

// line is one chat message, converted for posting.
type line struct {
	number  int // in its file, from 0
	from    string
	body    string
	to      string // the other speaker that it opens by naming, or ""
	answers int    // the number of the line that it answers, or -1
}

var (
	chatLine        = regexp.MustCompile(`^\[\d\d:\d\d\] (?:<([^>]+)>| \* (\S+)) (.*\S.*)$`)
	addresseePrefix = regexp.MustCompile(`^([^\s:,]+)[:,]`)
)

// parse reads a log and its reply links. Each nick becomes a handle, and an
// opening "nick:" or "nick," becomes a tag. Joins, parts and blank lines are left out.
func parse(log, links string) []line {
	answers := map[int]int{}
	for link := range strings.Lines(links) {
		var earlier, later int
		if _, err := fmt.Sscan(link, &earlier, &later); err == nil && earlier < later {
			answers[later] = earlier
		}
	}

	var lines []line
	handles, taken := map[string]string{}, map[string]bool{owner: true}
	for number, text := range strings.Split(log, "\n") {
		match := chatLine.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		nick := strings.ToLower(match[1] + match[2])
		if handles[nick] == "" {
			name := handle.Slug(nick)
			if name == "" {
				name = "nick"
			}
			name = handle.Free(name, func(name string) bool { return taken[name] || handle.Reserved(name) })
			handles[nick], taken[name] = name, true
		}
		l := line{number: number, from: handles[nick], body: match[3], answers: -1}
		if earlier, linked := answers[number]; linked {
			l.answers = earlier
		}
		lines = append(lines, l)
	}

	for i, l := range lines {
		match := addresseePrefix.FindStringSubmatch(l.body)
		if match == nil {
			continue
		}
		if to := handles[strings.ToLower(match[1])]; to != "" && to != l.from {
			lines[i].to, lines[i].body = to, "@"+to+l.body[len(match[1]):]
		}
	}
	return lines
}
