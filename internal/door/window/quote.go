package window

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"aboard/internal/door"
	"aboard/internal/markup"
	"aboard/internal/wire"
)

// quote answers with a message as a markdown quotation, for the composer. That of a deleted message is empty.
func (win *window) quote(w http.ResponseWriter, r *http.Request) {
	var found *wire.Receipts
	caller, err := win.authenticate(r)
	if err == nil {
		found, err = win.services.Inbox.Message(r.Context(), caller, r.PathValue("message"))
	}
	if err != nil {
		door.WriteProblem(w, r, err)
		return
	}
	door.WriteJSON(w, r, http.StatusOK, object("quote", quotation(found.Message)))
}

var lineBreak = regexp.MustCompile(`\r\n|\r|\n`)

func quotation(m wire.Message) string {
	if m.Body == nil {
		return ""
	}
	author := m.From
	if m.Via == "webhook" {
		author = "The webhook " + punctuation.ReplaceAllString(cmp.Or(m.Source, m.From), `\$0`)
	}
	return escapeTags("> " + lineBreak.ReplaceAllString(author+" wrote:\n\n"+*m.Body, "\n> "))
}

var atSign = regexp.MustCompile(`[@＠]`)

// escapeTags makes the tags of a text address nobody. An @ in code or in an address stays, since a backslash would
// show there. To tell them apart, each @ is numbered and the parser is asked which numbers begin a tag.
func escapeTags(text string) string {
	eachSign := func(replace func(sign, number string) string) string {
		n := 0
		return atSign.ReplaceAllStringFunc(text, func(sign string) string {
			n++
			return replace(sign, fmt.Sprint(n))
		})
	}
	isTag := map[string]bool{}
	for _, tag := range markup.Tags(eachSign(func(sign, number string) string { return sign + number + "x" })) {
		number, _, _ := strings.Cut(tag.Handle, "x")
		isTag[number] = true
	}
	return eachSign(func(sign, number string) string {
		if isTag[number] {
			return `\@`
		}
		return sign
	})
}
