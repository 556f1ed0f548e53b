package overlap

import (
	"regexp"
	"strings"
	"sync"

	"aboard/internal/board"
	"aboard/internal/glob"
	"aboard/internal/wire"
)

// doubt is a spelling that a file could have, but that is far more likely meant as something else.
type doubt struct {
	spelling *regexp.Regexp
	advice   string
}

var doubts = sync.OnceValue(func() []doubt {
	return []doubt{
		{regexp.MustCompile(`(\.[A-Za-z]\w*|[/*])[,; ]+\S*[./][\w*]`), "Give each path as a key of its own."},
		{regexp.MustCompile(`\.[A-Za-z]\w*(:|#L)[0-9][-:L0-9]*$`), "A hold is on a whole file, so leave out the line."},
		{regexp.MustCompile(`[0-9]\+$`), "For the next number, hold a key with no path:, such as migration-028+."},
		{regexp.MustCompile("^[\"'`]"), "Leave out the quotes."},
	}
})

// warnOfOddPaths tells a hand of the holds that it has been granted and that probably protect nothing.
func warnOfOddPaths(op *board.Op, keys []string) {
	for _, key := range keys {
		path, isPath := strings.CutPrefix(key, glob.KeyPrefix)
		for _, d := range doubts() {
			if isPath && d.spelling.MatchString(path) {
				op.Warn(wire.WarnOddKey, "%q holds only a path of exactly that name. %s", key, d.advice)
				break
			}
		}
	}
}
