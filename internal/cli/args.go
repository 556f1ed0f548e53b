package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aboard/internal/secret"
)

// No request may be larger, so more input than this is a mistake.
const maxInputBytes = 256 << 10

// namedArgs validates positional arguments against their names. "[NAME]" is optional, and "NAME..." takes all the rest.
func namedArgs(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		for i, name := range names {
			missing := i >= len(args) || (!strings.Contains(name, "...") && strings.TrimSpace(args[i]) == "")
			if missing && !strings.HasPrefix(name, "[") {
				hint := ""
				if name == "CHANNEL" {
					hint = " (leave out its #, which starts a comment in a shell)"
				}
				return fmt.Errorf("%s is missing%s", strings.TrimSuffix(name, "..."), hint)
			}
		}
		if len(args) > len(names) && !strings.Contains(strings.Join(names, ""), "...") {
			return fmt.Errorf("%q is an argument too many; it takes %s",
				secret.Mask(args[len(names)]), cmp.Or(strings.Join(names, " "), "none"))
		}
		return nil
	}
}

// readText joins arguments into a text, or reads it from standard input if they are a lone dash.
func readText(cmd *cobra.Command, args []string) (string, error) {
	text := strings.Join(args, " ")
	if text == "-" {
		return decodeText(cmd.InOrStdin(), "standard input")
	}
	return text, checkUTF8(text)
}

// decodeText reads UTF-8, or UTF-16 that starts with a byte order mark. name is for its errors.
func decodeText(from io.Reader, name string) (string, error) {
	decoded := transform.NewReader(from, unicode.BOMOverride(transform.Nop))
	input, err := io.ReadAll(io.LimitReader(decoded, maxInputBytes+1))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	if len(input) > maxInputBytes {
		return "", fmt.Errorf("%s is longer than %d KiB, which is more than a board takes as text; "+
			"`aboard post` and `aboard dm` send up to 10 MiB with --file", name, maxInputBytes>>10)
	}
	text := strings.TrimRight(strings.ReplaceAll(string(input), "\r\n", "\n"), "\n")
	return text, checkUTF8(text)
}

func checkUTF8(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8; convert it, with iconv for one")
	}
	return nil
}

// durationFlag is a flag for a length of time, as 90s or 1h30m. A bare number is seconds, as in the API.
type durationFlag time.Duration

func (s *durationFlag) Set(typed string) error {
	typed = strings.ToLower(strings.TrimSpace(typed))
	if _, err := strconv.ParseFloat(typed, 64); err == nil {
		typed += "s"
	}
	length, err := time.ParseDuration(typed)
	if err != nil || length < 0 {
		return errors.New("give a length of time such as 30s, 10m or 2h")
	}
	*s = durationFlag(length)
	return nil
}

func (s *durationFlag) String() string {
	if *s == 0 {
		return "0"
	}
	return time.Duration(*s).String()
}

func (s *durationFlag) Type() string { return "duration" }

func (s *durationFlag) seconds() int { return int(math.Ceil(time.Duration(*s).Seconds())) }
