package window

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// The formats in which a text file is highlighted.
const (
	formatDiff  = "diff"
	formatLog   = "log"
	formatPlain = "plain"
)

// fileLine is a line of a text file. Its Kind is heading, hunk, added, removed, error, warning or "".
type fileLine struct{ Kind, Text string }

// lazyPattern compiles a pattern on first use, and not each time that the program starts.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// terminalCode matches colours and cursor moves, titles and links, and the choice of a character set.
	terminalCode = lazyPattern(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[()][0-9A-Z]|[78=>])`)
	hunkStart    = lazyPattern(`(?m)^@@ -\d+(,\d+)? \+\d+(,\d+)? @@`)
	zeroCount    = lazyPattern(`(?i)\b(0|no) (errors?|fail\w*|warnings?)\b|\b(errors?|fail\w*|warnings?)[:=] ?0\b`)
	errorWord    = lazyPattern(
		`(?i:\b(errors?|fatal|panic|fail(ed|ures?)?|exception|traceback)\b)|\w(Error|Exception)\b|\bERR\b`)
	warningWord = lazyPattern(`(?i:\b(warn(ings?)?|deprecated)\b)|\wWarning\b`)
)

// formatOf judges a file by its name and its start. In source code, the word "error" marks nothing.
func formatOf(name, start string) string {
	name = strings.ToLower(name)
	switch ext := path.Ext(name); {
	case ext == ".diff" || ext == ".patch":
		return formatDiff
	case ext == ".log" || strings.Contains(name, ".log."):
		return formatLog
	case !slices.Contains([]string{"", ".txt", ".out", ".err"}, ext):
		return formatPlain
	case hunkStart().MatchString(terminalCode().ReplaceAllString(start, "")):
		return formatDiff
	}
	return formatLog
}

// fileLines splits a part of a file into lines, and marks them. continued is whether another part came before it.
func fileLines(text, format string, continued bool) []fileLine {
	text = strings.ReplaceAll(terminalCode().ReplaceAllString(text, ""), "\r\n", "\n")
	if format == formatLog {
		text = strings.ReplaceAll(text, "\r", "\n") // A progress bar redraws its line.
	}
	var lines []fileLine
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		lines = append(lines, fileLine{Text: showControls(line)})
	}
	switch format {
	case formatDiff:
		markDiff(lines, continued)
	case formatLog:
		markLog(lines)
	}
	return lines
}

// showControls writes out the characters that could hide or reorder a part of a line.
func showControls(line string) string {
	var out strings.Builder
	for _, r := range line {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// markDiff marks changes only within hunks, since a patch's own message may have a list.
func markDiff(lines []fileLine, inHunk bool) {
	starts := func(i int, prefix string) bool {
		return i >= 0 && i < len(lines) && strings.HasPrefix(lines[i].Text, prefix)
	}
	namesFile := func(i int) bool { return starts(i, "--- ") && starts(i+1, "+++ ") && starts(i+2, "@@") }
	for i := range lines {
		switch {
		case starts(i, "diff ") || namesFile(i) || namesFile(i-1):
			lines[i].Kind, inHunk = "heading", false
		case starts(i, "@@"):
			lines[i].Kind, inHunk = "hunk", true
		case inHunk && starts(i, "+"):
			lines[i].Kind = "added"
		case inHunk && starts(i, "-"):
			lines[i].Kind = "removed"
		}
	}
}

func markLog(lines []fileLine) {
	for i, line := range lines {
		switch text := zeroCount().ReplaceAllString(line.Text, ""); {
		case errorWord().MatchString(text):
			lines[i].Kind = "error"
		case warningWord().MatchString(text):
			lines[i].Kind = "warning"
		}
	}
}
