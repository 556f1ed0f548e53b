package window

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"aboard/internal/board"
	"aboard/internal/handle"
	"aboard/internal/markup"
	"aboard/internal/wire"
)

const (
	maxOptions      = 6
	maxOptionLength = 80
)

// row is a message as one person sees it.
type row struct {
	wire.Message
	taskDetails
	HTML template.HTML
	// Kind is person, agent, system or webhook.
	Kind string
	// Aim is the tag that addresses the hand that wrote it, or "" if there is nobody to tag.
	Aim string
	// Extra is its metadata, if that holds more than the row shows.
	Extra string

	Attachments []attachment

	Options []option
	// Permission is whether it is a request for approval that is allowed or denied, and not a question.
	Permission bool
	// Chosen is the option that its answer gave, or "".
	Chosen string

	Mine bool
	// ForMe highlights a message that addresses the reader by a tag, and not just by being in their thread.
	ForMe bool
	// Target is the message that the address names, and FirstUnread the one under the divider.
	Target, FirstUnread bool
}

// option is an answer that a question offers. The first has the Number 1.
type option struct {
	Text   string
	Number int
}

func (r *reader) rows(messages []wire.Message) []row {
	rows := make([]row, len(messages))
	for i, m := range messages {
		rows[i] = r.row(m)
	}
	return rows
}

func (r *reader) row(m wire.Message) row {
	row := row{Message: m, Kind: "agent", Mine: m.FromID == r.Me.ID}
	switch {
	case m.Via != "":
		row.Kind = m.Via
	case m.Human:
		row.Kind = "person"
	}
	if m.Body == nil {
		return row
	}
	row.Attachments = r.attachments(m.Files)
	if row.Kind == "webhook" {
		row.HTML = markup.Render(*m.Body, nil)
		return row
	}
	body := *m.Body
	if pressed := row.readMetadata(); pressed {
		body = escapeOption(body)
	}
	if len(m.Files) > 0 && body == board.FilesOnly {
		body = ""
	}
	row.HTML = markup.Render(body, func(tag markup.Tag) bool {
		if row.Crew {
			return false
		}
		row.ForMe = m.Addressed
		return r.named[tag.Handle] != nil || handle.Everyone(tag.Handle) || handle.Leads(tag.Handle)
	})
	if author := r.named[m.From]; author != nil && !row.Mine {
		row.Aim = m.ReplyTag([]wire.Actor{*author})
	}
	row.findChosen()
	return row
}

// readMetadata reports whether the message was made by pressing an option.
func (r *row) readMetadata() (pressed bool) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(r.Metadata, &fields) != nil {
		return false
	}
	if r.Raised {
		delete(fields, "blocked")
	}
	if r.Approval != "" {
		var asked struct{ Question bool }
		r.Permission = json.Unmarshal(fields["approval"], &asked) == nil && !asked.Question &&
			string(fields["options"]) == `["Allow","Deny"]`
		delete(fields, "approval")
	}
	pressed = r.Human && json.Unmarshal(fields["option"], new(int)) == nil
	if pressed {
		delete(fields, "option")
	}
	var options []string
	invalid := func(option string) bool {
		return strings.TrimSpace(option) == "" || utf8.RuneCountInString(option) > maxOptionLength
	}
	if json.Unmarshal(fields["options"], &options) == nil && len(options) <= maxOptions &&
		!slices.ContainsFunc(options, invalid) {
		for i, text := range options {
			r.Options = append(r.Options, option{text, i + 1})
		}
		delete(fields, "options")
	}
	if len(fields) > 0 {
		r.Extra = indent(r.Metadata)
	}
	return pressed
}

// indent lays JSON out, unless it is so deeply nested that most of it would be spaces.
func indent(text []byte) string {
	var laidOut bytes.Buffer
	if json.Indent(&laidOut, text, "", "  ") != nil || laidOut.Len() > 2*len(text)+200 {
		return string(text)
	}
	return laidOut.String()
}

var (
	leadingTag  = regexp.MustCompile(`^@\S+ `)
	punctuation = regexp.MustCompile(`[[:punct:]]`)
)

// escapeOption escapes the markdown in the option of an answer that was made with a button. A tag comes before the
// option, and a quotation may follow.
func escapeOption(body string) string {
	tag := leadingTag.FindString(body)
	option, _, _ := strings.Cut(body[len(tag):], "\n\n> ")
	return tag + punctuation.ReplaceAllString(option, `\$0`) + body[len(tag)+len(option):]
}

// findChosen finds the option that the answer gave, pressed or typed.
func (r *row) findChosen() {
	if r.Answer == nil || r.Answer.Preview == nil {
		return
	}
	said := leadingTag.ReplaceAllString(*r.Answer.Preview, "")
	for _, o := range r.Options {
		text := markup.Preview(o.Text, maxOptionLength)
		if (said == text || r.Crew && strings.HasPrefix(said, text+" > ")) && len(o.Text) > len(r.Chosen) {
			r.Chosen = o.Text
		}
	}
}

// Settled reports whether a question takes no more answers from this reader.
func (r row) Settled() bool {
	return r.Answer != nil || r.Aim == "" || r.Approval == wire.ApprovalClosed
}

// Said is the answer that a question got, without its tag, or "" if the reader cannot read it.
func (r row) Said() string {
	if r.Chosen != "" || r.Answer.Preview == nil {
		return r.Chosen
	}
	return cited(leadingTag.ReplaceAllString(*r.Answer.Preview, ""))
}

// Own reports whether the reader wrote it themselves, so that it is never new to them.
func (r row) Own() bool { return r.Mine && r.Via == "" }

// Text is the body, or nothing for a deleted message.
func (r row) Text() string {
	if r.Body == nil {
		return ""
	}
	return *r.Body
}

// Checksum is a checksum that changes when a deletion, a redaction, an answer or its task changes the row.
func (r row) Checksum() uint32 {
	left := r.Task != nil && r.Task.Left
	// Wire shapes always encode.
	parts, _ := json.Marshal([]any{r.ReplyTo, r.Answer, r.Task, left, r.Closing, r.Files, r.Approval})
	return crc32.ChecksumIEEE(fmt.Append(parts, r.Text(), string(r.Metadata), r.Source, r.Flagged, r.Aim, r.MayDelete))
}
