package hook

import (
	"fmt"
	"strings"
	"time"

	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

// siblingGrace is how long a word aimed at one hand is reserved for that hand. It matches the board's rule.
const siblingGrace = 5 * time.Minute

// news summarizes what needs a hand's attention.
type news struct {
	// newest is the last seq among the words and steps.
	newest int64
	// human is set if a person wrote one of the words.
	human bool
	// Which kinds of news are present: waiting words, a freed key, expired holds, holds about to expire.
	words, freed, expired, expiring bool
}

// newsIn sums up the words and steps of an inbox that are past a seq.
func newsIn(inbox *wire.Inbox, after int64, now time.Time) news {
	var n news
	for _, word := range inbox.Items {
		if word.Seq > after && word.Answered == "" && !reservedForSibling(word, now) {
			n.newest = max(n.newest, word.Seq)
			n.words = true
			n.human = n.human || word.Human
		}
	}
	for _, step := range inbox.Steps {
		if step.Seq > after {
			n.newest = max(n.newest, step.Seq)
			n.freed = n.freed || step.Kind == wire.StepFreed
			n.expired = n.expired || step.Kind == wire.StepExpired
		}
	}
	return n
}

func reservedForSibling(word wire.Word, now time.Time) bool {
	return word.For != "" && word.For != "you" && now.Sub(word.At) < siblingGrace
}

// isCommand reports whether a word is the given board-wide command, /pause or /resume.
func isCommand(word wire.Word, command string) bool {
	common := word.Channel == "general" || word.Channel == "all-hands"
	return common && strings.EqualFold(strings.TrimSpace(word.Body), command)
}

// text returns the notice for the model. It quotes no message, because some clients present it as user input.
func (n news) text(t wire.Tail) string {
	words := fmt.Sprintf("aboard: %s waiting for you. Call the aboard `inbox` tool with ack, "+
		"or run `aboard inbox --ack`, and answer what needs an answer.", render.Count(max(t.Waiting, 1), "word"))
	return render.Lines(
		render.If(n.words, words+render.If(t.Paused != nil, " The board is paused.")),
		render.If(n.freed,
			"aboard: a key that you were refused is free. Take it with `set_status` if you still need it."),
		render.If(n.expired,
			"aboard: your holds have lapsed. Take them again with `set_status` if you still need them."),
		render.If(n.expiring,
			"aboard: your holds lapse within 5 minutes. To keep them, call `set_status` with a ttl alone."))
}
