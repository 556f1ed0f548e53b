package docs_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"aboard/internal/cli"
)

// An invocation starts a line, or follows a pipe, a variable or a program that runs it.
var invocation = regexp.MustCompile(`(?m)(?:^\s*(?:\$ )?|[|(] ?|&& |=\S+ |go run \./cmd/|-u \w+ )aboard( .*)`)

func TestEveryCommandAndFlagThatIsShownExists(t *testing.T) {
	checked := 0
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if !strings.HasPrefix(b.info, "sh") {
				continue
			}
			for _, match := range invocation.FindAllStringSubmatch(strings.ReplaceAll(b.code, "\\\n", " "), -1) {
				checked++
				if unknown := unknownWord(match[1]); unknown != "" {
					t.Errorf("%s: there is no %q in `aboard%s`", p.name, unknown, match[1])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no command was found")
	}
}

func TestAStaleCommandOrFlagIsNoticed(t *testing.T) {
	for line, want := range map[string]string{
		"shout general hi":                 "shout",
		"admin lnik":                       "lnik",
		"inbox --ack --wiat=1s":            "--wiat",
		"inbox [--akc]":                    "--akc",
		`post general "--x y" | jq --raw`:  "",
		"hold db -- make --jobs 2 # --why": "",
	} {
		if got := unknownWord(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// unknownWord gives the first command or flag in the arguments that the program does not have.
func unknownWord(arguments string) string {
	// The error is for a quote that closes on a later line. The words before it are still returned.
	words, _ := shellquote.Split(arguments)
	command := cli.Root()
	for _, word := range words {
		word = strings.Trim(word, "[]…);")
		flag, _, _ := strings.Cut(word, "=")
		switch {
		case slices.Contains([]string{"--", "|", "||", "&&", "#", ">", "&"}, word):
			return ""
		case strings.HasPrefix(flag, "--"):
			if command.Flag(flag[2:]) == nil && flag != "--help" && !strings.Contains(flag, " ") {
				return flag
			}
		case command.HasSubCommands() && word == strings.ToLower(word):
			i := slices.IndexFunc(command.Commands(), func(c *cobra.Command) bool {
				return c.Name() == word || c.HasAlias(word)
			})
			if i < 0 {
				return word
			}
			command = command.Commands()[i]
		}
	}
	return ""
}
