package hook

import (
	"fmt"
	"strings"
	"time"

	"aboard/internal/kit/plain"
	"aboard/internal/wire"
)

// siblingGrace is how long a word aimed at one hand is left to that hand, as on the board.
const siblingGrace = 5 * time.Minute

// news sums up what calls for a hand's attention.
type news struct {
	// newest is the last seq among the words and steps.
	newest int64
	// human is set if a person wrote one of the words.
	human bool
	// The kinds that there are.
	words, freed, lapsed, lapsing bool
}

// newsIn sums up the words and steps of an inbox that are past a seq.
func newsIn(inbox *wire.Inbox, after int64, now time.Time) news {
	var n news
	for _, word := range inbox.Items {
		if word.Seq > after && word.Answered == "" && !leftToSibling(word, now) {
			n.newest, n.words, n.human = max(n.newest, word.Seq), true, n.human || word.Human
		}
	}
	for _, step := range inbox.Steps {
		if step.Seq > after {
			n.newest = max(n.newest, step.Seq)
			n.freed, n.lapsed = n.freed || step.Kind == wire.StepFreed, n.lapsed || step.Kind == wire.StepExpired
		}
	}
	return n
}

func leftToSibling(word wire.Word, now time.Time) bool {
	return word.For != "" && word.For != "you" && now.Sub(word.At) < siblingGrace
}

// isOrder reports whether a word is that order to every agent.
func isOrder(word wire.Word, order string) bool {
	common := word.Channel == "general" || word.Channel == "all-hands"
	return common && strings.EqualFold(strings.TrimSpace(word.Body), order)
}

// text holds nothing that anyone wrote, because some clients pass it on as the user's own words.
func (n news) text(t wire.Tail) string {
	words := fmt.Sprintf("aboard: %s waiting for you. Call the aboard `inbox` tool with ack, "+
		"or run `aboard inbox --ack`, and answer what needs an answer.", plain.Count(max(t.Waiting, 1), "word"))
	return plain.Lines(
		plain.If(n.words, words+plain.If(t.Paused != nil, " The board is paused.")),
		plain.If(n.freed, "aboard: a key that you were refused is free. Take it with `set_status` if you still need it."),
		plain.If(n.lapsed, "aboard: your holds have lapsed. Take them again with `set_status` if you still need them."),
		plain.If(n.lapsing, "aboard: your holds lapse within 5 minutes. To keep them, call `set_status` with a ttl alone."))
}
