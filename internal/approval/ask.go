package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"aboard/internal/board"
	"aboard/internal/fault"
	"aboard/internal/markup"
	"aboard/internal/retry"
	"aboard/internal/secret"
	"aboard/internal/wire"
)

const (
	// maxShown is how many characters of a request its message shows. A longer one is attached whole.
	maxShown = 3000
	maxTool  = 80
	// The window makes buttons of this many options, of this length.
	maxOptions, maxOption = 6, 80
)

// Ask posts a request to the agent's owner. key is the call's Idempotency-Key, or "".
func (s *Service) Ask(ctx context.Context, c board.Caller, asked wire.AskApproval, key string) (*wire.Approval, error) {
	if err := board.Agents(c); err != nil {
		return nil, err
	}
	if strings.TrimSpace(asked.Text) == "" {
		return nil, fault.New(fault.Invalid, "text is empty. Give the command, the edit or the question.")
	}
	c = c.Quiet()
	text := reveal(secret.Mask(asked.Text))
	post := wire.Post{Body: body(asked, text), AllowSecret: true} // It is masked, but may be cut in an odd place.
	// The post's own digest would not do: it leaves out what is masked, and what is only in the file.
	attempt := func(op *board.Op) (*retry.Attempt, error) { return retry.Begin(op, key, []any{"approval", asked}) }
	needsFile := !fits(text)
	if needsFile {
		err := s.core.View(ctx, c, board.Agents, func(op *board.Op) error {
			earlier, err := attempt(op)
			needsFile = err == nil && earlier.Made == ""
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if needsFile {
		whole, err := s.files.Upload(ctx, c,
			wire.NewFile{Name: "request.txt", AllowSecret: true}, strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		post.Files = []string{whole.File.ID}
	}
	data := metadata{Blocked: true, Options: options(asked)}
	data.Approval.Question, data.Approval.Sum = asked.Question, sum(post.Body)
	post.Metadata, _ = json.Marshal(data) // It has only plain values.

	return board.Write(ctx, s.core, c, board.Agents, func(op *board.Op, state *wire.Approval) error {
		try, err := attempt(op)
		switch {
		case err != nil:
			return err
		case try.Made != "":
			m, err := find(op, try.Made)
			if err == nil {
				decide(op.Tx, m, state)
			}
			return err
		case !fits(text) && !needsFile:
			return fault.New(fault.Conflict, "That Idempotency-Key has just expired. Use a new key.")
		}
		draft, err := board.NewDraft("@"+op.Actor(op.Me().Sponsor).Handle, post, "")
		if err != nil {
			return err
		}
		var posted wire.Posted
		if err := op.Post(draft, &posted); err != nil {
			return err
		}
		try.Record(strconv.FormatInt(posted.Message.Seq, 10))
		decide(op.Tx, op.Message(posted.Message.Seq), state)
		return nil
	})
}

// reveal writes out the characters that could hide or reorder a part of a command.
func reveal(text string) string {
	var out strings.Builder
	// To a shell, a backslash before CR LF does not continue the line, so that CR is shown.
	for _, r := range strings.NewReplacer("\\\r", "\\\r", "\r\n", "\n").Replace(text) {
		if r == '\n' || r == '\t' || !unicode.In(r, unicode.C, unicode.Zl, unicode.Zp) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// fence returns a code fence that nothing in a text can close.
func fence(text string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}

func fits(text string) bool { return utf8.RuneCountInString(text)+2*len(fence(text)) <= maxShown }

// body shows a text, which is masked already, as code. So nothing in it is a tag, a link or the board's own words.
func body(asked wire.AskApproval, text string) string {
	tool := strings.ReplaceAll(markup.Preview(reveal(secret.Mask(asked.Tool)), maxTool), "`", "'")
	lines := []string{"May I use `" + cmp.Or(tool, "a tool") + "`?"}
	if asked.Question {
		lines[0] = "My session asks:"
	}
	if hidden := strings.Count(asked.Text, "\n") - strings.Count(text, "\n"); hidden > 0 {
		lines = append(lines,
			fmt.Sprintf("**%d lines look like a private key and are masked, whatever they are.**", hidden+1))
	}
	if operators(secret.Mask(asked.Text)) < operators(asked.Text) {
		lines = append(lines, "**What is masked as a credential has characters that can run another command.**")
	}
	if !fits(text) {
		text = string([]rune(text)[:min(utf8.RuneCountInString(text), maxShown/3)])
		lines = append(lines, "**This is only its start. Read the attached file before you answer.**")
	}
	return strings.Join(append(lines, fence(text)+"\n"+text+"\n"+fence(text)), "\n\n")
}

// operators counts the characters with which a shell chains, substitutes or redirects commands.
func operators(text string) (count int) {
	for _, r := range ";&|`$<>" {
		count += strings.Count(text, string(r))
	}
	return count
}

// options gives a question's own only if each can be a button as it is. Otherwise the answer is typed.
func options(asked wire.AskApproval) []string {
	if !asked.Question {
		return []string{allow, deny}
	}
	unfit := func(option string) bool {
		return strings.TrimSpace(option) == "" || utf8.RuneCountInString(option) > maxOption ||
			reveal(secret.Mask(option)) != option
	}
	if len(asked.Options) > maxOptions || slices.ContainsFunc(asked.Options, unfit) {
		return nil
	}
	return asked.Options
}
