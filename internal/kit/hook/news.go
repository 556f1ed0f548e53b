package hook

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"aboard/internal/kit/render"
	"aboard/internal/wire"
)

// siblingGrace is how long a word aimed at one hand is reserved for that hand. It matches the board's rule.
const siblingGrace = 5 * time.Minute

// The kinds of item, besides those of steps.
const (
	kindWord     = "word"
	kindTaskLost = "task lost"
	kindExpiring = "expiring"
)

// item is a word or a step that needs a hand's attention.
type item struct {
	seq  int64
	kind string
	// human is set for a person's word, and task for a word that is a task.
	human, task bool
}

// news is what a hand is to be told of.
type news []item

// newsIn lists the steps of an inbox, and its words that count. Nobody should take a task while the board is paused.
func newsIn(inbox *wire.Inbox, counts func(wire.Word) bool) news {
	var n news
	for _, word := range inbox.Items {
		if word.Answered == "" && counts(word) {
			n = append(n, item{word.Seq, kindWord, word.Human, word.Task != nil})
		}
	}
	for _, step := range inbox.Steps {
		switch {
		case step.Kind == wire.StepReady && inbox.Paused != nil:
		case step.Kind == wire.StepExpired && step.Task != 0:
			n = append(n, item{seq: step.Seq, kind: kindTaskLost})
		default:
			n = append(n, item{seq: step.Seq, kind: step.Kind})
		}
	}
	return n
}

// noticeable lists the news that a working session is told of.
func noticeable(inbox *wire.Inbox, now time.Time) news {
	return newsIn(inbox, func(word wire.Word) bool {
		return word.For == "" || word.For == "you" || now.Sub(word.At) >= siblingGrace
	})
}

func (n news) where(keep func(item) bool) news {
	return slices.DeleteFunc(slices.Clone(n), func(i item) bool { return !keep(i) })
}

func (n news) except(seqs []int64) news {
	return n.where(func(i item) bool { return !slices.Contains(seqs, i.seq) })
}

func (n news) has(kinds ...string) bool {
	return slices.ContainsFunc(n, func(i item) bool { return slices.Contains(kinds, i.kind) })
}

func (n news) human() bool { return slices.ContainsFunc(n, func(i item) bool { return i.human }) }

func (n news) seqs() (seqs []int64) {
	for _, i := range n {
		seqs = append(seqs, i.seq)
	}
	return seqs
}

func (n news) newest() int64 { return slices.Max(append(n.seqs(), 0)) }

// isCommand reports whether a word is the given board-wide command, /pause or /resume.
func isCommand(word wire.Word, command string) bool {
	common := word.Channel == "general" || word.Channel == "all-hands"
	return common && strings.EqualFold(strings.TrimSpace(word.Body), command)
}

// text returns the notice for the model. It quotes no message, because some clients present it as user input.
func (n news) text(t wire.Tail) string {
	ready := n.has(wire.StepReady) || t.Paused == nil && slices.ContainsFunc(n, func(i item) bool { return i.task })
	return render.Lines(
		render.If(n.has(kindWord), wordsWaiting(t.Waiting)+render.If(t.Paused != nil, " The board is paused.")),
		render.If(ready, "aboard: a task is ready. When you are free, take it with the aboard "+
			"`task` tool or `aboard task take`, and after it the next, until there is none."),
		render.If(n.has(wire.StepDone), "aboard: a task that you posted or had is done. "+
			"Call the aboard `inbox` tool, or run `aboard inbox`, to see which."),
		render.If(n.has(kindTaskLost), "aboard: a task that you had is no longer yours. "+
			"Take it again with the aboard `task` tool if you are still working on it."),
		render.If(n.has(wire.StepFreed),
			"aboard: a key that you were refused is free. Take it with `set_status` if you still need it."),
		render.If(n.has(wire.StepExpired),
			"aboard: your holds have lapsed. Take them again with `set_status` if you still need them."),
		render.If(n.has(kindExpiring),
			"aboard: your holds lapse within 5 minutes. To keep them, call `set_status` with a ttl alone."))
}

func wordsWaiting(count int) string {
	return fmt.Sprintf("aboard: %s waiting for you. Call the aboard `inbox` tool with ack, "+
		"or run `aboard inbox --ack`, and answer what needs an answer.", render.Count(max(count, 1), "word"))
}
