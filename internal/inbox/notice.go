package inbox

import (
	"fmt"
	"strings"

	"aboard/internal/board"
	"aboard/internal/store"
)

const noticeLength = 800

// quoteLines covers all the ways in which a body could start a line of its own in a notice.
var quoteLines = strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ", "\v", "\n> ", "\f", "\n> ",
	"\u0085", "\n> ", "\u2028", "\n> ", "\u2029", "\n> ")

// Notice gives a word as a text that stands alone: where it came from, who really
// wrote it, and how to reply. The body is quoted, so it cannot pass for the rest.
func Notice(tx *board.Tx, m *store.Message, to string) string {
	c := tx.Channel(m.Channel)
	who, where := "an agent", "#"+c.Name
	if tx.ByPerson(m) {
		who = "a person"
	}
	if m.Via != "" {
		who += ", via " + m.Via
	}
	if c.Direct() {
		where = "your direct thread"
	}
	reply := fmt.Sprintf(`/v1/channels/%s/messages with {"body": "…", "replyTo": %d}`, tx.Named(c).NameFor(to), m.Seq)
	if c.Name == store.General {
		reply = fmt.Sprintf(`/api/v1/agent/boards/%s/memory with {"content": "…", "tags": ["chat"]}`, tx.BoardID)
	}
	body := quoteLines.Replace(board.Shorten(m.Body, noticeLength))
	return fmt.Sprintf("Board: %s\nFrom: @%s (%s), in %s\n\n> %s\n\nTo reply, POST %s%s", tx.BoardName(),
		tx.Actor(m.Author).Handle, who, where, body, tx.Core.URL, reply)
}
